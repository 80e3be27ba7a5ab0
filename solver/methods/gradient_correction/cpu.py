"""The explicit gradient correction on the CPU. `formulas.py` says what it is for."""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.contacts import boundary_share
from ...devices.cpu.boundaries.coupling import BodyContacts, apply_to_bodies
from ...devices.cpu.step import Step
from ...geometry.bvh import overlaps
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import parallel, prange
from ...numerics.simd.matrices import rolled
from ...numerics.simd.vectors import total, zero_vecs
from ..common.cpu import Arrays, arrays_of
from .formulas import Strengths, shear_strength, shear_stress, sheared, strengths
from .parameters import IMMERSED_MARGIN, IMMERSED_SHARE

_ON_SOLIDS = 3  # The lane that holds q, after the stress's diagonal.


def apply(step: Step) -> None:
    """Correct the pressure's gradient, keeping both momenta. WCSPH's short steps share one."""
    dt = step.conditions.every(step.method.correction_period)
    if not (dt and len(step.bodies.particle)):
        return
    arrays = arrays_of(step.particles, step.near)
    normal, shear = np.empty_like(arrays.position), np.empty_like(arrays.position)
    immersed = _round_immersed(step.bodies, step.solids.boxes)
    _find_stress(arrays, step.near.pairs, strengths(step, dt), immersed, normal, shear)
    _add_divergence(arrays, step.near.pairs, normal, shear)
    apply_to_bodies(step.bodies, normal[:, _ON_SOLIDS], step.solids)


def _round_immersed(bodies: BodyContacts, boxes: Floats) -> Floats:
    """Return the low and high corner (2, 3) of a box that holds the flow round immersed bodies."""
    net = [np.bincount(bodies.solid, column) for column in bodies.jacobian[:, :3].T]
    whole = np.bincount(bodies.solid, np.linalg.norm(bodies.jacobian[:, :3], axis=1))
    is_immersed = np.linalg.norm(net, axis=0) < IMMERSED_SHARE * whole
    low, high = boxes.reshape(-1, 2, 3)[: len(whole)][is_immersed].swapaxes(0, 1)
    margin = np.maximum((high - low).max(axis=1, keepdims=True), IMMERSED_MARGIN)
    return np.stack([(low - margin).min(0, initial=1e9), (high + margin).max(0, initial=-1e9)])


@parallel
def _find_stress(
    arrays: Arrays, pairs: Pairs, given: Strengths, immersed: Floats, normal: Floats, shear: Floats
) -> None:
    """Find σ's diagonal, with q in its fourth lane, and its off-diagonal. Both are (n, 4)."""
    position, velocity, pressure, density, boundary, _ = arrays
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i = load(position, i)
        squares = products = zero_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            g = load_lanes(slope, k)
            squares -= x_ij * g * x_ij
            products -= x_ij * g * rolled(x_ij)
        inward, lambda_i = load(boundary, i), boundary_share(boundary, i)
        is_by_immersed = overlaps(immersed, 0, x_i, x_i)
        strength = shear_strength(given, load(velocity, i), is_by_immersed, density[i], lambda_i)
        strength *= pressure[i]
        stress = shear_stress(total(squares), total(products), inward, lambda_i, strength)
        store(normal, i, stress.diagonal)
        store(shear, i, stress.off_diagonal)
        normal[i, _ON_SOLIDS] = stress.on_solids


@parallel
def _add_divergence(arrays: Arrays, pairs: Pairs, normal: Floats, shear: Floats) -> None:
    """Add Σ_j (σ_i + σ_j)·∇W_ij − q_i ∇λ_i to v_i."""
    position, velocity, _, _, boundary, _ = arrays
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i = load(position, i)
        normal_i, shear_i = load(normal, i), load(shear, i)
        change = zero_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            g = load_lanes(slope, k)
            n, s = normal_i + gather(normal, other, k)[0], shear_i + gather(shear, other, k)[0]
            change += sheared(n, s, x_ij) * g
        by_solids = load(boundary, i) * normal[i, _ON_SOLIDS]
        store(velocity, i, load(velocity, i) + total(change) - by_solids)
