"""The forces other than pressure, for a step that all particles take."""

import math

import numpy as np

from .rubbing import rub
from .solids.coupling import Links, Motion
from .stress import LARGEST_HYPERVISCOUS, LARGEST_VISCOUS, Strengths, stressed
from .world import Neighbourhood, World

# Times the liquid's pace and a spacing (cubed, for the second), so they fade at finer spacings.
_LEAST_VISCOSITY = 0.003
_HYPERVISCOSITY = 0.012
# With all of the false stiffness gone, nothing would hold still water still.
_SOFTENING = 0.75


def apply_forces(
    world: World, near: Neighbourhood, motion: Motion, links: Links, dt: float
) -> None:
    """Change the velocities by gravity, shear stress and the drag of solids over a step."""
    particles, units = world.particles, world.units
    viscosity = max(units.viscosity, _LEAST_VISCOSITY * world.pace)
    # Thick liquid takes several sweeps, rather than shorter steps for everything.
    sweeps = max(math.ceil(2 * viscosity * dt / LARGEST_VISCOUS), 1)
    step = dt / sweeps
    hyperviscous = min(_HYPERVISCOSITY * world.pace * step, LARGEST_HYPERVISCOUS)
    strengths = Strengths(viscosity * step, hyperviscous, _SOFTENING * step)
    for _ in range(sweeps):
        particles.velocity = stressed(particles, near, strengths, units.gravity * step)
        rub(world, near, motion, links, np.full(len(particles), step, np.float32))
