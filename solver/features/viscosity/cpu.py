"""Implicit viscosity (Weiler et al. 2018), so that honey takes steps as long as water's.

Conjugate gradients solve (m_i + c_i) v_i − dt·∇·(μ∇v_i) = m_i v*_i + c_i u_i, where
c_i = 2μ·dt·|∇λ_i| is the shear across the half spacing to the walls, and u_i their velocity. A pair
of unlike liquids has the harmonic mean of their μ, as two layers have that are sheared in series.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import SHEAR_GAIN
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import boundary_velocity, of_fluid
from ...devices.cpu.step import Step, borrows_lane
from ...model.materials import MASS, VISCOSITY
from ...numerics.neighbours.kernel import laplacian_term
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import CHUNK, chunk, chunks, parallel, prange, signed
from ...numerics.simd.vectors import dot, length, total, zero_vecs
from ...solids.placement import Motion
from .parameters import VISCOSITY_MAX_ITERATIONS, VISCOSITY_TOLERANCE


@borrows_lane(position="q, the pressure impulse that has yet to act; and then the share of μ")
def apply(step: Step) -> None:
    """The pending pressure acts during the solve, or the walls' shear would carry a pool."""
    if not step.conditions.is_viscosity_implicit:
        return
    particles, near, diffusion = step.particles, step.near, step.materials.viscosity * step.dt
    position, pending = particles.position, np.float32(step.method.pending_pressure)
    position[:, 3] = particles.pressure * pending * np.float32(step.dt)
    right_side = np.zeros_like(position)
    _add_pressure(position, near.pairs, near.contacts.total, particles.velocity, right_side)
    particles.velocity[:, :3] -= right_side[:, :3]
    solution, diagonal = right_side.copy(), np.empty(len(position), np.float32)
    if is_mixed := step.materials.is_mixed:
        position[:, 3] = step.fluid[:, VISCOSITY]
        right_side *= step.fluid[:, MASS, None]
    walls = near.contacts, step.solids, step.fluid
    _add_wall_shear(position, *walls, diffusion, diagonal, right_side)
    matrix = position, near.pairs, diagonal, diffusion, is_mixed
    _conjugate_gradients(matrix, right_side, solution)
    particles.velocity[:, :3] += solution[:, :3]


def _conjugate_gradients(
    matrix: tuple[Floats, Pairs, Floats, float, bool], right_side: Floats, solution: Floats
) -> None:
    """Solve in place, from the first guess in `solution` (n, 4)."""
    product, sums = np.zeros_like(solution), np.empty(-(-len(solution) // CHUNK))
    _multiply(*matrix, solution, product, sums)
    residual = right_side - product
    direction = residual.copy()
    vectors = direction, product, solution, residual, sums
    error = first = _descend(0.0, *vectors).sum()
    for _ in range(VISCOSITY_MAX_ITERATIONS):
        if not error > VISCOSITY_TOLERANCE**2 * first:
            break
        _multiply(*matrix, direction, product, sums)
        last, error = error, _descend(error / sums.sum(), *vectors).sum()
        direction *= np.float32(error / last)
        direction += residual


@parallel
def _add_pressure(
    position: Floats, pairs: Pairs, boundary: Floats, field: Floats, result: Floats
) -> None:
    """field − Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i, for impulses q in `position`'s fourth lane."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, q_i, gradient = load(position, i), position[i, 3], zero_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            gradient += (x_i - x_j) * ((q_i + q_j) * load_lanes(slope, k))
        store(result, i, load(field, i) - total(gradient) - load(boundary, i) * q_i)


@parallel
def _add_wall_shear(
    position: Floats,
    contacts: Contacts,
    motion: Motion,
    fluid: Floats,
    diffusion: float,
    diagonal: Floats,
    right_side: Floats,
) -> None:
    """m_i + c_i, and c_i u_i added to `right_side`. Free bodies are left to wall friction."""
    slots = contacts.solid.shape[1]
    for turn in prange(len(position)):
        i = signed(turn)
        diagonal[i], own = of_fluid(fluid, i, MASS), diffusion * of_fluid(fluid, i, VISCOSITY)
        for slot in range(contacts.touched[i]):
            if not motion.inverse_mass[contacts.solid[i, slot]]:
                shear = 2 * own * length(load(contacts.gradient, i * slots + slot))
                u = boundary_velocity(
                    contacts, motion.poses, motion.velocity, i, slot, load(position, i)
                )
                diagonal[i] += shear
                store(right_side, i, load(right_side, i) + u * shear)


@parallel
def _multiply(
    position: Floats,
    pairs: Pairs,
    diagonal: Floats,
    diffusion: float,
    is_mixed: bool,
    field: Floats,
    product: Floats,
    sums: Floats,
) -> None:
    """product = A·field, and field·product summed by chunk, so that the order is fixed."""
    row, other, slope = pairs
    for turn in prange(chunks(len(position))):
        (first, last), inner = chunk(turn, len(position)), 0.0
        for i in range(first, last):
            x_i, u_i, laplacian = load(position, i), load(field, i), zero_vecs()
            for k in row_of(row, i):
                (x_j, share_j), g = gather(position, other, k), load_lanes(slope, k)
                if is_mixed:
                    g *= share_j * (2 * position[i, 3]) / (share_j + (position[i, 3] + 1e-20))
                laplacian += laplacian_term(x_i - x_j, u_i - gather(field, other, k)[0], g)
            result = u_i * diagonal[i] - total(laplacian) * (SHEAR_GAIN * diffusion)
            store(product, i, result)
            inner += dot(u_i, result)
        sums[turn] = inner


@parallel
def _descend(
    step_length: float,
    direction: Floats,
    product: Floats,
    solution: Floats,
    residual: Floats,
    sums: Floats,
) -> Floats:
    """Step along the search direction, and return the squared residual by chunk."""
    for turn in prange(chunks(len(direction))):
        (first, last), square = chunk(turn, len(direction)), 0.0
        for i in range(first, last):
            store(solution, i, load(solution, i) + load(direction, i) * step_length)
            left = load(residual, i) - load(product, i) * step_length
            store(residual, i, left)
            square += dot(left, left)
        sums[turn] = square
    return sums
