"""Coordinates that travel with the liquid, for foam's texture (Neyret 2003, Advected textures).

Each is where the liquid was on an earlier frame, seen from above. The flow stretches them, so there
are two sets, and each starts anew while the other is shown.
"""

from copy import copy
from functools import lru_cache

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.model.units import Units
from ....solver.scene import Scene
from ...cache import Cache
from ...formats.layers import DROP, Surface
from ...scales import Scales
from ..liquid import FrameLiquid
from ..surface.nearby import interpolated, table_of
from ..surface.transforms import transformed, turned
from .overhang import level_axes

_LIFE = 7.0  # A set lasts as long as liquid takes for so many spacings at √(g·spacing).
_SHORTEST = 12  # A set lasts at least so many frames, or the texture would flicker.
_SHIFT = 37.0  # Spacings between the patterns of one set and the next.


def _fall_speeds(scene: Scene, units: Units) -> Floats:
    """Return √(g·spacing) from each frame to the next, or one for all if gravity is not keyed."""
    units = copy(units)
    speeds = []
    for index in range(1 if scene.gravities is None else len(scene.intervals)):
        units.reach_frame(index + 1)
        speeds.append(Scales.of(units).fall_speed)
    return np.array(speeds)


class RestCoordinates:
    def __init__(self, scene: Scene, cache: Cache, units: Units) -> None:
        self._first = scene.settings.frame_start
        self._particles = lru_cache(maxsize=2)(cache.particles)  # A set lasts many frames.
        self._units = units
        lived = scene.intervals * _fall_speeds(scene, units) / _LIFE
        self._turns = np.append(0, 2 * lived.clip(max=1 / _SHORTEST).cumsum())  # by frame
        self._seconds = np.append(0, scene.intervals.cumsum())
        self._level = np.eye(4)
        self._level[:3, :3] = level_axes(units.gravity.up)

    def starts(self, index: int) -> list[int]:
        """Return the frames, counted from 0, on which a frame's two sets began."""
        turn = self._turns[min(index, len(self._turns) - 1)] // 1
        return [int(np.searchsorted(self._turns, each)) for each in (turn - 1, turn)]

    def of(self, mesh: Surface, liquid: FrameLiquid, index: int) -> Floats:
        """Return both sets in metres and the second's share, at the vertices (v, 5)."""
        turn, part = divmod(self._turns[index], 1)
        sets = (turn - turn % 2, turn - 1 + turn % 2)  # The turns that they started on.
        travel = [self._travel(liquid, index, each) for each in sets]
        body = np.count_nonzero(mesh.kind != DROP)
        vertices = transformed(self._units.from_world, mesh.vertices[:body], np.float64)
        table = table_of([each[:, axis] for each in travel for axis in range(2)])
        moved = interpolated(liquid.grid, table, vertices)
        place = turned(self._level, vertices, np.float64)
        columns = np.zeros((len(mesh.vertices), 5), np.float32)
        for lane in range(4):
            shifted = place[:, lane % 2] + _SHIFT * (sets[lane // 2] % 16)
            columns[:body, lane] = (shifted - moved[:, lane]) * self._units.spacing
        columns[:, 4] = part if turn % 2 else 1 - part
        return columns

    def _travel(self, liquid: FrameLiquid, index: int, turn: float) -> Floats:
        """Return each particle's move (n, 3) since a turn began, along the level axes and up.

        A newer one has gone straight.
        """
        start = int(np.searchsorted(self._turns, turn))
        earlier = self._particles(self._first + start)
        rows = _rows_of(earlier.id, liquid.id)
        is_new = rows == len(earlier.id)  # Ids only grow.
        travel = turned(self._level, liquid.position, np.float64)
        if len(earlier.id):
            before = earlier.position.take(rows, axis=0, mode="clip")
            travel -= transformed(self._level @ self._units.from_world, before, np.float64)
        seconds = self._seconds[index] - self._seconds[start]
        travel[is_new] = turned(self._level, liquid.velocity[is_new], np.float64) * seconds
        return travel


def _rows_of(rising: Ints, ids: Ints) -> Ints:
    """Return how many of the `rising` ids are below each. Mostly none is missing among them."""
    if len(rising) and int(rising[-1]) - int(rising[0]) == len(rising) - 1:
        return (ids.astype(np.int64) - int(rising[0])).clip(0, len(rising))
    return np.searchsorted(rising, ids)
