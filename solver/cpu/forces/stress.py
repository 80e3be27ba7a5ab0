"""Explicit viscosity, hyperviscosity and the kernel gradient correction, fused into two passes.

Particles under pressure vibrate about their places. A hyperviscosity, −κ∇⁴v, damps motion on the
scale of a spacing, and hardly touches larger eddies and waves.

SPH's pressure force is the divergence of p·M, where M_i = −Σ_j x_ij ⊗ ∇W_ij is the identity only on
average. Shear makes M anisotropic in the way that resists it. That spurious shear stiffness damps
waves, and holds nearly weightless bodies in mid-water. Taking p·dev(M) off is the first-order term
of Bonet & Lok's (1999) kernel gradient correction.

A wall at distance y pushes only along its normal n, so it adds y|∇λ| n⊗n to M, and nothing along
itself. Any other share would act as a tension in the wetted surface, which sheds bodies.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import (
    FLOWING_SPEED,
    GRADIENT_CORRECTION_AT_REST,
    GRADIENT_CORRECTION_BOUNDARY_RAMP,
    GRADIENT_CORRECTION_DENSITY_RAMP,
    GRADIENT_CORRECTION_IN_FLOW,
    HYPERVISCOSITY,
    HYPERVISCOSITY_RELIEF,
    HYPERVISCOSITY_RELIEF_RAMP,
    IMMERSED_MARGIN,
    IMMERSED_SHARE,
    LAPLACIAN_FACTOR,
    LAPLACIAN_REGULARISER,
    MAX_HYPERVISCOSITY,
    MIN_VISCOSITY,
    SHEAR_GAIN,
    SYNC_PERIOD,
    WALL_DISTANCE_FIT,
)
from ...neighbours.search import Pairs, row_of
from ...simd.access import gather, load, load_lanes, store
from ...simd.compiler import helper, parallel, prange
from ...simd.vectors import Lanes, Vec, dot, length, total, vec, zero_vecs
from ...solids.placement import overlaps
from ..boundaries.coupling import BodyContacts, apply_to_bodies
from ..step import Step

_NOWHERE = np.array([[1e9] * 3, [-1e9] * 3])


class Coefficients(NamedTuple):
    viscosity: float  # ν·dt
    hyperviscosity: float  # κ·dt
    correction_at_rest: float  # the share of p·dev(M) to take off, times dt
    correction_in_flow: float
    flowing_speed: float  # above which a particle starts to count as flowing


def apply(step: Step) -> None:
    """All three, and gravity."""
    dt, speed = step.dt, step.scales.characteristic_speed
    explicit = 0 if step.conditions.is_viscosity_implicit else SHEAR_GAIN * step.units.viscosity
    viscosity = max(explicit, MIN_VISCOSITY * speed) * dt
    hyperviscosity = min(HYPERVISCOSITY * speed * dt, MAX_HYPERVISCOSITY)
    _apply_stress(step, dt, viscosity, hyperviscosity, step.units.gravity * dt)


def correct_round_bodies(step: Step) -> None:
    """The gradient correction alone, while a body is wet. WCSPH's short steps share one."""
    seconds = step.conditions.every(SYNC_PERIOD if step.settings.method == "WCSPH" else 1)
    if seconds and len(step.bodies.particle):
        _apply_stress(step, seconds, 0.0, 0.0, np.zeros(3))


def _apply_stress(
    step: Step, dt: float, viscosity: float, hyperviscosity: float, kick: Floats
) -> None:
    """Change the velocities by the stresses, plus `kick` (3,). Both momenta are kept."""
    particles, near, bodies = step.particles, step.near, step.bodies
    coefficients = Coefficients(
        viscosity,
        hyperviscosity,
        GRADIENT_CORRECTION_AT_REST * dt,
        GRADIENT_CORRECTION_IN_FLOW * dt,
        FLOWING_SPEED * step.scales.characteristic_speed + 1e-9,
    )
    given = particles.position, particles.velocity, near.pairs, near.contacts.total
    fields = potential, normal, shear = [np.empty_like(particles.position) for _ in range(3)]
    immersed = _round_immersed(bodies, step.solids.boxes)
    _find_stress(*given, particles.pressure, near.density, coefficients, immersed, *fields)
    _add_divergence(*given, potential, normal, shear, kick)
    if len(bodies.particle):
        apply_to_bodies(bodies, normal[:, 3], step.solids)


def _round_immersed(bodies: BodyContacts, boxes: Floats) -> Floats:
    """The low and high corner (2, 3) of a box that holds the flow round all immersed bodies."""
    if not len(bodies.solid):
        return _NOWHERE
    net = [np.bincount(bodies.solid, column) for column in bodies.jacobian[:, :3].T]
    whole = np.bincount(bodies.solid, np.linalg.norm(bodies.jacobian[:, :3], axis=1))
    is_immersed = np.linalg.norm(net, axis=0) < IMMERSED_SHARE * whole
    low, high = boxes.reshape(-1, 2, 3)[: len(whole)][is_immersed].swapaxes(0, 1)
    margin = np.maximum((high - low).max(axis=1, keepdims=True), IMMERSED_MARGIN)
    return np.stack([(low - margin).min(0, initial=1e9), (high + margin).max(0, initial=-1e9)])


@helper
def laplacian_term(x_ij: Vec, u_ij: Vec, slope: Lanes) -> Vec:
    """A pair's part of ∇²u = 10 Σ_j (u_ij·x_ij)/|x_ij|² ∇W_ij (Monaghan 2005)."""
    squared = dot(x_ij, x_ij) + LAPLACIAN_REGULARISER
    return x_ij * (LAPLACIAN_FACTOR * dot(u_ij, x_ij) * slope / squared)


@helper
def _clamped(share: float) -> float:
    return min(max(share, 0.0), 1.0)


@helper
def _ramp(x: float, line: tuple[int, int]) -> float:
    return _clamped(line[0] * x + line[1])


@helper
def _rolled(a: Vec) -> Vec:
    return vec(a.y, a.z, a.x)


@parallel
def _find_stress(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    boundary: Floats,
    pressure: Floats,
    density: Floats,
    coefficients: Coefficients,
    immersed: Floats,
    potential: Floats,
    normal: Floats,
    shear: Floats,
) -> None:
    """potential = ν·dt·v − κ·dt·∇²v, and σ = strength·p·dev(M) as (xx, yy, zz) and (xy, yz, zx).

    All three are (n, 4). `normal`'s fourth column gets the impulse on solids, q = −n·σ·n.
    """
    row, other, slope = pairs
    viscosity, hyperviscosity, at_rest, in_flow, flowing_speed = coefficients
    for i in prange(len(position)):
        x_i, v_i = load(position, i), load(velocity, i)
        laplacian, squares, products = zero_vecs(), zero_vecs(), zero_vecs()
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            laplacian += laplacian_term(x_ij, v_i - gather(velocity, other, k)[0], g)
            squares -= x_ij * g * x_ij
            products -= x_ij * g * _rolled(x_ij)
        flowing = _clamped(length(v_i) / flowing_speed - 1)
        kept = 1 - HYPERVISCOSITY_RELIEF * flowing * _ramp(density[i], HYPERVISCOSITY_RELIEF_RAMP)
        store(potential, i, v_i * viscosity - total(laplacian) * (hyperviscosity * kept))
        inward, lambda_i = load(boundary, i), boundary[i, 3]
        size, distance = (
            length(inward) + 1e-9,
            WALL_DISTANCE_FIT[0] - WALL_DISTANCE_FIT[1] * lambda_i,
        )
        n = inward / size
        diagonal = total(squares) + n * n * (size * distance)
        off_diagonal = total(products) + n * _rolled(n) * (size * distance)
        diagonal -= (diagonal.x + diagonal.y + diagonal.z) / 3
        # At the surface and in corners, M is anisotropic because neighbours are missing.
        interior = _ramp(density[i], GRADIENT_CORRECTION_DENSITY_RAMP)
        interior *= _ramp(lambda_i, GRADIENT_CORRECTION_BOUNDARY_RAMP)
        blend = 1.0 if overlaps(immersed, 0, x_i, x_i) else flowing
        strength = (at_rest + (in_flow - at_rest) * blend) * interior * pressure[i]
        store(normal, i, diagonal * strength)
        store(shear, i, off_diagonal * strength)
        normal[i, 3] = -strength * dot(n, diagonal * n + off_diagonal * _rolled(n) * 2.0)


@parallel
def _add_divergence(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    boundary: Floats,
    potential: Floats,
    normal: Floats,
    shear: Floats,
    kick: Floats,
) -> None:
    """Δv_i = kick + ∇²potential_i + Σ_j (σ_i + σ_j)·∇W_ij − q_i ∇λ_i."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, change = load(position, i), zero_vecs()
        potential_i, normal_i, shear_i = load(potential, i), load(normal, i), load(shear, i)
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            change += laplacian_term(x_ij, potential_i - gather(potential, other, k)[0], g)
            n, s = normal_i + gather(normal, other, k)[0], shear_i + gather(shear, other, k)[0]
            change += (n * x_ij + s * _rolled(x_ij) + _rolled(_rolled(s * x_ij))) * g
        external = vec(kick[0], kick[1], kick[2]) - load(boundary, i) * normal[i, 3]
        store(velocity, i, load(velocity, i) + total(change) + external)
