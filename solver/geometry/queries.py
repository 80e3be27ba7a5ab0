"""What a BVH says of many points at once."""

import math

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..simd.access import load
from ..simd.compiler import serial
from .bvh import Bvh, first_hit, nearest


def distances(bvh: Bvh, points: Floats, reach: float) -> Floats:
    """From points (n, 3) to the surface; infinite past `reach`."""
    distance = np.empty(len(points))
    _find_distances(*bvh, np.array(points, float, order="C"), float(reach), distance)
    return distance


def crosses(bvh: Bvh, starts: Floats, way: Floats) -> Flags:
    """Whether the surface is met on the same `way` (3,) from each of the points (n, 3)."""
    is_met, starts = np.empty(len(starts), np.bool_), np.array(starts, float, order="C")
    _find_crossings(*bvh, starts, starts + way, is_met)
    return is_met


@serial
def _find_distances(
    corners: Floats, boxes: Floats, points: Floats, reach: float, distance: Floats
) -> None:
    for i in range(len(points)):
        distance[i] = nearest(corners, boxes, load(points, i), reach)[0]


@serial
def _find_crossings(
    corners: Floats, boxes: Floats, starts: Floats, ends: Floats, is_met: Flags
) -> None:
    for i in range(len(starts)):
        is_met[i] = first_hit(corners, boxes, load(starts, i), load(ends, i))[0] < math.inf
