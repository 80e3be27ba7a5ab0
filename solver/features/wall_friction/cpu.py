"""Wall friction and adhesion: what a solid does to the liquid besides pressing on it."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import boundary_velocity, exchange_impulse, of_fluid
from ...devices.cpu.step import Step
from ...model.materials import INVERSE_MASS, VISCOSITY
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import chunk, chunks, formula, helper, parallel, prange, serial
from ...numerics.simd.vectors import Vec, dot, length, saturate
from ...solids.placement import Motion
from ..viscosity.conditions import explicit_viscosity
from .parameters import ADHESION, ADHESION_DEFICIT_GAIN, ADHESION_PROXIMITY_GAIN


class _Friction(NamedTuple):
    position: Floats
    density: Floats  # (n,)
    fluid: Floats  # as in `Step`
    seconds: Floats  # (n,) how long it acts on each particle, or (1,) if on all alike
    materials: Floats  # each solid's friction and clinging, as in `Boundaries`
    viscosity: float
    adhesion: float  # the acceleration at a clinging of 1


def apply(step: Step) -> None:
    """Change the velocities of the particles that touch solids, and of the bodies."""
    friction = _Friction(
        step.particles.position,
        step.near.density,
        step.fluid,
        np.asarray(step.elapsed, np.float32).reshape(-1),
        step.boundaries.materials,
        step.materials.viscosity,
        ADHESION / step.units.spacing,
    )
    contacts, velocity = step.near.contacts, step.particles.velocity
    # The implicit solve has the viscous shear on solids that the liquid cannot move.
    on_walls = friction._replace(viscosity=explicit_viscosity(step))
    _apply_to_walls(on_walls, contacts, step.solids, velocity)
    if len(step.bodies.particle):
        _apply_to_bodies(friction, contacts, step.solids, step.bodies.particle, velocity)


class WallExchange(NamedTuple):
    """It is what a solid that does not yield takes from a particle of unit mass."""

    direction: Vec
    impulse: float
    gain: float  # the impulse's change with the relative speed


@formula
def friction_exchange(
    gradient: Vec, relative: Vec, viscosity: float, friction: float, dt: float
) -> WallExchange:
    """Integrate dv/dt = −(2ν + c|v|)·v implicitly, for the `relative` velocity along a solid.

    2ν·v is the shear across the half spacing to a wall that the liquid sticks to, and c|v|·v is the
    turbulent skin friction. `gradient` is the contact's ∇λ, of length 1 at rest on a flat wall.
    """
    proximity = length(gradient) + 1e-9
    inward = gradient / proximity
    slip = relative - inward * dot(relative, inward)
    speed = length(slip)
    share = proximity * dt * (2 * viscosity + friction * speed)
    return WallExchange(slip / max(speed, 1e-20), speed * share / (1 + share), share / (1 + share))


@formula
def adhesion_exchange(gradient: Vec, density: float, adhesion: float, dt: float) -> WallExchange:
    """Pull towards a solid, where Tait's pressure would be negative (Wang et al. 2017)."""
    proximity = length(gradient) + 1e-9
    suction = saturate(ADHESION_DEFICIT_GAIN * (1 - density))
    suction *= min(ADHESION_PROXIMITY_GAIN * proximity, 1.0)
    impulse = adhesion * suction * dt
    return WallExchange(-(gradient / proximity), impulse, 1.0 if impulse > 0 else 0.0)


@helper
def _apply_contact(
    friction: _Friction, contacts: Contacts, motion: Motion, velocity: Floats, i: int, slot: int
) -> None:
    solid = contacts.solid[i, slot]
    gradient = load(contacts.gradient, i * contacts.solid.shape[1] + slot)
    x_i = load(friction.position, i)
    dt = friction.seconds[min(i, len(friction.seconds) - 1)]
    inverse_mass = of_fluid(friction.fluid, i, INVERSE_MASS)
    viscosity = friction.viscosity * of_fluid(friction.fluid, i, VISCOSITY) * inverse_mass
    roughness, clinging = friction.materials[solid, 0], friction.materials[solid, 1]
    wall = boundary_velocity(contacts, motion.poses, motion.velocity, i, slot, x_i)
    drag = friction_exchange(gradient, load(velocity, i) - wall, viscosity, roughness, dt)
    if drag.impulse > 0:
        change = exchange_impulse(motion, solid, x_i, drag.direction, drag.impulse, inverse_mass)
        store(velocity, i, load(velocity, i) + change)
    pull = adhesion_exchange(gradient, friction.density[i], clinging * friction.adhesion, dt)
    if pull.impulse > 0:
        change = exchange_impulse(motion, solid, x_i, pull.direction, pull.impulse, inverse_mass)
        store(velocity, i, load(velocity, i) + change)


@parallel
def _apply_to_walls(
    friction: _Friction, contacts: Contacts, motion: Motion, velocity: Floats
) -> None:
    for turn in prange(chunks(len(velocity))):
        first, last = chunk(turn, len(velocity))
        for i in range(first, last):
            for slot in range(contacts.touched[i]):
                if not motion.inverse_mass[contacts.solid[i, slot]]:
                    _apply_contact(friction, contacts, motion, velocity, i, slot)


@serial
def _apply_to_bodies(
    friction: _Friction, contacts: Contacts, motion: Motion, coupled: Ints, velocity: Floats
) -> None:
    for i in coupled:
        for slot in range(contacts.touched[i]):
            if motion.inverse_mass[contacts.solid[i, slot]]:
                _apply_contact(friction, contacts, motion, velocity, i, slot)
