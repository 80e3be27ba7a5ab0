"""Wall friction and adhesion on the CPU."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries import coupling
from ...devices.cpu.boundaries.contacts import Contacts, contact_gradient
from ...devices.cpu.boundaries.coupling import BodyContacts, add_row, of_fluid
from ...devices.cpu.step import Step
from ...devices.formulas import impulse_at
from ...model.materials import INVERSE_MASS, MASS, VISCOSITY
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import chunk, chunks, helper, parallel, prange, serial
from ...numerics.simd.vectors import Vec
from ...solids.placement import Motion, origin, velocity_at
from .formulas import WallExchange, adhesion_exchange, friction_exchange
from .parameters import ADHESION


class _Liquid(NamedTuple):
    position: Floats
    density: Floats  # (n,)
    fluid: Floats  # as in `Step`
    seconds: Floats  # (n,) how long the forces act on each particle, or (1,) if on all alike
    materials: Floats  # each solid's friction and clinging, as in `Boundaries`
    viscosity: float
    adhesion: float  # the acceleration at a clinging of 1


def apply(step: Step) -> None:
    """Change the velocities of the particles that touch solids, and of the bodies."""
    liquid = _Liquid(
        step.particles.position,
        step.near.density,
        step.fluid,
        np.asarray(step.elapsed, np.float32).reshape(-1),
        step.boundaries.materials,
        step.materials.viscosity,
        ADHESION / step.units.spacing,
    )
    velocity = step.particles.velocity
    bodies = step.bodies
    # The implicit solve has the viscous shear on solids that the liquid cannot move.
    on_walls = liquid._replace(viscosity=step.explicit_viscosity)
    _apply_to_walls(on_walls, step.near.contacts, step.solids, velocity)
    if len(bodies.particle):
        clings = liquid.materials[step.boundaries.bodies.start :, 1].any()
        for is_adhesion in (False, True) if clings else (False,):
            listed = _list_exchanges(liquid, bodies, step.solids, velocity, is_adhesion)
            coupling.exchange(bodies, *listed, step.fluid, step.solids, velocity)


@helper
def _friction(liquid: _Liquid, i: int, solid: int, gradient: Vec, slip: Vec) -> WallExchange:
    dt = liquid.seconds[min(i, len(liquid.seconds) - 1)]
    share = of_fluid(liquid.fluid, i, VISCOSITY) * of_fluid(liquid.fluid, i, INVERSE_MASS)
    roughness = liquid.materials[solid, 0]
    return friction_exchange(gradient, slip, liquid.viscosity * share, roughness, dt)


@helper
def _adhesion(liquid: _Liquid, i: int, solid: int, gradient: Vec) -> WallExchange:
    dt = liquid.seconds[min(i, len(liquid.seconds) - 1)]
    adhesion = liquid.materials[solid, 1] * liquid.adhesion
    return adhesion_exchange(gradient, liquid.density[i], adhesion, dt)


@parallel
def _apply_to_walls(liquid: _Liquid, contacts: Contacts, motion: Motion, velocity: Floats) -> None:
    for turn in prange(chunks(len(velocity))):
        first, last = chunk(turn, len(velocity))
        for i in range(first, last):
            for slot in range(contacts.touched[i]):
                if not motion.inverse_mass[contacts.solid[i, slot]]:
                    _apply_to_wall(liquid, contacts, motion, velocity, i, slot)


@helper
def _apply_to_wall(
    liquid: _Liquid, contacts: Contacts, motion: Motion, velocity: Floats, i: int, slot: int
) -> None:
    solid = contacts.solid[i, slot]
    gradient = contact_gradient(contacts, i, slot)
    x_i, v_i = load(liquid.position, i), load(velocity, i)
    wall = coupling.boundary_velocity(contacts, motion.poses, motion.velocity, i, slot, x_i)
    drag = _friction(liquid, i, solid, gradient, v_i - wall)
    pull = _adhesion(liquid, i, solid, gradient)
    store(velocity, i, v_i - drag.direction * drag.impulse - pull.direction * pull.impulse)


@serial
def _list_exchanges(
    liquid: _Liquid, bodies: BodyContacts, motion: Motion, velocity: Floats, is_adhesion: bool
) -> tuple[Floats, Floats, Floats]:
    """Return the arrays that `coupling.exchange` takes, for friction or for adhesion."""
    count = len(bodies.solid)
    jacobian = np.zeros((count, 6))
    unopposed, gain = np.empty(count), np.empty(count)
    for k, i in enumerate(bodies.particle):
        x_i = load(liquid.position, i)
        touched = range(bodies.start[k], bodies.start[k + 1])
        for c in touched:
            body = bodies.solid[c]
            gradient = load(bodies.jacobian, c)
            mass = of_fluid(liquid.fluid, i, MASS)
            if is_adhesion:
                exchange = _adhesion(liquid, i, body, gradient)
            else:
                slip = load(velocity, i) - velocity_at(motion.poses, motion.velocity, body, x_i)
                exchange = _friction(liquid, i, body, gradient, slip)
                mass /= len(touched)  # Between bodies, each takes its share of the slip.
            unit = impulse_at(x_i - origin(motion.poses, body), exchange.direction)
            add_row(jacobian, c, unit.linear, unit.angular)
            unopposed[c] = exchange.impulse * mass
            gain[c] = exchange.gain * mass
    return jacobian, unopposed, gain
