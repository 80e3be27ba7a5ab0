"""What the sea does to the parts of bodies that lie beyond the patch, where it has no particles."""

import math
from typing import NamedTuple

import numpy as np

from ..backend.conditions import WaveNodes
from ..definitions.arrays import Floats
from ..definitions.parameters import SEA_BODY_DAMPING, SEA_BODY_SAMPLES
from ..rigid.system import SolidSystem
from ..solids.placement import Motion
from .grid import carry, rest_positions


class Hull(NamedTuple):
    """Where the sea can reach a body, about its centre of mass."""

    points: Floats  # (n, 3)
    areas: Floats  # (n, 3) outwards

    @classmethod
    def of(cls, index: int, solids: SolidSystem) -> "Hull":
        samples = solids.boundaries.samples
        first, end = samples.first[index : index + 2]
        stride = max(math.ceil((end - first) / SEA_BODY_SAMPLES), 1)
        points, normals = (each[first:end:stride] for each in (samples.points, samples.normals))
        areas = (normals[:, :3] * points[:, 3:] * stride / 4).astype(float)
        if solids.interiors.is_closed(index) and len(areas):  # Or an even pressure would push it.
            areas -= areas.mean(axis=0)
        off_it = points[:, :3] + 0.1 * normals[:, :3] + solids.poses.centre[index]
        is_wet = ~solids.interiors.aboard(off_it, [index])
        return cls(points[is_wet, :3].astype(float), areas[is_wet])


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
    arms, areas = (np.einsum("ab,nb->na", frame[:3], each) for each in hull)
    rest, impulse = rest_positions(water.nodes, arms + frame[3]), np.zeros(6)
    depth, inverse_mass = high[2] - rest[:, 2], motion.inverse_mass[index]
    if water.is_forced and (depth > 0).any():
        forces = water.nodes._replace(motion=np.tile(water.nodes.force, 2).ravel())
        impulse[:3] = carry(forces, rest[depth > 0])[1].mean(axis=0) * dt / inverse_mass
    beyond = np.maximum(low - rest, (rest - high) - (0, 0, np.inf)).max(axis=1)
    share = (0.5 + beyond).clip(0, 1) * (depth > 0) * water.density
    sizes, (linear, angular) = np.linalg.norm(areas, axis=1), motion.velocity[index].reshape(2, 3)
    slip = linear + np.cross(angular, arms) - carry(water.nodes, rest)[1]
    speed = (slip * areas).sum(axis=1) / (sizes + 1e-12)
    wave_speed = math.sqrt(water.g * math.sqrt(sizes.sum()))
    damping = SEA_BODY_DAMPING * wave_speed + np.abs(speed) / 4 + water.g * dt
    damping /= 1 + 3 * dt * inverse_mass * (damping * share * sizes).sum()  # It cannot overshoot.
    pushes = areas * (-dt * share * (water.g * depth + damping * speed))[:, None]
    return impulse + np.append(pushes.sum(axis=0), np.cross(arms, pushes).sum(axis=0))
