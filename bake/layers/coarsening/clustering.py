"""Merging the vertices in each cell of a fixed lattice (Rossignac and Borrel 1993)."""

import math
from bisect import bisect_left

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import serial
from .cells import empty_keys, key_of, slot_of

# The cells' sizes, in spacings. The steps are wide, so the lattice seldom changes between frames.
_SIZES = 2 ** np.arange(0, 12, 1 / 3)
_PHASE = 0.381966  # Walls lie at round numbers, so the cells shift by this share.


def clustered(positions: Floats, sides: Ints, spacing: float, most: int) -> Ints:
    """Return the first vertex of each one's cluster (v,), for positions (v, 3) in metres.

    The cells are the smallest that give at most `most` clusters, or else the largest. Vertices of
    different `sides` (v,) stay apart.
    """
    firsts = np.empty(len(positions), np.uint32)

    def fits(size: float, limit: int = most) -> bool:
        keys = empty_keys(limit)
        rows = np.empty(len(keys), np.uint32)
        return _cluster(positions, sides, 1 / (size * spacing), limit, keys, rows, firsts)

    size = _SIZES[bisect_left(_SIZES[:-1], True, key=fits)]
    if not fits(size):
        fits(size, len(positions))
    return firsts


@serial
def _cluster(
    positions: Floats, sides: Ints, scale: float, most: int, keys: Ints, rows: Ints, firsts: Ints
) -> bool:
    """Write each vertex's cluster's first vertex, and give up at more than `most` clusters.

    `keys` and `rows` are an empty hash table. `scale` is in cells/m.
    """
    count = 0
    for vertex in range(len(positions)):
        at = load(positions, vertex) * scale + _PHASE
        key = key_of(math.floor(at.x), math.floor(at.y), math.floor(at.z), sides[vertex] & 511)
        slot = slot_of(keys, key)
        if keys[slot] < 0:
            if count == most:
                return False
            count += 1
            keys[slot] = key
            rows[slot] = vertex
        firsts[vertex] = rows[slot]
    return True


@serial
def means_of(positions: Floats, firsts: Ints) -> Floats:
    """Return the mean position of each cluster (c, 3), in order of their first vertices."""
    numbers = np.empty(len(firsts), np.uint32)
    count = 0
    for vertex in range(len(firsts)):
        numbers[vertex] = count
        count += firsts[vertex] == vertex
    sums = np.zeros((count, 4))
    for vertex in range(len(firsts)):
        cluster = numbers[firsts[vertex]]
        store(sums, cluster, load(sums, cluster) + load(positions, vertex))
        sums[cluster, 3] += 1
    for cluster in range(count):
        store(sums, cluster, load(sums, cluster) / sums[cluster, 3])
    return sums[:, :3]
