"""Divergence-free SPH (Bender & Koschier 2015, 2017), with both solves warm started.

The divergence solve finds the pressure, which keeps velocities from compressing the liquid. The
density solve moves particles without speeding them up, so correcting an overlap cannot explode.
"""

from ...definitions.arrays import Floats
from ...definitions.parameters import (
    DENSITY_FEEDBACK,
    DENSITY_MARGIN,
    DENSITY_WARM_START,
    MAX_DENSITY_FEEDBACK_ERROR,
)
from ...simd.access import load
from ...simd.compiler import parallel, prange, signed
from ...simd.vectors import WIDTH
from ...solids.placement import Motion
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import apply_to_bodies, boundary_density_rate
from ..step import Step, borrows_lane
from .projection import empty_problem, project


@borrows_lane(position="0, so that differences of whole rows have none")
def solve_pressure(step: Step) -> None:
    particles, near, bodies, dt = step.particles, step.near, step.bodies, step.dt
    problem = empty_problem(particles.position)
    unknowns = (particles.velocity, particles.pressure, particles.density_impulse)
    _compute_source_terms(*problem[:3], *unknowns, near.density, near.contacts, step.solids, dt)
    step.iterations = project(problem, near, bodies, step.conditions.tolerance / dt)
    step.displacement = problem.gradient_sum  # Its memory is free again.
    _read_solution(problem.fields, dt, *unknowns, step.displacement)
    if len(bodies.particle):
        apply_to_bodies(bodies, problem.fields[3::WIDTH], step.solids)


@parallel
def _compute_source_terms(
    position: Floats,
    fields: Floats,
    source: Floats,
    velocity: Floats,
    pressure: Floats,
    density_impulse: Floats,
    density: Floats,
    contacts: Contacts,
    motion: Motion,
    dt: float,
) -> None:
    """The two source terms (n, 2), and the warm start in `fields`.

    The divergence source term is (min(ρ − 1, 0) + β·max(ρ − 1, 0))/dt − Σ_s u_s·∇λ_s: thin liquid
    may close up, dense liquid must expand, and moving solids compress. The density source term is
    the density error, ρ − 1.
    """
    for i in prange(len(position)):
        x_i, first = load(position, i), WIDTH * signed(i)
        by_solids = boundary_density_rate(contacts, motion.frames, motion.velocity, signed(i), x_i)
        error = min(max(density[i] - 1 - DENSITY_MARGIN, 0.0), MAX_DENSITY_FEEDBACK_ERROR)
        source[i, 0] = (min(density[i] - 1, 0.0) + DENSITY_FEEDBACK * error) / dt + by_solids
        source[i, 1], position[i, 3] = density[i] - (1 + DENSITY_MARGIN), 0
        for axis in range(3):
            fields[first + axis], fields[first + 4 + axis] = velocity[i, axis], 0
        fields[first + 3] = pressure[i] * dt
        fields[first + 7] = density_impulse[i] * DENSITY_WARM_START


@parallel
def _read_solution(
    fields: Floats,
    dt: float,
    velocity: Floats,
    pressure: Floats,
    density_impulse: Floats,
    displacement: Floats,
) -> None:
    for i in prange(len(velocity)):
        first = WIDTH * signed(i)
        for axis in range(3):
            velocity[i, axis] = fields[first + axis]
            displacement[i, axis] = fields[first + 4 + axis]
        pressure[i], density_impulse[i] = fields[first + 3] / dt, fields[first + 7]
