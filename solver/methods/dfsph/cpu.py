"""Divergence-free SPH (Bender & Koschier 2015, 2017), with both solves warm started.

The divergence solve finds the pressure, which keeps velocities from compressing the liquid. The
density solve moves particles without speeding them up, so correcting an overlap cannot explode.
"""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.coupling import apply_to_bodies, of_fluid
from ...devices.cpu.step import Step, borrows_lane
from ...features.inflows.cpu import add_emission
from ...model.materials import INVERSE_MASS
from ...numerics.neighbours.tiles import tiles_of
from ...numerics.simd.access import store_lanes
from ...numerics.simd.compiler import parallel, prange, signed
from ...numerics.simd.vectors import WIDTH, zero_lanes
from ..common.cpu import arrays_of, longest_row
from . import projection
from .method import Prediction, density_feedback, prediction, tolerance
from .prediction import Before, predict_all
from .projection import DENSITY_IMPULSE, DISPLACEMENT, IMPULSE, SOURCE_TERM, Targets


@borrows_lane(velocity="0, so that whole rows can be summed")
def predict(step: Step) -> None:
    """Apply gravity, explicit viscosity and the last pressure, so later forces meet a balance."""
    particles = step.particles
    near = step.near
    spared = step.is_coupled | step.is_ghost if step.materials.ghost else step.is_coupled
    system = projection.empty_system(particles.position, near.contacts.moment, step.fluid, spared)
    tiles = tiles_of(near.cells, near.pairs.row)
    _clear(system.projected, particles.velocity)
    own = particles.density_impulse, step.is_coupled, step.scratch.pop("interfaces")
    before = Before(*arrays_of(particles, near), *own)
    numbers = Prediction(*np.array(prediction(step), "f4"))
    predict_all(system, near.pairs, before, numbers, *tiles)
    _add_changes(system.projected, step.fluid, step.gravity.vector * step.dt, particles.velocity)
    step.scratch["projection"] = system, tiles


def solve_pressure(step: Step) -> None:
    particles = step.particles
    near = step.near
    system, tiles = step.scratch.pop("projection")
    projection.pose(system, particles.velocity, near.contacts, step.solids, density_feedback(step))
    add_emission(step, 1.0, system.rows[SOURCE_TERM::3, 3])
    inverse_dt, weight = np.array([1 / step.dt, step.dt / tolerance(step)], "f4")
    targets = Targets(inverse_dt, weight, longest_row(near.pairs.row))
    step.iterations = projection.project(system, near.pairs, tiles, step.bodies, targets)
    step.displacement = system.gradient_sums[: 4 * len(particles)].reshape(-1, 4)  # Now unused.
    unknowns = particles.velocity, particles.pressure, particles.density_impulse
    _read_solution(system.projected, step.dt, *unknowns, step.displacement)
    particles.density[:] = near.density
    if len(step.bodies.particle):
        apply_to_bodies(step.bodies, system.projected[IMPULSE::WIDTH], step.solids)


@parallel
def _clear(projected: Floats, velocity: Floats) -> None:
    for i in prange(len(velocity)):
        store_lanes(projected, WIDTH * signed(i), zero_lanes())
        velocity[i, 3] = 0


@parallel
def _add_changes(projected: Floats, fluid: Floats, fall: Floats, velocity: Floats) -> None:
    """Add impulse_i / m_i + g·dt to u_i, for the impulses in `projected` and a `fall` g·dt (3,)."""
    for i in prange(len(velocity)):
        inverse_mass = of_fluid(fluid, signed(i), INVERSE_MASS)
        for axis in range(3):
            velocity[i, axis] += projected[WIDTH * signed(i) + axis] * inverse_mass + fall[axis]


@parallel
def _read_solution(
    projected: Floats,
    dt: float,
    velocity: Floats,
    pressure: Floats,
    density_impulse: Floats,
    displacement: Floats,
) -> None:
    """Copy both solves' results out of `projected` (8n,). The pressure is p = q/dt."""
    for i in prange(len(velocity)):
        first = WIDTH * signed(i)
        for axis in range(3):
            velocity[i, axis] = projected[first + axis]
            displacement[i, axis] = projected[first + DISPLACEMENT + axis]
        pressure[i] = projected[first + IMPULSE] / dt
        density_impulse[i] = projected[first + DENSITY_IMPULSE]
