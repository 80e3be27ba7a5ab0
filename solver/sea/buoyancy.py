"""What the sea does to the parts of bodies that lie beyond the patch, where it has no particles."""

import math
from typing import NamedTuple

import numpy as np

from ..backend.conditions import WaveNodes
from ..definitions.arrays import Floats
from ..definitions.parameters import SEA_BODY_DAMPING
from ..solids.placement import Motion
from .grid import carry, rest_positions
from .hull import Hull


class Water(NamedTuple):
    nodes: WaveNodes
    patch: Floats  # (2, 3) its rest positions' box, whose top is the level
    g: float
    density: float
    is_forced: bool


def impulse_on(hull: Hull, index: int, water: Water, dt: float, motion: Motion) -> Floats:
    """(6,) −∫ (p + c·u_n)·n dA·dt, for the body's speed u_n through the water.

    In Gerstner's waves, p is g times the depth at rest. c stands for the waves that a body makes,
    and for drag. A force that keeps the waves at another tempo acts on a wet body too.
    """
    frame, (low, high) = motion.frames[4 * index : 4 * index + 4], water.patch
    rotation, inverse_mass = frame[:3], motion.inverse_mass[index]
    arms = np.einsum("ab,nb->na", rotation, hull.nodes)
    rest = rest_positions(water.nodes, arms + frame[3])
    depth = high[2] - rest[:, 2]
    if not (depth > 0).any():
        return np.zeros(6)
    beyond = np.maximum(low - rest, (rest - high) - (0, 0, np.inf)).max(axis=1)
    density = water.density * (0.5 + beyond).clip(0, 1) * (depth > 0)
    linear, angular = motion.velocity[index].reshape(2, 3)
    slip = linear + np.cross(angular, arms) - carry(water.nodes, rest)[1]
    own_slip = np.einsum("ab,na->nb", rotation, slip)
    load = _pressure_load(hull, density * water.g * depth, depth)
    load += _damping_load(hull, own_slip, density, water.g, dt, inverse_mass)
    impulse = dt * np.einsum("ab,nb->na", rotation, load.reshape(2, 3)).ravel()
    if water.is_forced:
        forces = water.nodes._replace(motion=np.tile(water.nodes.force, 2).ravel())
        impulse[:3] += carry(forces, rest[depth > 0])[1].mean(axis=0) * dt / inverse_mass
    return impulse


def _pressure_load(hull: Hull, pressure: Floats, depth: Floats) -> Floats:
    """The force and the torque (6,) in the body's frame, from values (m,) at its nodes.

    An open boat is dry inside until all of that is under water, and is full a spacing deeper.
    """
    flooding = np.clip(depth[hull.inside.any(axis=1)].min(initial=1), 0, 1)
    # Where parts cross, the wetted faces do not close exactly. An even pressure must not push them.
    excess = pressure - pressure.min()
    return np.asarray(-np.einsum("n,na->a", excess, hull.outside + flooding * hull.inside))


def _damping_load(
    hull: Hull, slip: Floats, density: Floats, g: float, dt: float, inverse_mass: float
) -> Floats:
    """The force and the torque (6,) in the body's frame, from its nodes' velocities (m, 3)."""
    sizes = np.einsum("naa->n", hull.facing)
    flux = np.einsum("nab,nb->na", hull.facing, slip)  # ∫ u_n·n dA
    speed = np.sqrt(np.abs((flux * slip).sum(axis=1)) / (sizes + 1e-12))
    wave_speed = math.sqrt(g * math.sqrt(sizes.sum()))
    damping = density * (SEA_BODY_DAMPING * wave_speed + speed / 4 + g * dt)
    damping /= 1 + 3 * dt * inverse_mass * (damping * sizes).sum()  # It cannot overshoot.
    forces = -damping[:, None] * flux
    return np.append(forces.sum(axis=0), np.cross(hull.nodes, forces).sum(axis=0))
