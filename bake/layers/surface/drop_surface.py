"""Keeping drops out of the liquid's surface.

A drop that comes to the surface rests on it, and then shrinks. It is gone by the time that its
centre would have crossed, so it never jumps from one side of a sheet to the other.
"""

import math

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, serial, signed
from ....solver.numerics.simd.matrices import Matrix
from ....solver.numerics.simd.vectors import Vec, cross, dot, length, maximum, minimum
from .box_grid import BoxGrid, boxes_meeting, grid_of
from .drop_pairs import grid_round
from .ellipsoids import Drops, distance_to_face, unflattened

_GROWTH = 4.0  # A drop's radius is at most this many times its centre's distance from the surface.


def keep_off_surface(drops: Drops, vertices: Floats, triangles: Ints, gap: float) -> None:
    """Move and shrink the drops until they are outside a closed mesh, and `gap` spacings from it."""
    # A drop moves by no more than its radius and its gap, and flattening widens that gap.
    grid = grid_round(drops, 2.0, gap / drops.height.min() ** 1.5)
    pairs = _near_faces(grid, vertices, triangles)
    _lift(drops, vertices, triangles, pairs, gap)
    _shrink(drops, vertices, triangles, pairs, gap)
    drops.radius[_is_inside(drops.centre, vertices, triangles)] = 0


@helper
def _corners(vertices: Floats, triangles: Ints, face: int) -> Matrix:
    a, b, c = triangles[face, 0], triangles[face, 1], triangles[face, 2]
    return load(vertices, a), load(vertices, b), load(vertices, c)


@helper
def _seen_from(drops: Drops, i: int, corners: Matrix) -> Matrix:
    """Take a face to the space in which a drop is a ball round the origin."""
    centre, normal, height = load(drops.centre, i), load(drops.normal, i), drops.height[i]
    return (
        unflattened(corners[0] - centre, normal, height),
        unflattened(corners[1] - centre, normal, height),
        unflattened(corners[2] - centre, normal, height),
    )


@serial
def _near_faces(grid: BoxGrid, vertices: Floats, triangles: Ints) -> Ints:
    """Return each drop and face (p, 2) whose boxes meet."""
    found = np.empty(len(grid.low), np.int32)
    pairs = []
    for face in range(len(triangles)):
        a, b, c = _corners(vertices, triangles, face)
        low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
        for k in range(boxes_meeting(grid, low, high, found)):
            pairs.append(signed(found[k]))
            pairs.append(face)
    return np.array(pairs).reshape(-1, 2)


@serial
def _lift(drops: Drops, vertices: Floats, triangles: Ints, pairs: Ints, gap: float) -> None:
    """Shrink the drops that the surface cuts, and move them out by their depth in it.

    They move along the mean normal of the faces that cut them and look at them. Each face counts by
    its solid angle and its depth, so that the direction turns smoothly across a crease.
    """
    distances = np.full(len(drops.radius), np.inf)
    weights = np.full(len(drops.radius), 1e-9)
    normals = np.zeros_like(drops.centre)
    for pair in range(len(pairs)):
        i = pairs[pair, 0]
        a, b, c = _seen_from(drops, i, _corners(vertices, triangles, pairs[pair, 1]))
        distance = distance_to_face(a, b, c)
        depth = drops.radius[i] + gap / drops.height[i] - distance
        if depth > 0:
            distances[i] = min(distances[i], distance)
            area = cross(b - a, c - a)
            weight = depth * max(-dot(a, area), 0.0) / (distance**3 + 1e-3)
            weights[i] += weight
            store(normals, i, load(normals, i) + area * (weight / (length(area) + 1e-30)))
    for i in range(len(drops.radius)):
        if distances[i] < math.inf:
            height = drops.height[i]
            drops.radius[i] = min(drops.radius[i], _GROWTH * distances[i])
            depth = drops.radius[i] + gap / height - distances[i]
            move = load(normals, i) * (depth / weights[i])
            move = unflattened(move, load(drops.normal, i), 1 / height)
            store(drops.centre, i, load(drops.centre, i) + move)


@serial
def _shrink(drops: Drops, vertices: Floats, triangles: Ints, pairs: Ints, gap: float) -> None:
    """Limit each radius to the distance of the faces, in the space where the drop is a ball."""
    for pair in range(len(pairs)):
        i = pairs[pair, 0]
        a, b, c = _seen_from(drops, i, _corners(vertices, triangles, pairs[pair, 1]))
        room = distance_to_face(a, b, c) - gap / drops.height[i]
        drops.radius[i] = min(drops.radius[i], max(room, 0.0))


@serial
def _is_inside(points: Floats, vertices: Floats, triangles: Ints) -> Flags:
    """Tell which points (d, 3) a closed mesh wraps: a ray up z leaves it more than it enters."""
    tops = points.copy()
    tops[:, 2] = 1e9
    grid = grid_of(points, tops, np.array([[1.0, 1.0, 0.0]]))
    found = np.empty(len(points), np.int32)
    winding = np.zeros(len(points), np.int32)
    for face in range(len(triangles)):
        a, b, c = _corners(vertices, triangles, face)
        low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
        for k in range(boxes_meeting(grid, low, high, found)):
            point = load(points, found[k])
            winding[found[k]] += _crossing((a - point, b - point, c - point))
    return winding > 0


@helper
def _crossing(corners: Matrix) -> int:
    """Return 1 if a ray up z from the origin leaves through a face, −1 if it enters, or else 0."""
    a, b, c = corners
    turns = _turn(a, b) + _turn(b, c) + _turn(c, a)
    return turns if turns and turns * dot(a, cross(b, c)) > 0 else 0


@helper
def _turn(tail: Vec, head: Vec) -> int:
    """Return 1 if an edge, seen from above, crosses the +x axis anticlockwise, or −1, or else 0.

    Both faces of an edge do the same arithmetic, so a ray through it meets just one of them.
    """
    if (tail.y > 0) == (head.y > 0):
        return 0
    low, high, turn = (tail, head, 1) if head.y > 0 else (head, tail, -1)
    return turn if cross(low, high).z > 0 else 0
