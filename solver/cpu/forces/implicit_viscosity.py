"""Implicit viscosity (Weiler et al. 2018), so that honey takes steps as long as water's.

Conjugate gradients solve (1 + c_i) v_i − ν·dt·∇²v_i = v*_i + c_i u_i, where c_i = 2ν·dt·|∇λ_i| is
the shear across the half spacing to the walls, and u_i their velocity.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...neighbours.search import Pairs, row_of
from ...simd.access import gather, load, load_lanes, store
from ...simd.compiler import CHUNK, chunk, chunks, parallel, prange, signed
from ...simd.vectors import dot, length, no_vecs, total
from ..backend import Neighbourhood, World
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import Motion, wall_velocity
from .stress import SHEAR_GAIN, laplacian_term

THICK = 0.05  # ν·dt, above which an explicit sweep gives way to this.
_TOLERANCE = 0.005  # Of the first residual. Most of that is jitter, and the bulk flow comes last.
_MOST_ITERATIONS = 200


def thicken(world: World, near: Neighbourhood, motion: Motion, dt: float, pressure: Floats) -> None:
    """The `pressure` that is yet to act does so during the solve, or walls would carry a pool."""
    particles, spread = world.particles, world.units.viscosity * dt
    position, pairs = particles.position, near.pairs
    position[:, 3] = pressure * np.float32(dt)
    wanted, product = np.zeros((2, *position.shape), np.float32)
    _push(position, pairs, near.contacts.wall, particles.velocity, wanted)
    particles.velocity[:, :3] -= wanted[:, :3]
    grip, sums = np.empty(len(position), np.float32), np.empty(-(-len(position) // CHUNK))
    answer = wanted.copy()
    _find_grips(position, near.contacts, motion, spread, grip, wanted)
    _multiply(position, pairs, grip, spread, answer, product, sums)
    residual = wanted - product
    way = residual.copy()
    error = first = _descend(0.0, way, product, answer, residual, sums).sum()
    for _ in range(_MOST_ITERATIONS):
        if not error > _TOLERANCE**2 * first:
            break
        _multiply(position, pairs, grip, spread, way, product, sums)
        last, error = (
            error,
            _descend(error / sums.sum(), way, product, answer, residual, sums).sum(),
        )
        way *= np.float32(error / last)
        way += residual
    particles.velocity[:, :3] += answer[:, :3]


@parallel
def _push(position: Floats, pairs: Pairs, wall: Floats, field: Floats, result: Floats) -> None:
    """field − Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i, for impulses q in `position`'s fourth lane."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, q_i, pushes = load(position, i), position[i, 3], no_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            pushes += (x_i - x_j) * ((q_i + q_j) * load_lanes(slope, k))
        store(result, i, load(field, i) - total(pushes) - load(wall, i) * q_i)


@parallel
def _find_grips(
    position: Floats,
    contacts: Contacts,
    motion: Motion,
    spread: float,
    grip: Floats,
    wanted: Floats,
) -> None:
    """1 + c_i, and c_i u_i added to `wanted`. Free bodies are left to `rubbing`."""
    slots = contacts.solid.shape[1]
    for turn in prange(len(position)):
        i = signed(turn)
        grip[i] = 1
        for slot in range(contacts.touched[i]):
            if not motion.lightness[contacts.solid[i, slot]]:
                shear = 2 * spread * length(load(contacts.gradient, i * slots + slot))
                u = wall_velocity(
                    contacts, motion.frames, motion.velocity, i, slot, load(position, i)
                )
                grip[i] += shear
                store(wanted, i, load(wanted, i) + u * shear)


@parallel
def _multiply(
    position: Floats,
    pairs: Pairs,
    grip: Floats,
    spread: float,
    field: Floats,
    product: Floats,
    sums: Floats,
) -> None:
    """product = A·field, and field·product summed by chunk, so that the order is fixed."""
    row, other, slope = pairs
    for turn in prange(chunks(len(position))):
        (first, last), work = chunk(turn, len(position)), 0.0
        for i in range(first, last):
            x_i, u_i, laplacian = load(position, i), load(field, i), no_vecs()
            for k in row_of(row, i):
                x_ij, u_ij = x_i - gather(position, other, k)[0], u_i - gather(field, other, k)[0]
                laplacian += laplacian_term(x_ij, u_ij, load_lanes(slope, k))
            result = u_i * grip[i] - total(laplacian) * (SHEAR_GAIN * spread)
            store(product, i, result)
            work += dot(u_i, result)
        sums[turn] = work


@parallel
def _descend(
    stride: float, way: Floats, product: Floats, answer: Floats, residual: Floats, sums: Floats
) -> Floats:
    """Go a `stride` along the way, and return the squared residual by chunk."""
    for turn in prange(chunks(len(way))):
        (first, last), square = chunk(turn, len(way)), 0.0
        for i in range(first, last):
            store(answer, i, load(answer, i) + load(way, i) * stride)
            left = load(residual, i) - load(product, i) * stride
            store(residual, i, left)
            square += dot(left, left)
        sums[turn] = square
    return sums
