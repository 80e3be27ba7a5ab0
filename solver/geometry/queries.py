"""What a BVH says of many points at once."""

import math

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..numerics.simd.access import load, store
from ..numerics.simd.compiler import parallel, prange, serial, shuffled
from .bvh import Bvh, first_hit, nearest


def distances(bvh: Bvh, points: Floats, reach: float) -> Floats:
    """Measure from points (n, 3) to the surface. A distance past `reach` is infinite."""
    return closest(bvh, points, reach)[0]


def closest(bvh: Bvh, points: Floats, reach: float) -> tuple[Floats, Floats, Ints]:
    """Find the `distances`, the nearest points (n, 3), and the first rows of their faces.

    Past `reach` a point is its own nearest.
    """
    return _find_closest(*bvh, np.array(points, float, order="C"), float(reach))


def crosses(bvh: Bvh, starts: Floats, way: Floats) -> Flags:
    """Say whether the surface is met on the same `way` (3,) from each of the points (n, 3)."""
    starts = np.array(starts, float, order="C")
    return _find_hits(*bvh, starts, starts + way)


@serial
def _find_hits(corners: Floats, boxes: Floats, starts: Floats, ends: Floats) -> Flags:
    is_met = np.empty(len(starts), np.bool_)
    for i in range(len(starts)):
        is_met[i] = first_hit(corners, boxes, load(starts, i), load(ends, i))[0] < math.inf
    return is_met


@parallel
def _find_closest(
    corners: Floats, boxes: Floats, points: Floats, reach: float
) -> tuple[Floats, Floats, Ints]:
    count = len(points)
    distance, foot, row = np.empty(count), np.empty((count, 3)), np.empty(count, np.int64)
    for turn in prange(len(points)):
        i = shuffled(turn, len(points))
        distance[i], point, row[i] = nearest(corners, boxes, load(points, i), reach)
        store(foot, i, point)
    return distance, foot, row
