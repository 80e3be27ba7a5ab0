"""Coordinates that travel with the liquid, for foam's texture (Neyret 2003, Advected textures).

Each is where the liquid was on an earlier frame, seen from above. The flow stretches them, so there
are two sets, and each starts anew while the other is shown.
"""

from copy import copy

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.scene import Scene
from ...cache import Cache
from ...formats.layers import DROP, Surface
from ...scales import Scales
from ..liquid import FrameLiquid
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
        self._cache = cache
        self._units = units
        lived = scene.intervals * _fall_speeds(scene, units) / _LIFE
        self._turns = np.append(0, 2 * lived.clip(max=1 / _SHORTEST).cumsum())  # by frame
        self._seconds = np.append(0, scene.intervals.cumsum())
        self._axes = level_axes(units.gravity.up)[:2]

    def of(self, mesh: Surface, liquid: FrameLiquid, index: int) -> Floats:
        """Return both sets in metres and the second's share, at the vertices (v, 5)."""
        turn, part = divmod(self._turns[index], 1)
        sets = (turn - turn % 2, turn - 1 + turn % 2)  # The turns that they started on.
        travel = np.hstack([self._travel(liquid, index, each) for each in sets])
        body = np.count_nonzero(mesh.kind != DROP)
        vertices = transform(self._units.from_world, mesh.vertices[:body])
        place = np.tile(vertices @ self._axes.T, 2) + _SHIFT * (np.repeat(sets, 2) % 16)
        columns = np.zeros((len(mesh.vertices), 5), np.float32)
        columns[:body, :4] = place - liquid.grid.interpolated(list(travel.T), vertices).T
        columns[:, :4] *= self._units.spacing
        columns[:, 4] = part if turn % 2 else 1 - part
        return columns

    def _travel(self, liquid: FrameLiquid, index: int, turn: float) -> Floats:
        """Return each particle's move (n, 2) since a turn began. A newer one has gone straight."""
        start = int(np.searchsorted(self._turns, turn))
        earlier = self._cache.particles(self._first + start)
        travel = liquid.velocity[:, :3] * (self._seconds[index] - self._seconds[start])
        rows = np.searchsorted(earlier.id, liquid.id)
        is_old = rows < len(earlier.id)  # Ids only grow.
        before = transform(self._units.from_world, earlier.position[rows[is_old]])
        travel[is_old] = liquid.position[is_old, :3] - before
        return travel @ self._axes.T
