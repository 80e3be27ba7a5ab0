"""The level and the depth of the water that a wave maker stands in.

The liquids and the obstacles are probed along a few lines, so that no particle is needed.
"""

from typing import NamedTuple

import numpy as np

from ...geometry.crossings import LINE_PLACE, crossings
from ...geometry.mesh import Mesh

_STATIONS, _LANES = 64, 8  # Upright lines, along the waves' way and across it.
_UNDER_LEVEL = 0.02  # The share of the level under it at which the shore is looked for.
_HELD = 0.9  # Liquid that covers this share of the floor before the shore stays at its level.
_UNIT_CUBE = np.array([(0.0, 0, 0), (1, 1, 1)])


class StillWater(NamedTuple):
    """The level and the depth are shares of the tank's height."""

    level: float  # over the tank's floor
    depth: float  # beside the wave maker


def still_water(liquids: Mesh, obstacles: Mesh, volume: float) -> StillWater:
    """Probe a tank that is the unit cube, and in which the waves run along +X.

    Liquid that reaches the shore or the far wall keeps the level that most of it has. Any other
    first spreads over the floor.
    """
    column, height, _ = crossings(liquids, _UNIT_CUBE, (_STATIONS, _LANES))
    tops, bottoms = np.zeros(_STATIONS * _LANES), np.ones(_STATIONS * _LANES)
    np.maximum.at(tops, column, height.clip(0, 1))
    np.minimum.at(bottoms, column, height.clip(0, 1))
    if not len(wet := np.flatnonzero(tops > bottoms)):
        return StillWater(volume, volume)
    level = float(np.median(tops[wet]))
    shore = _shore(obstacles, (1 - _UNDER_LEVEL) * level)
    if len(wet) / len(tops) < _HELD * shore:
        return StillWater(volume / shore, volume / shore)

    column, height, _ = crossings(obstacles, _UNIT_CUBE, (_STATIONS, _LANES))
    is_bed = height < (1 - _UNDER_LEVEL) * level
    np.maximum.at(bottoms, column[is_bed], height[is_bed])
    bed = float(np.median(bottoms[wet[:_LANES]]))
    return StillWater(level, level - bed if bed < level else volume)


def _shore(obstacles: Mesh, height: float) -> float:
    """Return how far waves run at this height before they meet an obstacle, as the lanes' mean.

    One that is close to the wave maker, as the wall of a modelled basin is, does not count.
    """
    vertices = obstacles.vertices[:, [1, 2, 0]] + (0, LINE_PLACE[1] - height, 0)
    lane, distance, _ = crossings(Mesh(vertices, obstacles.triangles), _UNIT_CUBE, (_LANES, 1))
    is_ahead = distance > 0.1
    reach = np.ones(_LANES)
    np.minimum.at(reach, lane[is_ahead], distance[is_ahead])
    return float(reach.mean())
