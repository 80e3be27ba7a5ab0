"""Divergence-free SPH (Bender & Koschier 2015, 2017), with both solves warm started.

The divergence solve finds the pressure, which keeps velocities from compressing the liquid. The
density solve moves particles without speeding them up, so correcting an overlap cannot explode.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import apply_to_bodies, boundary_density_rate, of_fluid
from ...devices.cpu.step import Step, borrows_lane
from ...features.inflows.cpu import add_emission
from ...model.materials import INVERSE_MASS
from ...numerics.neighbours.tiles import tiles_of
from ...numerics.simd.access import load, store_lanes
from ...numerics.simd.compiler import parallel, prange, signed
from ...numerics.simd.vectors import WIDTH, zero_lanes
from ...solids.placement import Motion
from .conditions import Prediction, density_feedback, prediction, tolerance
from .parameters import MAX_DENSITY_FEEDBACK_ERROR
from .prediction import Before, predict_all
from .projection import Targets, empty_problem, project


@borrows_lane(velocity="0, so that whole rows can be summed")
def predict(step: Step) -> None:
    """Gravity, explicit viscosity and the last pressure. Later forces meet liquid in balance."""
    particles, near, units, dt = step.particles, step.near, step.units, step.dt
    problem = empty_problem(particles.position, near.contacts.moment, step.fluid)
    tiles = tiles_of(near.cells, near.pairs.row)
    _clear(problem.fields, particles.velocity)
    before = Before(
        particles.velocity,
        particles.pressure,
        particles.density_impulse,
        near.density,
        near.contacts.total,
        near.contacts.touched,
        step.is_coupled,
        step.scratch.pop("interfaces"),
    )
    numbers = Prediction(*np.array(prediction(step), "f4"))
    predict_all(problem, near.pairs, before, numbers, *tiles)
    _add_changes(problem.fields, step.fluid, units.gravity.vector * dt, particles.velocity)
    step.scratch["projection"] = problem, tiles


def solve_pressure(step: Step) -> None:
    particles, near, bodies, dt = step.particles, step.near, step.bodies, step.dt
    problem, tiles = step.scratch.pop("projection")
    feedback = density_feedback(step)
    given = particles.position, particles.velocity, near.contacts, step.solids, feedback
    _compute_source_terms(*given, problem.fields, problem.rows)
    add_emission(step, 1.0, problem.rows[::3, 3])
    targets = Targets(*np.array([1 / dt, dt / tolerance(step)], "f4"))
    spared = step.is_coupled | step.is_ghost if step.materials.ghost else step.is_coupled
    step.iterations = project(problem, near.pairs, tiles, bodies, spared, targets)
    step.displacement = problem.gradient_sums[: 4 * len(particles)].reshape(-1, 4)  # Free again.
    unknowns = particles.velocity, particles.pressure, particles.density_impulse
    _read_solution(problem.fields, dt, *unknowns, step.displacement)
    particles.density[:] = near.density
    if len(bodies.particle):
        apply_to_bodies(bodies, problem.fields[3::WIDTH], step.solids)


@parallel
def _clear(fields: Floats, velocity: Floats) -> None:
    for i in prange(len(velocity)):
        store_lanes(fields, WIDTH * signed(i), zero_lanes())
        velocity[i, 3] = 0


@parallel
def _add_changes(fields: Floats, fluid: Floats, fall: Floats, velocity: Floats) -> None:
    for i in prange(len(velocity)):
        inverse_mass = of_fluid(fluid, signed(i), INVERSE_MASS)
        for axis in range(3):
            velocity[i, axis] += fields[WIDTH * signed(i) + axis] * inverse_mass + fall[axis]


@parallel
def _compute_source_terms(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    feedback: float,
    fields: Floats,
    rows: Floats,
) -> None:
    """The velocity's source term, feedback·(ρ − 1) − Σ_s u_s·b_s, and the velocity into `fields`.

    The density solve corrects only local errors, so the pressure sees to the volume as a whole.
    """
    for turn in prange(len(position)):
        i, most = signed(turn), MAX_DENSITY_FEEDBACK_ERROR
        x_i = load(position, i)
        by_solids = boundary_density_rate(contacts, motion.poses, motion.velocity, i, x_i)
        rows[3 * i, 3] = feedback * min(max(rows[3 * i + 1, 3], -most), most) + by_solids
        for axis in range(3):
            fields[WIDTH * i + axis] = velocity[i, axis]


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
