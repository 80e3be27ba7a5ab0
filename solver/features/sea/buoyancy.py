"""What the sea does to the parts of bodies that lie beyond the patch, where it has no particles."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...solids.placement import Motion
from .grid import WaveNodes, carry, rest_positions
from .hull import Hull
from .parameters import SEA_BODY_DAMPING


class Water(NamedTuple):
    nodes: WaveNodes
    patch: Floats  # (2, 3) its rest positions' box, whose top is the level
    g: float
    density: float
    is_forced: bool  # whether the waves run at another tempo than free ones would


class Floating(NamedTuple):
    """A body as a step begins. All but its place is along its own axes."""

    centre: Floats  # (3,)
    rotation: Floats  # (3, 3)
    velocity: Floats  # (6,) linear and angular
    predicted: Floats  # (6,) at the step's end, if there were no water
    mobility: Floats  # (6, 6) its inverse mass and inertia

    @classmethod
    def of(cls, index: int, motion: Motion, velocities: Floats) -> "Floating":
        pose = motion.poses[4 * index : 4 * index + 4]
        rotation, centre = pose[:3], pose[3]
        mobility = np.zeros((6, 6))
        mobility[:3, :3] = motion.inverse_mass[index] * np.eye(3)
        mobility[3:, 3:] = rotation.T @ motion.inverse_inertia[3 * index : 3 * index + 3] @ rotation
        own = (each[index].reshape(2, 3) @ rotation for each in (velocities, motion.velocity))
        velocity, predicted = (each.ravel() for each in own)
        return cls(centre, rotation, velocity, predicted, mobility)


def impulse_on(hull: Hull, body: Floating, water: Water, dt: float) -> Floats:
    """Return the impulse (6,) −∫ (p + c·u_n)·n dA·dt, for the speed u_n through the water.

    It is along the tank's axes. In Gerstner's waves, p is g times the depth at rest. c stands for
    drag, and for the waves that a body makes. What forces the waves also acts on a wet body.
    """
    low, high = water.patch
    points = body.centre + np.einsum("ab,nb->na", body.rotation, hull.nodes)
    rest = rest_positions(water.nodes, points)
    depth = high[2] - rest[:, 2]
    if not (is_wet := depth > 0).any():
        return np.zeros(6)
    beyond = np.maximum(low - rest, (rest - high) - (0, 0, np.inf)).max(axis=1)
    share = (0.5 + beyond).clip(0, 1) * is_wet
    density = water.density * share
    impulse = dt * _pressure_load(hull, density * water.g * depth, depth)
    if water.is_forced:
        forces = water.nodes._replace(motion=np.tile(water.nodes.force, 2).ravel())
        acceleration = carry(forces, rest[is_wet])[1].mean(axis=0) @ body.rotation
        impulse[:3] += acceleration * dt / body.mobility[0, 0]
    # The particles' push is not known yet. Without it, a body at rest on them would seem to fall.
    is_alone = (share[is_wet] == 1).all()
    velocity = body.predicted + body.mobility @ impulse if is_alone else body.velocity
    flow = np.einsum("ab,na->nb", body.rotation, carry(water.nodes, rest)[1])
    impulse += _damping_impulse(hull, body, velocity, flow, density, water.g, dt)
    return (impulse.reshape(2, 3) @ body.rotation.T).ravel()


def _pressure_load(hull: Hull, pressure: Floats, depth: Floats) -> Floats:
    """Return the force and the torque (6,) along the body's axes, from values (m,) at its nodes.

    An open boat is dry inside until all of that is under water, and is full a spacing deeper.
    """
    flooding = np.clip(depth[hull.inside.any(axis=1)].min(initial=1), 0, 1)
    # Where parts cross, the wetted faces do not close exactly. An even pressure must not push them.
    excess = pressure - pressure.min()
    return -np.einsum("n,na->a", excess, hull.outside + flooding * hull.inside)


def _damping_impulse(
    hull: Hull, body: Floating, velocity: Floats, flow: Floats, density: Floats, g: float, dt: float
) -> Floats:
    """Return the impulse (6,) on a body that would reach a `velocity` (6,) in a `flow` (m, 3).

    It is implicit (backward Euler). The term g·dt in c makes buoyancy so too, or a light body
    would be thrown out of the water.
    """
    slip = np.einsum("nak,k->na", hull.levers, body.velocity) - flow
    sizes = np.einsum("naa->n", hull.facing)
    squares = np.einsum("na,nab,nb->n", slip, hull.facing, slip)
    speed = np.sqrt(np.abs(squares) / (sizes + 1e-12))
    wave_speed = math.sqrt(g * math.sqrt(sizes.sum()))
    damping = dt * density * (SEA_BODY_DAMPING * wave_speed + speed / 4 + g * dt)
    drag = np.einsum("nab,nbk->nak", damping[:, None, None] * hull.facing, hull.levers)
    resistance = np.einsum("nak,nal->kl", drag, hull.levers)
    explicit = np.einsum("nak,na->k", drag, flow) - resistance @ velocity
    return np.linalg.solve(np.eye(6) + resistance @ body.mobility, explicit)
