"""The open sea's water: which liquid it is, its level, and its waves."""

import math
from dataclasses import replace

import numpy as np

from ...definitions.arrays import Floats
from ...geometry.mesh import Mesh
from ...geometry.shapes import box
from ...model.description import Description
from ...parts import Liquid, Ocean, Tank
from ..waves.theory import waves_of

_SAME = 1e-6  # Meshes count as the same within this share of the tank's size.


def with_sea(scene: Description) -> tuple[Liquid, ...]:
    """Return a scene's liquids, with one that fills the whole tank up to the sea's level."""
    tank = scene.tank
    liquids = list(scene.liquids)
    pool = pool_of(scene)
    half = tank.size / 2
    level = 0.0
    if scene.ocean:
        level = np.nan_to_num(scene.ocean.level) - tank.pose[2, 3]
    elif pool is not None:
        level = sea_level(scene)
    water = box(-half, (*half[:2], np.clip(level, -0.999 * half[2], half[2])))
    water = water.transformed(tank.pose)
    if pool is None:
        liquids.append(Liquid(f"{tank.name} Sea", water))
    elif not liquids[pool].mesh.is_at(water, _SAME * tank.size.max()):
        liquids[pool] = replace(liquids[pool], mesh=water)
    return tuple(liquids)


def ocean_of(scene: Description) -> Ocean:
    """Return a scene's ocean, or else its settings' regular waves, which ride on the current."""
    if scene.ocean:
        return scene.ocean
    level = scene.tank.pose[2, 3] + sea_level(scene)
    if not (waves := waves_of(scene)):
        return Ocean("", level, np.empty((0, 5)))
    k = scene.tank.pose[:2, waves.axis] * waves.heading * 2 * math.pi / waves.length
    frequency = waves.frequency + k @ scene.settings.current[:2]
    phase = math.pi / 2 - k @ scene.tank.pose[:2, 3]  # The middle starts at its mean level.
    wave = *k, frequency, scene.settings.wave_height / 2, phase
    return Ocean("", level, np.array([wave]), choppiness=np.zeros(1))


def pool_of(scene: Description) -> int | None:
    """Return which liquid is the sea. It is the first that lies on over half of the floor."""
    half = scene.tank.size / 2
    for index, liquid in enumerate(scene.liquids):
        low, high = _bounds_in_tank(liquid.mesh, scene.tank)
        is_deep = low[2] + half[2] < 0.25 * (high[2] + half[2])
        if is_deep and (high - low)[:2].prod() > 2 * half[:2].prod():
            return index
    return None


def sea_level(scene: Description) -> float:
    """Return the height of the still sea over the tank's middle, in metres."""
    return float(_bounds_in_tank(scene.liquids[pool_of(scene) or 0].mesh, scene.tank)[1, 2])


def _bounds_in_tank(mesh: Mesh, tank: Tank) -> Floats:
    """Return the corners (2, 3) of what a mesh has in the tank, along the tank's axes."""
    if not len(mesh.triangles):
        return np.zeros((2, 3))
    return mesh.transformed(np.linalg.inv(tank.pose)).bounds.clip(-tank.size / 2, tank.size / 2)
