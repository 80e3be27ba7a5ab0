"""What an open sea makes of a scene: its water, its waves, and where its patch may come."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import SEA_BREAKING, SEA_LEAST_DEPTH, SEA_LEAST_WIDTH
from ..errors import Problem
from ..geometry.mesh import Mesh
from ..geometry.shapes import box
from ..parts import Liquid, Ocean
from .description import Description

_SAME = 1e-6  # Of the tank's size.


def with_sea(scene: Description) -> tuple[Liquid, ...]:
    """Its liquids, of which one fills the whole tank up to the sea's level."""
    tank, liquids, pool = scene.tank, list(scene.liquids), scene.pool
    half, level = tank.size / 2, 0.0
    if scene.ocean:
        level = np.nan_to_num(scene.ocean.level) - tank.pose[2, 3]
    elif pool is not None:
        level = scene.sea_level
    water = box(-half, (*half[:2], np.clip(level, -0.999 * half[2], half[2])))
    water = water.transformed(tank.pose)
    if pool is None:
        liquids.append(Liquid(f"{tank.name} Sea", water))
    elif not _is_same(liquids[pool].mesh, water, _SAME * tank.size.max()):
        liquids[pool] = replace(liquids[pool], mesh=water)
    return tuple(liquids)


def ocean_of(scene: Description) -> Ocean:
    """The one that it has, or else the regular waves of its settings, which ride on the current."""
    if scene.ocean:
        return scene.ocean
    level, waves = scene.tank.pose[2, 3] + scene.sea_level, scene.waves
    if not waves:
        return Ocean("", level, np.empty((0, 5)))
    k = scene.tank.pose[:2, waves.axis] * waves.heading * 2 * math.pi / waves.length
    frequency = waves.frequency + k @ scene.settings.current[:2]
    phase = math.pi / 2 - k @ scene.tank.pose[:2, 3]  # The middle starts at its mean level.
    wave = *k, frequency, scene.settings.wave_height / 2, phase
    return Ocean("", level, np.array([wave]), choppiness=np.zeros(1))


def check_sea(scene: Description) -> Iterator[Problem]:
    settings, tank, name, ocean = scene.settings, scene.tank, scene.tank.name, scene.ocean
    if not settings.use_open_sea:
        return
    down = np.array(scene.gravity) / (math.hypot(*scene.gravity) or 1)
    if min(tank.pose[2, 2], -down[2]) < 1 - 1e-6 or scene.gravities is not None:
        cure = "stand it upright, and keep gravity along -Z and unkeyed"
        yield Problem(name, f'The open sea in "{name}" must lie level; {cure}')
        return
    if settings.method != "DFSPH":
        fault = f"has an open sea, which {settings.method} lacks"
        yield Problem(name, f'Domain "{name}" {fault}; pick DFSPH')
    if scene.followed not in ("", *(body.name for body in scene.bodies)):
        yield Problem(name, f'"{name}" follows "{scene.followed}", which is no body here; add it')
    if scene.route is not None and not np.isfinite(scene.route).all():
        yield Problem(name, f'What "{name}" follows lacks a place on some frame; mend its motion')
    if ocean and not all(np.isfinite(e).all() for e in _numbers_of(ocean)):
        yield Problem(ocean.name, f'"{ocean.name}" has a value that is no number; set it again')
    elif ocean and abs(ocean.level - tank.pose[2, 3]) > tank.size[2] / 2:
        cure = "move the domain until the ocean runs through it"
        yield Problem(name, f'Domain "{name}" lies above or under "{ocean.name}"; {cure}')
    else:
        yield from _check_room(scene)
    if not ocean and scene.waves and settings.wave_height > SEA_BREAKING * scene.waves.length:
        highest = 0.95 * SEA_BREAKING * scene.waves.length
        cure = f"lengthen their period, or lower their height to {highest:.2g} m"
        yield Problem(name, f'The waves in "{name}" are so steep that they would break; {cure}')


def _check_room(scene: Description) -> Iterator[Problem]:
    name, size = scene.tank.name, scene.tank.size
    depth = scene.sea_level + size[2] / 2
    for fault, most in (
        ("shallow", depth / SEA_LEAST_DEPTH),
        ("narrow", size[:2].min() / SEA_LEAST_WIDTH),
    ):
        if scene.spacing > 1.001 * most:
            cure = f"enlarge it, or lower the spacing to {0.95 * most:.2g} m"
            yield Problem(name, f'The open sea in "{name}" is too {fault}; {cure}')


def _numbers_of(ocean: Ocean) -> list[Floats]:
    times = np.zeros(1) if ocean.times is None else ocean.times
    return [np.array([ocean.level]), ocean.choppiness, ocean.waves, ocean.scales, times]


def _is_same(first: Mesh, second: Mesh, tolerance: float) -> bool:
    is_alike = first.vertices.shape == second.vertices.shape
    return is_alike and np.allclose(first.vertices, second.vertices, 0, tolerance)
