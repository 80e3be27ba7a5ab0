"""What a solid does to the liquid besides pressing on it: drag and clinging."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...simd.access import load, store
from ...simd.compiler import chunk, chunks, helper, parallel, prange, serial
from ...simd.vectors import dot, length
from ..backend import Neighbourhood, World
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import Links, Motion, exchange, wall_velocity

_CLING = 2 * 9.81  # m/s², on a film, at a clinging of 1.


class Rubbing(NamedTuple):
    finish: Floats  # (s, 2) each solid's liquid friction c and clinging k
    density: Floats  # (n,)
    seconds: Floats  # (n,) how long each particle is rubbed for, or (1,) if all alike
    viscosity: float
    cling: float


def rub(
    world: World,
    near: Neighbourhood,
    motion: Motion,
    links: Links,
    seconds: Floats | float,
    is_thick: bool = False,
) -> None:
    """Change the velocities of the particles that touch solids, and of the bodies.

    If the liquid `is_thick`, its viscous drag on solids that it cannot move has been seen to.
    """
    units, position, velocity = world.units, world.particles.position, world.particles.velocity
    cling, seconds = _CLING / units.spacing, np.asarray(seconds, np.float32).reshape(-1)
    rubbing = Rubbing(world.solids.finish, near.density, seconds, units.viscosity, cling)
    on_walls = rubbing._replace(viscosity=0.0) if is_thick else rubbing
    _rub_walls(position, velocity, near.contacts, motion, on_walls)
    if len(links.particle):
        _rub_bodies(position, velocity, near.contacts, motion, rubbing, links)


@helper
def _rub(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    rubbing: Rubbing,
    i: int,
    slot: int,
) -> None:
    """dv/dt = −(2ν + c|v|)·v along the solid, implicitly, and a pull towards it.

    2ν·v is the shear across the half spacing to a wall it sticks to, and c|v|·v the turbulent skin
    friction. The pull acts where Tait's pressure would be negative (Wang et al. 2017).
    """
    solid, x_i = contacts.solid[i, slot], load(position, i)
    dt = rubbing.seconds[min(i, len(rubbing.seconds) - 1)]
    inward = load(contacts.gradient, i * contacts.solid.shape[1] + slot)
    closeness = length(inward) + 1e-9  # 1 for a particle at rest on a flat wall
    inward /= closeness
    slip = load(velocity, i) - wall_velocity(contacts, motion.frames, motion.velocity, i, slot, x_i)
    slip -= inward * dot(slip, inward)
    speed = length(slip)
    if speed > 0:
        share = closeness * dt * (2 * rubbing.viscosity + rubbing.finish[solid, 0] * speed)
        change = exchange(motion, solid, x_i, slip / speed, speed * share / (1 + share))
        store(velocity, i, load(velocity, i) + change)
    suction = min(10 * (1 - rubbing.density[i]), 1.0) * min(3 * closeness, 1.0)
    pull = rubbing.finish[solid, 1] * rubbing.cling * suction * dt
    if pull > 0:
        store(velocity, i, load(velocity, i) + exchange(motion, solid, x_i, inward, -pull))


@parallel
def _rub_walls(
    position: Floats, velocity: Floats, contacts: Contacts, motion: Motion, rubbing: Rubbing
) -> None:
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            for slot in range(contacts.touched[i]):
                if not motion.lightness[contacts.solid[i, slot]]:
                    _rub(position, velocity, contacts, motion, rubbing, i, slot)


@serial
def _rub_bodies(
    position: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    rubbing: Rubbing,
    links: Links,
) -> None:
    for i in links.particle:
        for slot in range(contacts.touched[i]):
            if motion.lightness[contacts.solid[i, slot]]:
                _rub(position, velocity, contacts, motion, rubbing, i, slot)
