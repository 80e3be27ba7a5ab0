"""Divergence-free SPH (Bender & Koschier 2015, 2017), with both solves warm started.

The divergence solve finds the pressure, which keeps velocities from compressing the liquid. The
density solve moves particles without speeding them up, so mending an overlap cannot explode.
"""

import numpy as np

from ..access import load, store
from ..arrays import Floats
from ..compiler import parallel, prange, signed
from ..forces import apply_forces
from ..pressure import Goal, Projection
from ..solids.contacts import Contacts
from ..solids.coupling import Motion, link_bodies, press_bodies, squeeze
from ..stepping import Step
from ..vectors import vec
from ..world import World

# Spacings covered in a step, at the top speed and at the liquid's pace.
_TOP_STRIDE = 0.5
_PACE_STRIDE = 0.4

_DIVERGENCE_TOLERANCE = 3.5e-4  # Mean change of density in one step.
# What is left unsolved makes a pool breathe, which shows only when it is nearly still. So below
# this share of the pace, the tolerance shrinks with the flow, down to a share of itself.
_LIVELY, _STRICTEST = 0.15, 0.12
# A larger impulse would move particles further than the kernel's gradient holds. That limits this
# solve to local errors, and the divergence solve takes a share of the rest in each step.
_DENSITY_GOAL = Goal(tolerance=6e-4, least=1, most=2, cap=0.04)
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

    projection, rest = Projection(position, near), np.empty_like(position)
    source, impulse, excess = np.empty((3, len(position)), np.float32)
    _find_source(position, near.density, near.contacts, motion, dt, source)
    _start(near.density, particles.pressure, dt, impulse, particles.correction, excess, rest)
    leniency = min(max(world.flow / (_LIVELY * world.pace + 1e-9), _STRICTEST), 1.0)
    goal = Goal(leniency * _DIVERGENCE_TOLERANCE / dt, least=3, most=200)
    particles.velocity = projection.solve(particles.velocity, source, impulse, goal, links)
    np.multiply(impulse, np.float32(1 / dt), out=particles.pressure)
    press_bodies(links, impulse, motion)

    target = projection.solve(rest, excess, particles.correction, _DENSITY_GOAL)
    world.move(dt, motion, target, _LONGEST_SHIFT)
    return Step(dt, near.compression, 1.0, projection.iterations)


@parallel
def _find_source(
    position: Floats, density: Floats, contacts: Contacts, motion: Motion, dt: float, source: Floats
) -> None:
    """(min(ρ_i − 1, 0) + β·drift_i)/dt − Σ_s u_s·∇λ_is.

    Thin liquid may close up, dense liquid must ease, and moving solids squeeze.
    """
    for i in prange(len(position)):
        squeezed = squeeze(contacts, motion.frames, motion.velocity, signed(i), load(position, i))
        drift = min(max(density[i] - 1 - _SLACK, 0.0), _LARGEST_DRIFT)
        source[i] = (min(density[i] - 1, 0.0) + _DRIFT_SHARE * drift) / dt + squeezed


@parallel
def _start(
    density: Floats,
    pressure: Floats,
    dt: float,
    impulse: Floats,
    correction: Floats,
    excess: Floats,
    rest: Floats,
) -> None:
    """Both solves' first guesses, and the density solve's source and field. All are by particle."""
    for i in prange(len(density)):
        impulse[i], excess[i] = pressure[i] * dt, density[i] - (1 + _SLACK)
        correction[i] *= _DENSITY_WARMTH
        store(rest, i, vec(0.0, 0.0, 0.0))
