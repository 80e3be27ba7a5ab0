"""The forces other than pressure, which all methods share."""

import math

from .arrays import Floats
from .compiler import parallel, prange, serial, signed
from .solids.contacts import Contacts
from .solids.coupling import Links, Motion, drag
from .stress import LARGEST_HYPERVISCOUS, LARGEST_VISCOUS, Strengths, stressed
from .world import Neighbourhood, World

SKIN_FRICTION = 0.003  # Wall shear over ρv², as for a turbulent flow along a plate.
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
    rates = (2 * units.viscosity * step, SKIN_FRICTION * step)
    for _ in range(sweeps):
        particles.velocity = stressed(particles, near, strengths, units.gravity * step)
        _drag_on_walls(particles.position, particles.velocity, near.contacts, motion, rates)
        _drag_on_bodies(particles.position, particles.velocity, near.contacts, motion, links, rates)


@parallel
def _drag_on_walls(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    rates: tuple[float, float],
) -> None:
    for i in prange(len(position)):
        for slot in range(contacts.touched[i]):
            if not motion.lightness[contacts.solid[i, slot]]:
                drag(position, velocity, contacts, motion, signed(i), slot, rates)


@serial
def _drag_on_bodies(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    links: Links,
    rates: tuple[float, float],
) -> None:
    for i in links.particle:
        for slot in range(contacts.touched[i]):
            if motion.lightness[contacts.solid[i, slot]]:
                drag(position, velocity, contacts, motion, i, slot, rates)
