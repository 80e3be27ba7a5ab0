"""Divergence-free SPH (Bender & Koschier 2015, 2017), with both solves warm started.

The divergence solve finds the pressure, which keeps velocities from compressing the liquid. The
density solve moves particles without speeding them up, so mending an overlap cannot explode.
"""

from ...backend.interface import Step
from ...definitions.arrays import Floats
from ...simd.access import load
from ...simd.compiler import parallel, prange, signed
from ...simd.vectors import WIDTH
from ..backend import World
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import Motion, link_bodies, press_bodies, squeeze
from ..pipeline import apply_forces
from .projection import empty_problem, project

# Spacings covered in a step, at the top speed and at the liquid's pace.
_TOP_STRIDE = 0.5
_PACE_STRIDE = 0.4

_TOLERANCE = 7e-4  # Mean change of density in one step.
# What is left unsolved makes a pool breathe, which shows only when it is nearly still. So the
# tolerance shrinks with the flow, down to this share of itself.
_STRICTEST = 0.12
# The density solve mends only local errors. The divergence solve takes a share of the rest.
_DENSITY_WARMTH = 0.6
_DRIFT_SHARE = 0.3
_LARGEST_DRIFT = 0.01
# Density is restored to just above rest, so that still liquid has no gaps to fall into.
_SLACK = 4e-4
_LONGEST_SHIFT = 0.3


def step(world: World, seconds: float) -> Step:
    """Advance by a stable step that divides `seconds` evenly."""
    dt = world.step_within(seconds, max(world.top_speed() / _TOP_STRIDE, world.pace / _PACE_STRIDE))
    near, particles, solids = world.survey(), world.particles, world.solids
    position, motion = particles.position, solids.begin_step(dt)
    links = link_bodies(position, near.contacts, motion)
    apply_forces(world, near, motion, links, dt)

    problem = empty_problem(position)
    guesses = (particles.velocity, particles.pressure, particles.correction)
    _pose(*problem[:3], *guesses, near.density, near.contacts, motion, dt)
    sweeps = project(problem, near, links, max(world.liveliness, _STRICTEST) * _TOLERANCE / dt)
    shift = problem.own  # The solve has done with it.
    _take_answers(problem.fields, dt, *guesses, shift)
    if len(links.particle):
        press_bodies(links, problem.fields[3::WIDTH], motion)
    del problem  # Moving needs the room.
    world.move(dt, motion, shift, _LONGEST_SHIFT)
    return Step(dt, near.compression, 1.0, sweeps)


@parallel
def _pose(
    position: Floats,
    fields: Floats,
    source: Floats,
    velocity: Floats,
    pressure: Floats,
    correction: Floats,
    density: Floats,
    contacts: Contacts,
    motion: Motion,
    dt: float,
) -> None:
    """The first guesses, and the sources: (min(ρ − 1, 0) + β·drift)/dt − Σ_s u_s·∇λ_s, and ρ − 1.

    Thin liquid may close up, dense liquid must ease, and moving solids squeeze.
    """
    for i in prange(len(position)):
        squeezed = squeeze(contacts, motion.frames, motion.velocity, signed(i), load(position, i))
        drift = min(max(density[i] - 1 - _SLACK, 0.0), _LARGEST_DRIFT)
        source[i, 0] = (min(density[i] - 1, 0.0) + _DRIFT_SHARE * drift) / dt + squeezed
        source[i, 1], position[i, 3], first = density[i] - (1 + _SLACK), 0, WIDTH * signed(i)
        for axis in range(3):
            fields[first + axis], fields[first + 4 + axis] = velocity[i, axis], 0
        fields[first + 3], fields[first + 7] = pressure[i] * dt, correction[i] * _DENSITY_WARMTH


@parallel
def _take_answers(
    fields: Floats, dt: float, velocity: Floats, pressure: Floats, correction: Floats, shift: Floats
) -> None:
    for i in prange(len(velocity)):
        first = WIDTH * signed(i)
        for axis in range(3):
            velocity[i, axis], shift[i, axis] = fields[first + axis], fields[first + 4 + axis]
        pressure[i], correction[i] = fields[first + 3] / dt, fields[first + 7]
