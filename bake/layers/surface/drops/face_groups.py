"""Finding the faces of a frame's mesh that are near a place, or above it.

A BVH would take longer to build than the few queries that a frame has. But faces that follow each
other mostly lie side by side, so runs of them share a box, and only those boxes are sorted.
"""

from typing import NamedTuple

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.numerics.simd.access import load, store
from .....solver.numerics.simd.compiler import helper, routine, serial
from .....solver.numerics.simd.matrices import Matrix, applied
from .....solver.numerics.simd.vectors import Vec, cross, dot, maximum, minimum, vec
from .box_grid import BoxGrid, boxes_meeting, grid_of

_FACES = 16  # The most in a group.
_WIDEST = 2.5  # Spacings. A face that would make its group wider than this begins another.
_CELL = 3.0  # Spacings.


class FaceGroups(NamedTuple):
    """A mesh in solver units, with its faces in g groups."""

    vertices: Floats  # (v, 3)
    triangles: Ints  # (t, 3)
    start: Ints  # (g + 1,) each group's first face
    columns: BoxGrid  # of the groups' boxes, with cells that are endless along z

    @classmethod
    def of(cls, world: Floats, triangles: Ints, from_world: Floats) -> "FaceGroups":
        vertices = _transformed(from_world, world)
        start, low, high = _groups(vertices, triangles)
        columns = grid_of(low, high, np.array([(1, 1, 0)]) / _CELL)
        return cls(vertices, triangles, start, columns)


@serial
def _transformed(matrix: Floats, points: Floats) -> Floats:
    """Move points (n, 3) by a 4 × 4 matrix, and round them to float32."""
    columns = matrix.T.copy()
    axes = load(columns, 0), load(columns, 1), load(columns, 2)
    shift = load(columns, 3)
    moved = np.empty(points.shape, np.float32)
    for i in range(len(points)):
        store(moved, i, applied(axes, load(points, i)) + shift)
    return moved


@helper
def corners_of(vertices: Floats, triangles: Ints, face: int) -> Matrix:
    a, b, c = triangles[face, 0], triangles[face, 1], triangles[face, 2]
    return load(vertices, a), load(vertices, b), load(vertices, c)


@helper
def box_round(corners: Matrix) -> tuple[Vec, Vec]:
    a, b, c = corners
    return minimum(minimum(a, b), c), maximum(maximum(a, b), c)


@serial
def _groups(vertices: Floats, triangles: Ints) -> tuple[Ints, Floats, Floats]:
    """Return each group's first face (g + 1,), and its box's two corners (g, 3)."""
    total = len(triangles)
    start = np.empty(total + 1, np.int32)
    lows, highs = np.empty((total, 3)), np.empty((total, 3))
    count = face = 0
    while face < total:
        start[count] = face
        low, high = box_round(corners_of(vertices, triangles, face))
        end = min(face + _FACES, total)
        face += 1
        while face < end:
            own = box_round(corners_of(vertices, triangles, face))
            wider = minimum(low, own[0]), maximum(high, own[1])
            size = wider[1] - wider[0]
            if max(size.x, size.y, size.z) > _WIDEST:
                break
            low, high = wider
            face += 1
        store(lows, count, low)
        store(highs, count, high)
        count += 1
    start[count] = total
    return start[: count + 1], lows[:count], highs[:count]


@routine
def winding_at(mesh: FaceGroups, point: Vec, found: Ints) -> int:
    """Return how often a ray up z leaves the mesh, less how often it enters.

    The search writes to `found` (g,).
    """
    winding = 0
    for k in range(boxes_meeting(mesh.columns, point, vec(point.x, point.y, np.inf), found)):
        for face in range(mesh.start[found[k]], mesh.start[found[k] + 1]):
            a, b, c = corners_of(mesh.vertices, mesh.triangles, face)
            a, b, c = a - point, b - point, c - point
            turns = _turn(a, b) + _turn(b, c) + _turn(c, a)
            if turns and turns * dot(a, cross(b, c)) > 0:
                winding += turns
    return winding


@helper
def _turn(tail: Vec, head: Vec) -> int:
    """Return 1 if an edge, seen from above, crosses the +x axis anticlockwise, or −1, or else 0.

    Both faces of an edge do the same arithmetic, so a ray through it meets just one of them.
    """
    if (tail.y > 0) == (head.y > 0):
        return 0
    low, high, turn = (tail, head, 1) if head.y > 0 else (head, tail, -1)
    return turn if cross(low, high).z > 0 else 0
