"""What a scene needs to know of its open sea."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...definitions.arrays import Floats
from ...errors import Problem
from ...geometry.rotations import pose_of
from ...model.description import Description
from ...model.feature import Feature, OpenBoundary
from ...parts import Ocean, Tank
from ..waves.theory import waves_of
from .parameters import SEA_BREAKING, SEA_HALF_SPACE, SEA_LEAST_DEPTH, SEA_LEAST_WIDTH, SEA_REACH
from .water import pool_of, sea_level, with_sea


class Sea(Feature):
    label = "an open sea"
    moves_tank = True

    def is_used(self, scene: Description) -> bool:
        return scene.settings.use_open_sea

    def completed(self, scene: Description) -> dict[str, Any]:
        return {"liquids": with_sea(scene)}

    def check(self, scene: Description) -> Iterator[Problem]:
        tank, name = scene.tank, scene.tank.name
        ocean = scene.ocean
        down = np.array(scene.gravity) / (math.hypot(*scene.gravity) or 1)
        if min(tank.pose[2, 2], -down[2]) < 1 - 1e-6 or scene.gravities is not None:
            cure = "stand it upright, and keep gravity along -Z and unkeyed"
            yield Problem(name, f'The open sea in "{name}" must lie level; {cure}')
            return
        yield from _check_followed(scene)
        if ocean and not _is_finite(ocean):
            yield Problem(ocean.name, f'"{ocean.name}" has a value that is no number; set it again')
        elif ocean and abs(ocean.level - tank.pose[2, 3]) > tank.size[2] / 2:
            cure = "move the domain until the ocean runs through it"
            yield Problem(name, f'Domain "{name}" lies above or under "{ocean.name}"; {cure}')
        else:
            yield from _check_room(scene)
        waves = None if ocean else waves_of(scene)
        if waves and scene.settings.wave_height > SEA_BREAKING * waves.length:
            highest = 0.95 * SEA_BREAKING * waves.length
            cure = f"lengthen their period, or lower their height to {highest:.2g} m"
            yield Problem(name, f'The waves in "{name}" are so steep that they would break; {cure}')

    def open_boundary(self, scene: Description) -> OpenBoundary:
        return OpenBoundary(pool_of(scene) or 0, _voyage(scene), SEA_HALF_SPACE)

    def moved(self, scene: Description, move: Floats) -> dict[str, Any]:
        """An open sea is upright, so the move can only turn its current and its waves about Z."""
        current = tuple((move[:3, :3] @ scene.settings.current).tolist())
        if ocean := scene.ocean:
            waves = ocean.waves.astype(float)
            waves[:, :2] = waves[:, :2] @ move[:2, :2].T
            waves[:, 4] -= waves[:, :2] @ move[:2, 3]
            ocean = replace(ocean, level=ocean.level + float(move[2, 3]), waves=waves)
        return {"settings": replace(scene.settings, current=current), "ocean": ocean}

    def pre_rolled(self, scene: Description, changed: dict[str, Any], seconds: Floats) -> None:
        """The ocean's Time runs at the rate that it has for each simulated second of frame one."""
        if scene.ocean and (times := scene.ocean.times) is not None and len(times) > 1:
            steps = seconds / scene.intervals[0]
            earlier = times[0] - (times[1] - times[0]) * steps[::-1].cumsum()[::-1]
            changed["ocean"] = replace(changed["ocean"], times=np.append(earlier, times))

    def for_live(self, scene: Description, frames: int) -> dict[str, Any]:
        """The ocean runs at the tempo of real water, whatever its own clock is scaled by."""
        if not (ocean := scene.ocean):
            return {}
        if not len(ocean.waves):
            return {"ocean": replace(ocean, times=None)}
        kx, ky, frequency, *_ = ocean.waves[ocean.waves[:, 3].argmax()]
        rate = math.sqrt(math.hypot(*scene.gravity) * math.hypot(kx, ky)) / (abs(frequency) or 1)
        now = 0.0 if ocean.times is None else ocean.times[0]
        times = now + rate * scene.intervals[0] * np.arange(frames + 1)
        return {"ocean": replace(ocean, times=times)}


def _check_followed(scene: Description) -> Iterator[Problem]:
    name = scene.tank.name
    if scene.followed not in ("", *(body.name for body in scene.bodies)):
        yield Problem(name, f'"{name}" follows "{scene.followed}", which is no body here; add it')
    if scene.route is not None and not np.isfinite(scene.route).all():
        yield Problem(name, f'What "{name}" follows lacks a place on some frame; mend its motion')


def _check_room(scene: Description) -> Iterator[Problem]:
    name, size = scene.tank.name, scene.tank.size
    depth = sea_level(scene) + size[2] / 2
    coarsest = {"shallow": depth / SEA_LEAST_DEPTH, "narrow": size[:2].min() / SEA_LEAST_WIDTH}
    for fault, most in coarsest.items():
        if scene.spacing > 1.001 * most:
            cure = f"enlarge it, or lower the spacing to {0.95 * most:.2g} m"
            yield Problem(name, f'The open sea in "{name}" is too {fault}; {cure}')


def _is_finite(ocean: Ocean) -> bool:
    numbers = ocean.level, ocean.choppiness, ocean.waves, ocean.scales, ocean.times
    return all(np.isfinite(each).all() for each in numbers if each is not None)


def _voyage(scene: Description) -> Tank:
    """Return the box round all the places that the patch may come to."""
    tank = scene.tank
    places = np.zeros((1, 3)) if scene.route is None else scene.route
    margin = np.full(3, SEA_REACH * tank.size.max())
    body = next((each for each in scene.bodies if each.name == scene.followed), None)
    if body and body.course is not None:
        places = body.course[:, :3, 3]
    elif body:
        fastest = math.sqrt(math.hypot(*scene.gravity) * tank.size.max())
        margin[:2] += (fastest + math.hypot(*scene.settings.current)) * scene.intervals.sum()
    begun = scene.start and scene.start.patch
    moves = places - places[0] + (np.subtract(begun, tank.pose[:3, 3]) if begun else 0)
    moves = moves @ tank.pose[:3, :3] * (1, 1, 0)
    low, high = moves.min(axis=0), moves.max(axis=0)
    size = tank.size + high - low + 2 * margin
    return Tank(tank.name, size, tank.pose @ pose_of((low + high) / 2))
