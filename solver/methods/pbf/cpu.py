"""Position based fluids (Macklin & Müller 2013), warm started.

Neighbours are found before the prediction and not after it, so that solids move and
hold particles back once a step, as in the other methods.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import POLY6_SUM, SUPPORT
from ...devices.cpu.boundaries import coupling
from ...devices.cpu.boundaries.contacts import Contacts, boundary_share
from ...devices.cpu.step import Step, borrows_lane
from ...features.inflows.cpu import add_emission
from ...numerics.neighbours.kernel import poly6
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, store
from ...numerics.simd.compiler import parallel, prange, signed
from ...numerics.simd.vectors import double, maximum, minimum, squared, total, zero_lanes, zero_vecs
from ...solids.placement import Motion
from ..common.cpu import Arrays, arrays_of
from .density_constraints import Constraints, project_constraints
from .formulas import probe_of, xsph_term
from .method import Xsph, decompression, pressure_kept, xsph_sweeps
from .parameters import PBF_BOUNDARY_SCALE, PBF_REST_DENSITY, PBF_WARM_START

_WARM = _DENSITY = 3  # The lanes of `position` and of `velocity` that `predict` borrows.


@borrows_lane(position="q, the warm start's pressure impulse", velocity="the density")
def predict(step: Step) -> None:
    """Apply gravity, XSPH, artificial pressure and the warm start, which are fused in one pass."""
    particles = step.particles
    position = particles.position
    near = step.near
    sweeps, coefficients = xsph_sweeps(step)
    fall = step.gravity.vector[None] * step.dt / sweeps
    if (kept := pressure_kept(step)) < 1:
        particles.pressure *= np.float32(kept)
    weights = step.scratch["poly6_sums"] = np.empty_like(near.density)
    position[:, _WARM] = particles.pressure * np.float32(PBF_WARM_START * step.dt / sweeps)
    for _ in range(sweeps):
        particles.velocity[:, _DENSITY] = near.density
        result = np.empty_like(position)
        _sweep(arrays_of(particles, near), near.pairs, coefficients, fall, result, weights)
        particles.velocity = result


@parallel
def _sweep(
    arrays: Arrays, pairs: Pairs, given: Xsph, fall: Floats, result: Floats, weights: Floats
) -> None:
    """Find v_i + fall + Σ_j xsph_term − q_i ∇λ_i, where `fall` (1, 3) is gravity's part.

    `weights` (n,) gets Poly6, summed over the others.
    """
    position, velocity, _, _, boundary, _ = arrays
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, q_i = load(position, i), position[i, _WARM]
        v_i, rho_i = load(velocity, i), max(velocity[i, _DENSITY], 1.0)
        change = zero_vecs()
        summed = zero_lanes()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            v_j, rho_j = gather(velocity, other, k)
            change += xsph_term(x_i - x_j, v_j - v_i, q_i + q_j, maximum(rho_j, rho_i), given)
            r2 = squared(x_i - x_j)
            summed += minimum(poly6(r2), r2 * 1e9)  # Rows are padded with the particle itself.
        weights[i] = total(summed)
        store(result, i, v_i + total(change) - load(boundary, i) * q_i + load(fall, 0))


def solve_constraints(step: Step) -> None:
    """Predict the positions, project the density constraints, and take v = Δx/dt."""
    particles = step.particles
    near = step.near
    solids = step.solids
    dt = step.dt
    start = particles.position
    position, probe = np.empty_like(start), np.empty_like(start)
    _predict(arrays_of(particles, near), near.contacts, solids, dt, position, probe)
    contacts = step.neighbours.contact_search.find(probe, solids, step.active)
    bodies = coupling.find_body_contacts(probe, contacts, solids)
    impulse = particles.pressure * np.float32(PBF_WARM_START * dt * dt)
    density = step.scratch.pop("poly6_sums") + PBF_BOUNDARY_SCALE * near.contacts.share
    density = (density + SUPPORT**6 / POLY6_SUM) / PBF_REST_DENSITY
    excess = np.maximum(np.maximum(density, near.density) - 1, 0)  # Poly6 undercounts a clump.
    share, most = decompression(step)
    aim = (1 + excess - np.minimum(share * excess, most)).astype("f4")
    add_emission(step, -dt, aim)
    constraints = Constraints(position, impulse, aim, probe, np.empty_like(aim), contacts.total)
    _warm_start_solids(constraints, contacts, solids, dt, constraints.boundary_density)
    step.iterations = step.settings.iterations
    project_constraints(constraints, near, bodies, step.iterations)
    if len(bodies.particle):
        coupling.apply_to_bodies(bodies, impulse / np.float32(dt), solids)
    _read_solution(start, position, impulse, dt, particles.velocity, particles.pressure)


@parallel
def _predict(
    arrays: Arrays, contacts: Contacts, motion: Motion, dt: float, position: Floats, probe: Floats
) -> None:
    """Find x + v·dt without the solids' warm start, and the probe."""
    start, velocity, pressure, _, _, _ = arrays
    for i in prange(len(start)):
        x_i, v_i = load(start, i), double(load(velocity, i))
        unpushed = v_i + load(contacts.total, i) * (PBF_WARM_START * pressure[i] * dt)
        store(position, i, x_i + unpushed * dt)
        position[i, _WARM] = 0
        if contacts.touched[i]:
            slot = contacts.touched[i] - 1
            v_i -= coupling.boundary_velocity(contacts, motion.poses, motion.velocity, i, slot, x_i)
        store(probe, i, probe_of(x_i, v_i, dt))


@parallel
def _warm_start_solids(
    constraints: Constraints, contacts: Contacts, motion: Motion, dt: float, density: Floats
) -> None:
    """Apply the solids' warm start, and find their `density` λ at the probe after their move."""
    position, impulse, _, probe, _, boundary = constraints
    for turn in prange(len(probe)):
        i = signed(turn)
        x_i = load(probe, turn)
        rate = coupling.boundary_density_rate(contacts, motion.poses, motion.velocity, i, x_i)
        density[i] = boundary_share(boundary, i) + rate * dt
        store(position, i, load(position, i) - load(boundary, i) * impulse[i])


@parallel
def _read_solution(
    start: Floats, end: Floats, impulse: Floats, dt: float, velocity: Floats, pressure: Floats
) -> None:
    """Take v = (end − start)/dt, and p = −Λ/dt² from the summed `impulse` (n,)."""
    for i in prange(len(start)):
        store(velocity, i, (load(end, i) - load(start, i)) / dt)
        pressure[i] = impulse[i] / (dt * dt)
