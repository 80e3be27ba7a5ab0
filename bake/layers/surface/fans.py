"""The faces round each vertex of a mesh, so that a pass can gather, and need not scatter."""

from typing import NamedTuple

import numba
import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, parallel, prange, signed
from ....solver.numerics.simd.vectors import Vec, cross

_MOST_PARTS = 4  # Each part of the vertices reads all the faces, so more would gain little.


class Fans(NamedTuple):
    """A vertex has a corner in each of its faces, and those are in the faces' order."""

    start: Ints  # (v + 1,) each vertex's first corner
    after: Ints  # (corners,) the next vertex round that face
    before: Ints  # (corners,) the one before; on a closed mesh, these are all the neighbours

    @classmethod
    def of(cls, triangles: Ints, count: int) -> "Fans":
        """List the fans of a mesh that has `count` vertices."""
        parts = min(numba.get_num_threads(), _MOST_PARTS)
        start = np.zeros(count + 2, np.uint32)
        after, before = (np.empty(triangles.size, np.uint32) for _ in range(2))
        faces = np.require(triangles, np.int32, ("C", "A", "W")).view(np.uint32)
        _list_corners(faces, parts, start, after, before)
        return cls(start[:-1], after, before)


@helper
def corners_of(fans: Fans, vertex: int) -> range:
    return range(np.uint64(fans.start[vertex]), np.uint64(fans.start[signed(vertex) + 1]))


@helper
def gradient_at(vertices: Floats, fans: Fans, vertex: int) -> Vec:
    """Return ∂V/∂x_i of a closed mesh's volume V, which is a third of the fan's area vector."""
    at = load(vertices, vertex)
    sums = at * 0.0
    for k in corners_of(fans, vertex):
        sums += cross(load(vertices, fans.after[k]) - at, load(vertices, fans.before[k]) - at)
    return sums * (1 / 6)


@parallel
def gradients(vertices: Floats, fans: Fans, rows: Ints) -> Floats:
    """Return `gradient_at` (r, 3) for these `rows` of the vertices."""
    found = np.empty((len(rows), 3))
    for i in prange(len(rows)):
        store(found, i, gradient_at(vertices, fans, rows[i]))
    return found


@parallel
def middles(vertices: Floats, fans: Fans, rows: Ints) -> Floats:
    """Return the mean position (r, 3) of the neighbours of each of these `rows` of the vertices."""
    found = np.empty((len(rows), 3))
    for i in prange(len(rows)):
        sums = load(vertices, rows[i]) * 0.0
        for k in corners_of(fans, rows[i]):
            sums += load(vertices, fans.before[k])
        store(found, i, sums / float(len(corners_of(fans, rows[i]))))
    return found


@parallel
def _list_corners(triangles: Ints, parts: int, start: Ints, after: Ints, before: Ints) -> None:
    """Sort the corners by vertex. Each thread takes some of the vertices, and all the faces."""
    size = (len(start) - 2 + parts - 1) // parts
    counts, ends = start[2:], start[1:]
    for part in prange(parts):
        for face in range(len(triangles)):
            for k in range(3):
                if 0 <= signed(triangles[face, k]) - signed(part) * size < size:
                    counts[triangles[face, k]] += 1
    for vertex in range(1, len(counts)):
        counts[vertex] += counts[vertex - 1]
    for part in prange(parts):
        for face in range(len(triangles)):
            for k in range(3):
                own = triangles[face, k]
                if 0 <= signed(own) - signed(part) * size < size:
                    corner = ends[own]
                    ends[own] = corner + 1
                    after[corner] = triangles[face, (k + 1) % 3]
                    before[corner] = triangles[face, (k + 2) % 3]
