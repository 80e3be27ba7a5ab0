"""The forces other than pressure, for a step that all particles take."""

import numpy as np

from ..definitions.arrays import Floats
from .backend import Neighbourhood, World
from .boundaries.coupling import Links, Motion, press_bodies
from .forces.implicit_viscosity import THICK, thicken
from .forces.stress import LARGEST_HYPERVISCOUS, SHEAR_GAIN, Strengths, apply_stresses
from .forces.surface_tension import pull_surface
from .forces.wall_friction import rub

# Times the liquid's pace and a spacing (cubed, for the second), so they fade at finer spacings.
_LEAST_VISCOSITY = 0.003
_HYPERVISCOSITY = 0.012
_EASED = 0.75  # This share of it goes where liquid flows, or it would slow bores and bodies down.
# With all of the false stiffness gone, nothing would hold still water still. But what is left would
# damp waves and hold a nearly weightless body in mid-water. So it all goes where liquid flows, and
# round such a body.
_SOFTENING, _LOOSENING = 0.75, 1.05
_LIVELY = 0.02  # Of the pace.
_IMMERSED = 0.1  # A body is wet all round if its contacts cancel to within this share.
_NOWHERE = np.array([[1e9] * 3, [-1e9] * 3])


def apply_forces(
    world: World, near: Neighbourhood, motion: Motion, links: Links, dt: float
) -> None:
    """Change the velocities by gravity, stresses and the drag of solids over a step."""
    particles, units = world.particles, world.units
    is_thick = units.viscosity * dt > THICK
    viscous = (
        max(0 if is_thick else SHEAR_GAIN * units.viscosity, _LEAST_VISCOSITY * world.pace) * dt
    )
    hyperviscous = min(_HYPERVISCOSITY * world.pace * dt, LARGEST_HYPERVISCOUS)
    strengths = _softening(world, dt)._replace(viscous=viscous, hyperviscous=hyperviscous)
    _stress(world, near, motion, links, strengths, units.gravity * dt)
    pull_surface(world, near, dt)
    if is_thick:
        thicken(world, near, motion, dt, particles.pressure)
    rub(world, near, motion, links, dt, is_thick)


def soften_for_bodies(
    world: World, near: Neighbourhood, motion: Motion, links: Links, dt: float
) -> None:
    """For WCSPH and PBF, which are spared the cost while no body is wet."""
    if len(links.particle):
        _stress(world, near, motion, links, _softening(world, dt), np.zeros(3))


def _stress(
    world: World,
    near: Neighbourhood,
    motion: Motion,
    links: Links,
    strengths: Strengths,
    kick: Floats,
) -> None:
    impulse = apply_stresses(world.particles, near, strengths, _round_immersed(world, links), kick)
    if len(links.particle):
        press_bodies(links, impulse, motion)


def _softening(world: World, dt: float) -> Strengths:
    lively = _LIVELY * world.pace + 1e-9
    return Strengths(0.0, 0.0, _EASED, _SOFTENING * dt, _LOOSENING * dt, lively)


def _round_immersed(world: World, links: Links) -> Floats:
    """The low and high corner (2, 3) of a box that holds the flow round all immersed bodies."""
    if not len(links.solid):
        return _NOWHERE
    net = [np.bincount(links.solid, column) for column in links.push[:, :3].T]
    whole = np.bincount(links.solid, np.linalg.norm(links.push[:, :3], axis=1))
    boxes = world.solids.placement.boxes.reshape(-1, 2, 3)[: len(whole)]
    low, high = boxes[np.linalg.norm(net, axis=0) < _IMMERSED * whole].swapaxes(0, 1)
    margin = np.maximum((high - low).max(axis=1, keepdims=True), 4)
    return np.stack([(low - margin).min(0, initial=1e9), (high + margin).max(0, initial=-1e9)])
