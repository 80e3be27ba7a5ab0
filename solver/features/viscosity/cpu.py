"""Implicit viscosity (Weiler et al. 2018), so that honey takes steps as long as water's.

Conjugate gradients solve (m_i + c_i) v_i − dt·∇·(μ∇v_i) = m_i v*_i + c_i u_i, where
c_i = 2μ·dt·|∇λ_i| is the shear across the half spacing to the walls, and u_i their velocity.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import SHEAR_GAIN
from ...devices.cpu.boundaries.contacts import Contacts, contact_gradient
from ...devices.cpu.boundaries.coupling import boundary_velocity, of_fluid
from ...devices.cpu.step import Step, borrows_lane
from ...model.materials import MASS, VISCOSITY
from ...numerics.neighbours.kernel import laplacian_term
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import CHUNK, chunk, chunks, formula, parallel, prange, signed
from ...numerics.simd.vectors import Lanes, Vec, dot, length, total, zero_vecs
from ...solids.placement import Motion
from .parameters import VISCOSITY_MAX_ITERATIONS, VISCOSITY_TOLERANCE

_PENDING = _SHARE = 3  # The lane of `position` that `apply` borrows for both in turn.


class _System(NamedTuple):
    """Together with the pairs, these give the matrix A of the left side."""

    position: Floats  # (n, 4) and each particle's share of μ, if they differ
    fluid: Floats  # as in `Step`
    diagonal: Floats  # (n,) m_i + c_i
    diffusion: float  # ν·dt, of the thickest liquid
    is_mixed: bool


@borrows_lane(position="q, the pressure impulse that has yet to act; and then the share of μ")
def apply(step: Step) -> None:
    """Solve for the viscosity. It includes the pending pressure, or walls would hold a pool up."""
    if not step.is_viscosity_implicit:
        return
    particles = step.particles
    position = particles.position
    near = step.near
    pending = np.float32(step.method.pending_pressure)
    position[:, _PENDING] = particles.pressure * pending * np.float32(step.dt)
    right_side = np.zeros_like(position)
    _add_pressure(position, near.pairs, near.contacts.total, particles.velocity, right_side)
    particles.velocity[:, :3] -= right_side[:, :3]
    solution = right_side.copy()
    if is_mixed := step.materials.is_mixed:
        position[:, _SHARE] = step.fluid[:, VISCOSITY]
        right_side *= step.fluid[:, MASS, None]
    diagonal = np.empty(len(position), np.float32)
    system = _System(position, step.fluid, diagonal, step.materials.viscosity * step.dt, is_mixed)
    _add_wall_shear(system, near.contacts, step.solids, diagonal, right_side)
    _conjugate_gradients(system, near.pairs, right_side, solution)
    particles.velocity[:, :3] += solution[:, :3]


@formula
def pair_viscosity(own: float, other: Lanes) -> Lanes:
    """Return the harmonic mean of two μ, which two layers have that are sheared in series."""
    return other * (2 * own) / (other + (own + 1e-20))


@formula
def wall_shear(diffusion: float, boundary_gradient: Vec) -> float:
    """Return one wall's part of c_i, for a `diffusion` μ·dt."""
    return 2 * diffusion * length(boundary_gradient)


def _conjugate_gradients(
    system: _System, pairs: Pairs, right_side: Floats, solution: Floats
) -> None:
    """Improve the first guess in `solution` (n, 4) until it solves the system."""
    product = np.zeros_like(solution)
    sums = np.empty(-(-len(solution) // CHUNK))
    _multiply(system, pairs, solution, product, sums)
    residual = right_side - product
    direction = residual.copy()
    vectors = direction, product, solution, residual, sums
    error = first = _descend(0.0, *vectors).sum()
    for _ in range(VISCOSITY_MAX_ITERATIONS):
        if not error > VISCOSITY_TOLERANCE**2 * first:
            break
        _multiply(system, pairs, direction, product, sums)
        last = error
        error = _descend(last / sums.sum(), *vectors).sum()
        direction *= np.float32(error / last)
        direction += residual


@parallel
def _add_pressure(
    position: Floats, pairs: Pairs, boundary: Floats, velocity: Floats, result: Floats
) -> None:
    """Write v_i − Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i, for impulses q in `position`'s fourth lane."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, q_i = load(position, i), position[i, _PENDING]
        gradient = zero_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            gradient += (x_i - x_j) * ((q_i + q_j) * load_lanes(slope, k))
        store(result, i, load(velocity, i) - total(gradient) - load(boundary, i) * q_i)


@parallel
def _add_wall_shear(
    system: _System, contacts: Contacts, motion: Motion, diagonal: Floats, right_side: Floats
) -> None:
    """Write m_i + c_i, and add c_i u_i to `right_side`. Free bodies are left to wall friction."""
    for turn in prange(len(diagonal)):
        i = signed(turn)
        diagonal[i] = of_fluid(system.fluid, i, MASS)
        diffusion = system.diffusion * of_fluid(system.fluid, i, VISCOSITY)
        for slot in range(contacts.touched[i]):
            if not motion.inverse_mass[contacts.solid[i, slot]]:
                shear = wall_shear(diffusion, contact_gradient(contacts, i, slot))
                x_i = load(system.position, i)
                u = boundary_velocity(contacts, motion.poses, motion.velocity, i, slot, x_i)
                diagonal[i] += shear
                store(right_side, i, load(right_side, i) + u * shear)


@parallel
def _multiply(system: _System, pairs: Pairs, u: Floats, product: Floats, sums: Floats) -> None:
    """Write the product A·u, and sum u·A·u by chunk, so that the order of the sum is fixed."""
    position, _, diagonal, diffusion, is_mixed = system
    row, other, slope = pairs
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        inner = 0.0
        for i in range(first, last):
            x_i, u_i = load(position, i), load(u, i)
            laplacian = zero_vecs()
            for k in row_of(row, i):
                x_j, share_j = gather(position, other, k)
                g = load_lanes(slope, k)
                if is_mixed:
                    g *= pair_viscosity(position[i, _SHARE], share_j)
                laplacian += laplacian_term(x_i - x_j, u_i - gather(u, other, k)[0], g)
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
        first, last = chunk(turn, len(direction))
        square = 0.0
        for i in range(first, last):
            store(solution, i, load(solution, i) + load(direction, i) * step_length)
            left = load(residual, i) - load(product, i) * step_length
            store(residual, i, left)
            square += dot(left, left)
        sums[turn] = square
    return sums
