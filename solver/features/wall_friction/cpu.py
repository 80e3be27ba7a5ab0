"""Wall friction and adhesion: what a solid does to the liquid besides pressing on it."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import (
    BodyContacts,
    boundary_velocity,
    exchange_impulse,
    of_fluid,
)
from ...devices.cpu.step import Step
from ...model.materials import INVERSE_MASS, VISCOSITY
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import chunk, chunks, helper, parallel, prange, serial
from ...numerics.simd.vectors import dot, length
from ...solids.placement import Motion
from .parameters import ADHESION, ADHESION_DEFICIT_GAIN, ADHESION_PROXIMITY_GAIN


class Friction(NamedTuple):
    materials: Floats  # as in `Boundaries`
    density: Floats  # (n,)
    seconds: Floats  # (n,) how long it acts on each particle, or (1,) if on all alike
    viscosity: float
    adhesion: float  # the acceleration at k = 1
    fluid: Floats  # as in `Step`


def apply(step: Step) -> None:
    """Change the velocities of the particles that touch solids, and of the bodies."""
    units, near, seconds = step.units, step.near, np.asarray(step.elapsed, np.float32).reshape(-1)
    friction = Friction(
        step.boundaries.materials,
        near.density,
        seconds,
        units.materials.viscosity,
        ADHESION / units.spacing,
        step.fluid,
    )
    given = step.particles.position, step.particles.velocity, near.contacts, step.solids
    # The implicit solve has the viscous shear on solids that the liquid cannot move.
    is_implicit = step.conditions.is_viscosity_implicit
    _apply_to_walls(*given, friction._replace(viscosity=0.0) if is_implicit else friction)
    if len(step.bodies.particle):
        _apply_to_bodies(*given, friction, step.bodies)


@helper
def _apply_contact(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    friction: Friction,
    i: int,
    slot: int,
) -> None:
    """dv/dt = −(2ν + c|v|)·v along the solid, implicitly, and adhesion towards it.

    2ν·v is the shear across the half spacing to a wall it sticks to, and c|v|·v the turbulent skin
    friction. Adhesion acts where Tait's pressure would be negative (Wang et al. 2017).
    """
    solid, x_i = contacts.solid[i, slot], load(position, i)
    dt = friction.seconds[min(i, len(friction.seconds) - 1)]
    inward = load(contacts.gradient, i * contacts.solid.shape[1] + slot)
    proximity = length(inward) + 1e-9  # 1 for a particle at rest on a flat wall
    inward /= proximity
    slip = load(velocity, i) - boundary_velocity(
        contacts, motion.poses, motion.velocity, i, slot, x_i
    )
    slip -= inward * dot(slip, inward)
    speed, inverse_mass = length(slip), of_fluid(friction.fluid, i, INVERSE_MASS)
    if speed > 0:
        viscosity = friction.viscosity * of_fluid(friction.fluid, i, VISCOSITY) * inverse_mass
        share = proximity * dt * (2 * viscosity + friction.materials[solid, 0] * speed)
        lost = speed * share / (1 + share)
        change = exchange_impulse(motion, solid, x_i, slip / speed, lost, inverse_mass)
        store(velocity, i, load(velocity, i) + change)
    suction = min(ADHESION_DEFICIT_GAIN * (1 - friction.density[i]), 1.0)
    suction *= min(ADHESION_PROXIMITY_GAIN * proximity, 1.0)
    pull = friction.materials[solid, 1] * friction.adhesion * suction * dt
    if pull > 0:
        change = exchange_impulse(motion, solid, x_i, inward, -pull, inverse_mass)
        store(velocity, i, load(velocity, i) + change)


@parallel
def _apply_to_walls(
    position: Floats, velocity: Floats, contacts: Contacts, motion: Motion, friction: Friction
) -> None:
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            for slot in range(contacts.touched[i]):
                if not motion.inverse_mass[contacts.solid[i, slot]]:
                    _apply_contact(position, velocity, contacts, motion, friction, i, slot)


@serial
def _apply_to_bodies(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    friction: Friction,
    bodies: BodyContacts,
) -> None:
    for i in bodies.particle:
        for slot in range(contacts.touched[i]):
            if motion.inverse_mass[contacts.solid[i, slot]]:
                _apply_contact(position, velocity, contacts, motion, friction, i, slot)
