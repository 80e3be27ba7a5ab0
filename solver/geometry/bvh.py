"""A bounding volume hierarchy (BVH) over triangles, with nearest-point, ray and winding queries.

The tree is a complete binary heap, so a query needs no stack: node k has children 2k and 2k + 1.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..numerics.simd.access import load
from ..numerics.simd.compiler import formula, helper, parallel, prange, routine
from ..numerics.simd.matrices import Matrix
from ..numerics.simd.vectors import (
    Vec,
    clamped,
    cross,
    dot,
    length,
    maximum,
    minimum,
    saturate,
    squared,
)
from .mesh import Mesh, area_vectors

LEAF = 4  # Triangles in a leaf.


class Box(NamedTuple):
    low: Vec
    high: Vec


class Bvh(NamedTuple):
    corners: Floats  # (3·LEAF·leaves, 3), padded with triangles of no area
    boxes: Floats  # (4·leaves, 3) rows 2k and 2k + 1 bound node k


def build_bvh(mesh: Mesh) -> Bvh:
    corners = mesh.vertices[bvh_order(mesh)].astype(float)
    return Bvh(corners, bounding_boxes(corners))


def bvh_order(mesh: Mesh) -> Ints:
    """Return the vertex of each corner in a BVH. Triangles are halved along their widest axis."""
    corners = mesh.triangles
    levels = max(math.ceil(math.log2(len(corners) / LEAF)), 0)
    spread = np.linspace(0, len(corners) - 1, (LEAF << levels) - len(corners)).astype(int)
    corners = np.concatenate([corners, corners[spread][:, [0, 0, 0]]])
    centres = mesh.vertices[corners].mean(axis=1).T
    order = np.arange(len(corners))
    for level in range(levels):
        order = order.reshape(1 << level, -1)
        groups = centres[:, order]
        along = groups[np.ptp(groups, axis=2).argmax(axis=0), np.arange(len(order))]
        order = np.take_along_axis(order, np.argsort(along, axis=1, kind="stable"), axis=1)
    return corners[order.ravel()].ravel()


def bounding_boxes(*corners: Floats) -> Floats:
    """Fit a BVH's boxes round one or more sets of its corners."""
    leaves = np.hstack([each.reshape(-1, 3 * LEAF, 3) for each in corners])
    low, high = _heap(leaves.min(axis=1), np.minimum), _heap(leaves.max(axis=1), np.maximum)
    return np.stack([low, high], axis=1).reshape(-1, 3)


def _heap(leaves: Floats, merge: np.ufunc) -> Floats:
    levels = [leaves]
    while len(levels[0]) > 1:
        levels.insert(0, merge(levels[0][::2], levels[0][1::2]))
    return np.concatenate([levels[0], *levels])


@helper
def _skip(node: int) -> int:
    """Return the node after this one's subtree, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@helper
def _box_at(boxes: Floats, k: int) -> Box:
    return Box(load(boxes, 2 * k), load(boxes, 2 * k + 1))


@formula
def _boxes_meet(box: Box, low: Vec, high: Vec) -> bool:
    shared = minimum(high, box.high) - maximum(low, box.low)
    return min(shared.x, shared.y, shared.z) >= 0


@formula
def _squared_gap(box: Box, point: Vec) -> float:
    return squared(point - clamped(point, box.low, box.high))


@helper
def overlaps(boxes: Floats, k: int, low: Vec, high: Vec) -> bool:
    """Tell whether a box meets the one in rows 2k and 2k + 1."""
    return _boxes_meet(_box_at(boxes, k), low, high)


@helper
def _next_leaf(boxes: Floats, node: int, low: Vec, high: Vec) -> int:
    """Return the first leaf from this node on whose bounds meet a box, or 0 at the end."""
    while node:
        if not overlaps(boxes, node, low, high):
            node = _skip(node)
        elif node < len(boxes) // 4:
            node *= 2
        else:
            break
    return node


@helper
def _leaf_rows(node: int, leaves: int) -> range:
    return range(3 * LEAF * (node - leaves), 3 * LEAF * (node - leaves + 1), 3)


@helper
def _triangle(corners: Floats, row: int) -> Matrix:
    return load(corners, row), load(corners, row + 1), load(corners, row + 2)


@formula
def _nearest_on_edge(point: Vec, tail: Vec, head: Vec) -> Vec:
    edge = head - tail
    return tail + edge * saturate(dot(point - tail, edge) / dot(edge, edge))


@formula
def _triangle_normal(triangle: Matrix) -> Vec:
    a, b, c = triangle
    return cross(b - a, c - a)


@formula
def _triangle_box(triangle: Matrix) -> Box:
    a, b, c = triangle
    return Box(minimum(minimum(a, b), c), maximum(maximum(a, b), c))


@helper
def face_normal(corners: Floats, row: int) -> Vec:
    """Return twice the area vector of the face that starts at a row."""
    return _triangle_normal(_triangle(corners, row))


@helper
def interpolate_on_face(corners: Floats, row: int, point: Vec, values: Floats) -> Vec:
    """Interpolate `values`, which has a row for each corner, at a point of a face."""
    a, b, c = _triangle(corners, row)
    normal = face_normal(corners, row)
    to_b = dot(cross(point - a, c - a), normal) / dot(normal, normal)
    to_c = dot(cross(b - a, point - a), normal) / dot(normal, normal)
    at_a, at_b, at_c = _triangle(values, row)
    return at_a + (at_b - at_a) * to_b + (at_c - at_a) * to_c


@routine
def nearest(corners: Floats, boxes: Floats, point: Vec, reach: float) -> tuple[float, Vec, int]:
    """Return the distance to the surface, the point there, and that face's first row.

    If nothing is closer than `reach`, the distance is infinite.
    """
    leaves = len(boxes) // 4
    node = 1
    best = reach * reach
    closest = point
    face = -1
    while node:
        if _squared_gap(_box_at(boxes, node), point) < best:
            if node < leaves:
                node *= 2
                continue
            for row in _leaf_rows(node, leaves):
                a, b, c = _triangle(corners, row)
                normal = _triangle_normal((a, b, c))
                height, size = dot(point - a, normal), dot(normal, normal)
                if height * height >= best * size:
                    continue
                within = True
                for tail, head in ((a, b), (b, c), (c, a)):
                    if dot(cross(head - tail, point - tail), normal) < 0:
                        within = False
                        foot = _nearest_on_edge(point, tail, head)
                        if dot(point - foot, point - foot) < best:
                            best = dot(point - foot, point - foot)
                            closest, face = foot, row
                if within:
                    best = height * height / size
                    closest, face = point - normal * (height / size), row
        node = _skip(node)
    return math.sqrt(best) if face >= 0 else math.inf, closest, face


@routine
def first_hit(corners: Floats, boxes: Floats, start: Vec, end: Vec) -> tuple[float, Vec]:
    """Return the share of a segment before it meets the surface, and the normal facing its start.

    The share is infinite if it meets nothing (Möller & Trumbore 1997).
    """
    leaves = len(boxes) // 4
    ray = end - start
    low, high = minimum(start, end), maximum(start, end)
    best, facing = math.inf, start
    node = _next_leaf(boxes, 1, low, high)
    while node:
        for row in _leaf_rows(node, leaves):
            a, b, c = _triangle(corners, row)
            normal = _triangle_normal((a, b, c))
            determinant = -dot(ray, normal)
            share = dot(start - a, normal) / determinant
            if 0 <= share <= min(best, 1.0):
                moment = cross(start - a, ray) / determinant
                u, v = dot(c - a, moment), -dot(b - a, moment)
                # The margin closes the cracks that rounding opens between faces.
                if min(u, v, 1 - u - v) >= -1e-7:
                    best = share
                    facing = normal * (math.copysign(1, determinant) / length(normal))
        node = _next_leaf(boxes, _skip(node), low, high)
    return best, facing


@routine
def list_faces(corners: Floats, boxes: Floats, low: Vec, high: Vec, rows: Ints) -> int:
    """Write the first rows of the faces whose bounds meet a box, and count them.

    It gives up at one more than `rows` holds.
    """
    leaves = len(boxes) // 4
    count = 0
    node = _next_leaf(boxes, 1, low, high)
    while node:
        for row in _leaf_rows(node, leaves):
            box = _triangle_box(_triangle(corners, row))
            if _boxes_meet(box, low, high) and length(face_normal(corners, row)) > 0:
                if count == len(rows):
                    return count + 1
                rows[count] = row
                count += 1
        node = _next_leaf(boxes, _skip(node), low, high)
    return count


def winding_of(mesh: Mesh) -> Callable[[Floats], Floats]:
    """Make a function of points (n, 3): how often the mesh wraps each, a fraction if it is open."""
    bvh = build_bvh(mesh)
    triangles = bvh.corners.reshape(-1, 3, 3)
    areas = area_vectors(triangles).reshape(-1, LEAF, 3)
    sizes = np.linalg.norm(areas, axis=2, keepdims=True) + 1e-30
    moments = _heap((sizes * triangles.mean(axis=1).reshape(-1, LEAF, 3)).sum(axis=1), np.add)
    dipoles = moments / _heap(sizes.sum(axis=1), np.add), _heap(areas.sum(axis=1), np.add)

    def winding(points: Floats) -> Floats:
        numbers = np.empty(len(points))
        _find_winding_numbers(*bvh, *dipoles, np.array(points, float, order="C"), numbers)
        return numbers

    return winding


class Interior:
    """A test for being inside a mesh, which holds for open, self-crossing and inverted ones too."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh

    @cached_property
    def _winding(self) -> Callable[[Floats], Floats]:
        return winding_of(self._mesh)

    def contains(self, points: Floats) -> Flags:
        """Tell which points (n, 3) are inside."""
        low, high = self._mesh.bounds
        inside = np.asarray(((points >= low) & (points <= high)).all(axis=1))
        if inside.any():
            inside[inside] = np.abs(self._winding(points[inside])) > 0.5
        return inside


def contains(mesh: Mesh, points: Floats) -> Flags:
    return Interior(mesh).contains(points)


@parallel
def _find_winding_numbers(
    corners: Floats, boxes: Floats, centres: Floats, areas: Floats, points: Floats, numbers: Floats
) -> None:
    for i in prange(len(points)):
        numbers[i] = _solid_angle(corners, boxes, centres, areas, load(points, i)) / (4 * math.pi)


@routine
def _solid_angle(
    corners: Floats, boxes: Floats, centres: Floats, areas: Floats, point: Vec
) -> float:
    """Return the solid angle Ω of the surface from a point. The winding number is Ω/4π.

    A near face with corners at a, b and c from the point adds exactly (Van Oosterom & Strackee
    1983) 2 atan2(a·(b × c), |a||b||c| + (a·b)|c| + (b·c)|a| + (c·a)|b|). A far node is a dipole
    (Barill 2018), which adds A·r/|r|³ for its area vector A, at the offset r of its centre.
    """
    leaves = len(boxes) // 4
    node = 1
    angle = 0.0
    while node:
        span = load(boxes, 2 * node + 1) - load(boxes, 2 * node)
        away = load(centres, node) - point
        if dot(away, away) > 2 * dot(span, span):
            angle += dot(away, load(areas, node)) / (length(away) * dot(away, away))
        elif node < leaves:
            node *= 2
            continue
        else:
            for row in _leaf_rows(node, leaves):
                a, b, c = _triangle(corners, row)
                a, b, c = a - point, b - point, c - point
                la, lb, lc = length(a), length(b), length(c)
                spread = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb
                angle += 2 * math.atan2(dot(a, cross(b, c)), spread)
        node = _skip(node)
    return angle
