"""An explicit kernel gradient correction for WCSPH and PBF, while a body is wet.

SPH's pressure force is the divergence of p·M, where M_i = −Σ_j x_ij ⊗ ∇W_ij is the identity only on
average. Shear makes M anisotropic in the way that resists it. That spurious shear stiffness damps
waves, and holds nearly weightless bodies in mid-water. Taking p·dev(M) off is the first-order term
of Bonet & Lok's (1999) kernel gradient correction.

A wall at distance y pushes only along its normal n, so it adds y|∇λ| n⊗n to M, and nothing along
itself. Any other share would act as a tension in the wetted surface, which sheds bodies.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.coupling import BodyContacts, apply_to_bodies
from ...devices.cpu.step import Step
from ...geometry.bvh import overlaps
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import helper, parallel, prange
from ...numerics.simd.matrices import rolled
from ...numerics.simd.vectors import dot, length, total, zero_vecs
from .conditions import Strengths, strengths
from .parameters import (
    CORRECTION_BOUNDARY_RAMP,
    CORRECTION_DENSITY_RAMP,
    IMMERSED_MARGIN,
    IMMERSED_SHARE,
    WALL_DISTANCE_FIT,
)


def apply(step: Step) -> None:
    """Both momenta are kept. WCSPH's short steps share one correction."""
    dt = step.conditions.every(step.method.correction_period)
    if not (dt and len(step.bodies.particle)):
        return
    particles, near, bodies = step.particles, step.near, step.bodies
    coefficients = strengths(step, dt)
    given = particles.position, particles.velocity, near.pairs, near.contacts.total
    normal, shear = np.empty_like(particles.position), np.empty_like(particles.position)
    immersed = _round_immersed(bodies, step.solids.boxes)
    _find_stress(*given, particles.pressure, near.density, coefficients, immersed, normal, shear)
    _add_divergence(*given, normal, shear)
    apply_to_bodies(bodies, normal[:, 3], step.solids)


def _round_immersed(bodies: BodyContacts, boxes: Floats) -> Floats:
    """The low and high corner (2, 3) of a box that holds the flow round all immersed bodies."""
    net = [np.bincount(bodies.solid, column) for column in bodies.jacobian[:, :3].T]
    whole = np.bincount(bodies.solid, np.linalg.norm(bodies.jacobian[:, :3], axis=1))
    is_immersed = np.linalg.norm(net, axis=0) < IMMERSED_SHARE * whole
    low, high = boxes.reshape(-1, 2, 3)[: len(whole)][is_immersed].swapaxes(0, 1)
    margin = np.maximum((high - low).max(axis=1, keepdims=True), IMMERSED_MARGIN)
    return np.stack([(low - margin).min(0, initial=1e9), (high + margin).max(0, initial=-1e9)])


@helper
def _clamped(share: float) -> float:
    return min(max(share, 0.0), 1.0)


@helper
def _ramp(x: float, line: tuple[int, int]) -> float:
    return _clamped(line[0] * x + line[1])


@parallel
def _find_stress(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    boundary: Floats,
    pressure: Floats,
    density: Floats,
    coefficients: Strengths,
    immersed: Floats,
    normal: Floats,
    shear: Floats,
) -> None:
    """σ = strength·p·dev(M), as (xx, yy, zz) and (xy, yz, zx).

    Both are (n, 4). `normal`'s fourth column gets the impulse on solids, q = −n·σ·n.
    """
    row, other, slope = pairs
    at_rest, in_flow, least_flowing = coefficients
    for i in prange(len(position)):
        x_i, squares, products = load(position, i), zero_vecs(), zero_vecs()
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            squares -= x_ij * g * x_ij
            products -= x_ij * g * rolled(x_ij)
        flowing = _clamped(length(load(velocity, i)) / least_flowing - 1)
        inward, lambda_i = load(boundary, i), boundary[i, 3]
        size, distance = (
            length(inward) + 1e-9,
            WALL_DISTANCE_FIT[0] - WALL_DISTANCE_FIT[1] * lambda_i,
        )
        n = inward / size
        diagonal = total(squares) + n * n * (size * distance)
        off_diagonal = total(products) + n * rolled(n) * (size * distance)
        diagonal -= (diagonal.x + diagonal.y + diagonal.z) / 3
        # At the surface and in corners, M is anisotropic because neighbours are missing.
        interior = _ramp(density[i], CORRECTION_DENSITY_RAMP)
        interior *= _ramp(lambda_i, CORRECTION_BOUNDARY_RAMP)
        blend = 1.0 if overlaps(immersed, 0, x_i, x_i) else flowing
        strength = (at_rest + (in_flow - at_rest) * blend) * interior * pressure[i]
        store(normal, i, diagonal * strength)
        store(shear, i, off_diagonal * strength)
        normal[i, 3] = -strength * dot(n, diagonal * n + off_diagonal * rolled(n) * 2.0)


@parallel
def _add_divergence(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    boundary: Floats,
    normal: Floats,
    shear: Floats,
) -> None:
    """Δv_i = Σ_j (σ_i + σ_j)·∇W_ij − q_i ∇λ_i."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, change = load(position, i), zero_vecs()
        normal_i, shear_i = load(normal, i), load(shear, i)
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            n, s = normal_i + gather(normal, other, k)[0], shear_i + gather(shear, other, k)[0]
            change += (n * x_ij + s * rolled(x_ij) + rolled(rolled(s * x_ij))) * g
        by_solids = load(boundary, i) * normal[i, 3]
        store(velocity, i, load(velocity, i) + total(change) - by_solids)
