"""Position based fluids (Macklin & Müller 2013), warm started.

Neighbours are found before the prediction and not after it, so that solids move and
hold particles back once a step, as in the other methods.
"""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import POLY6_SUM, SUPPORT
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import (
    apply_to_bodies,
    boundary_density_rate,
    boundary_velocity,
    find_body_contacts,
)
from ...devices.cpu.step import Step
from ...features.inflows.cpu import add_emission
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange, signed
from ...numerics.simd.vectors import double, length
from ...solids.placement import Motion
from .conditions import decompression
from .density_constraints import Constraints, project_constraints
from .parameters import PBF_BOUNDARY_SCALE, PBF_MAX_PROBE, PBF_REST_DENSITY, PBF_WARM_START
from .xsph import predict as predict


def solve_constraints(step: Step) -> None:
    """Predict the positions, project the density constraints, and take v = Δx/dt."""
    particles, near, solids, dt = step.particles, step.near, step.solids, step.dt
    start, velocity, pressure = particles.position, particles.velocity, particles.pressure
    position, probe = np.empty_like(start), np.empty_like(start)
    _predict(start, velocity, pressure, near.contacts, solids, dt, position, probe)
    contacts = step.neighbours.contact_search.find(probe, solids, step.active)
    bodies = find_body_contacts(probe, contacts, solids)
    impulse, boundary = pressure * np.float32(PBF_WARM_START * dt * dt), np.empty_like(pressure)
    longest = _warm_start_solids(
        probe, impulse, near.pairs.row, contacts, solids, dt, position, boundary
    )
    density = step.scratch.pop("poly6_sums") + PBF_BOUNDARY_SCALE * near.contacts.total[:, 3]
    density = (density + SUPPORT**6 / POLY6_SUM) / PBF_REST_DENSITY
    excess = np.maximum(np.maximum(density, near.density) - 1, 0)  # Poly6 undercounts a clump.
    share, most = decompression(step)
    rest = (1 + excess - np.minimum(share * excess, most)).astype("f4")
    add_emission(step, -dt, rest)
    constraints = Constraints(position, impulse, rest, probe, boundary, contacts.total)
    step.iterations = step.settings.iterations
    project_constraints(constraints, near, longest, bodies, step.iterations)
    if len(bodies.particle):
        apply_to_bodies(bodies, impulse / np.float32(dt), solids)
    _read_solution(start, position, impulse, dt, velocity, pressure)


@parallel
def _predict(
    start: Floats,
    velocity: Floats,
    pressure: Floats,
    contacts: Contacts,
    motion: Motion,
    dt: float,
    position: Floats,
    probe: Floats,
) -> None:
    """x + v·dt without the solids' warm start, and a `probe` that cannot have crossed a solid.

    Solids are evaluated at the probe, at most half way. At either end, particles along a tank's
    edges would oscillate.
    """
    for i in prange(len(start)):
        x_i, v_i = load(start, i), double(load(velocity, i))
        store(
            position,
            i,
            x_i + (v_i + load(contacts.total, i) * (PBF_WARM_START * pressure[i] * dt)) * dt,
        )
        if contacts.touched[i]:
            slot = contacts.touched[i] - 1
            v_i -= boundary_velocity(contacts, motion.poses, motion.velocity, i, slot, x_i)
        store(probe, i, x_i + v_i * min(dt / 2, PBF_MAX_PROBE / (length(v_i) + 1e-9)))


@parallel
def _warm_start_solids(
    probe: Floats,
    impulse: Floats,
    row: Ints,
    contacts: Contacts,
    motion: Motion,
    dt: float,
    position: Floats,
    boundary_density: Floats,
) -> int:
    """The solids' warm start, and the density λ that they give at the probe once they have moved.

    Returns the length of the longest row.
    """
    longest = 0
    for i in prange(len(probe)):
        rate = boundary_density_rate(
            contacts, motion.poses, motion.velocity, signed(i), load(probe, i)
        )
        boundary_density[i], position[i, 3] = contacts.total[i, 3] + rate * dt, 0
        store(position, i, load(position, i) - load(contacts.total, i) * impulse[i])
        longest = max(longest, signed(row[i, 1] - row[i, 0]))
    return longest


@parallel
def _read_solution(
    start: Floats, end: Floats, impulse: Floats, dt: float, velocity: Floats, pressure: Floats
) -> None:
    for i in prange(len(start)):
        store(velocity, i, (load(end, i) - load(start, i)) / dt)
        pressure[i] = impulse[i] / (dt * dt)
