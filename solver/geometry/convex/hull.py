"""A convex hull with as few vertices as a tolerance allows, of any set of points.

The points are rounded to a grid that is coarse enough for float64 to tell exactly on which side of
a face a point lies. So the hull is always closed and convex, however dense or flat the points are.
"""

import math

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...numerics.simd.access import load
from ...numerics.simd.compiler import routine, serial
from ...numerics.simd.vectors import Vec, cross, dot, length, saturate
from ..mesh import Mesh

_GRID_BITS = 16  # A determinant of such coordinates takes under 53 bits.
_LEAST_THICKNESS = 8  # In cells of the grid.
_TIE_BREAK = 1e-4  # Among points that are equally far out, it picks a corner.
_TETRAHEDRON = np.array([(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)])


def convex_hull(points: Floats, tolerance: float) -> Mesh:
    """Find a hull, facing outwards, that no point (n, 3) lies further outside than `tolerance`.

    Points in a plane or on a line give a hull of about that thickness.
    """
    points, corners = _spanning_space(points, tolerance / 2)
    cell = 2.0 ** math.ceil(math.log2(np.ptp(points, axis=0).max()) - _GRID_BITS)
    grid = np.ascontiguousarray(np.rint(points / cell), float)
    first = corners[_TETRAHEDRON]
    if np.linalg.det(grid[corners[1:]] - grid[corners[0]]) < 0:
        first = first[:, ::-1]
    capacity = 1024
    while True:
        faces = np.empty((capacity, 3), np.int64)
        is_kept = np.zeros(capacity, np.bool_)
        faces[:4] = first
        is_kept[:4] = True
        if _grow(grid, tolerance / cell, faces, is_kept):
            return Mesh(grid * cell, faces).compacted(is_kept)
        capacity *= 16


def _spanning_space(points: Floats, thickness: float) -> tuple[Floats, Ints]:
    """Double the points wherever they are flat, and pick four of them that span a volume."""
    thickness = max(thickness, _LEAST_THICKNESS * np.ptp(points, axis=0).max() / 2**_GRID_BITS)
    corners = [_farthest(points - points[0])]
    offsets = points - points[corners[0]]
    unspanned = np.eye(3)
    for _ in range(3):
        corners.append(_farthest(offsets))
        reach = np.linalg.norm(offsets[corners[-1]])
        if reach < thickness / 2:
            shift = unspanned[_farthest(unspanned)]
            shift = shift * thickness / np.linalg.norm(shift)
            return _spanning_space(np.concatenate([points - shift, points + shift]), thickness)
        axis = offsets[corners[-1]] / reach
        offsets = offsets - np.outer(offsets @ axis, axis)
        unspanned = unspanned - np.outer(axis, axis)
    return points, np.array(corners)


def _farthest(offsets: Floats) -> int:
    return int(np.einsum("na,na->n", offsets, offsets).argmax())


@serial
def _grow(points: Floats, tolerance: float, faces: Ints, is_kept: Flags) -> bool:
    """Quickhull (Barber et al. 1996), from the first four `faces` (f, 3). False if those run out.

    `points` (n, 3) are whole numbers. Faces are only appended, and `is_kept` (f,) says which of
    them are the hull's.
    """
    count = len(points)
    outside = np.arange(count)  # the points that are more than `tolerance` from the hull
    owners = np.zeros(count, np.int64)  # the nearest face that each point sees
    gaps = np.empty(count)  # and its distance from that
    seen = np.empty(len(faces), np.int64)  # room to list the faces that a new vertex sees
    first_new, face_count = 0, 4
    while True:
        left = 0
        worst = -1
        for k in range(count):
            i = outside[k]
            if first_new == 0 or not is_kept[owners[i]]:
                owners[i], gaps[i] = _nearest_seen(points, faces, first_new, face_count, i)
            if gaps[i] > tolerance:
                outside[left] = i
                left += 1
                if worst < 0 or gaps[i] > gaps[worst]:
                    worst = i
        if worst < 0:
            return True
        count = left
        first_new = face_count
        apex = _farthest_over(points, faces, owners[worst], outside, count)
        face_count = _add_vertex(points, faces, is_kept, face_count, apex, seen)
        if face_count < 0:
            return False


@routine
def _corners(points: Floats, faces: Ints, face: int) -> tuple[Vec, Vec, Vec]:
    return load(points, faces[face, 0]), load(points, faces[face, 1]), load(points, faces[face, 2])


@routine
def _nearest_seen(points: Floats, faces: Ints, first: int, end: int, i: int) -> tuple[int, float]:
    """Return the nearest of these faces that point i lies over, and its distance, or −1 and 0.

    This is the distance to the triangle. That to its plane would let a thin body lose its rim.
    """
    point = load(points, i)
    owner, least = -1, 0.0
    for face in range(first, end):
        a, b, c = _corners(points, faces, face)
        normal = cross(b - a, c - a)
        if dot(point - a, normal) > 0:
            gap = math.inf
            for tail, head in ((a, b), (b, c), (c, a)):
                edge, offset = head - tail, point - tail
                if dot(cross(edge, offset), normal) < 0:
                    along = saturate(dot(offset, edge) / dot(edge, edge))
                    gap = min(gap, length(offset - edge * along))
            if gap == math.inf:
                gap = dot(point - a, normal) / length(normal)
            if owner < 0 or gap < least:
                owner, least = face, gap
    return owner, least


@routine
def _farthest_over(points: Floats, faces: Ints, face: int, outside: Ints, count: int) -> int:
    """Return the point that is highest over a face, among the first `count` of `outside`."""
    a, b, c = _corners(points, faces, face)
    normal = cross(b - a, c - a)
    apex, best = -1, 0.0
    sideways = _TIE_BREAK * length(normal)
    for k in range(count):
        offset = load(points, outside[k]) - a
        height = dot(offset, normal)
        if height > 0 and height + sideways * length(offset) > best:
            apex, best = outside[k], height + sideways * length(offset)
    return apex


@routine
def _add_vertex(
    points: Floats, faces: Ints, is_kept: Flags, face_count: int, apex: int, seen: Ints
) -> int:
    """Replace the faces that it sees by a fan from their rim. Returns the new count, or −1."""
    count = 0
    for face in range(face_count):
        if is_kept[face]:
            a, b, c = _corners(points, faces, face)
            if dot(load(points, apex) - a, cross(b - a, c - a)) > 0:
                is_kept[face] = False
                seen[count] = face
                count += 1
    for k in range(3 * count):
        tail, head = faces[seen[k // 3], k % 3], faces[seen[k // 3], (k + 1) % 3]
        is_rim = True
        for j in range(3 * count):
            if faces[seen[j // 3], j % 3] == head and faces[seen[j // 3], (j + 1) % 3] == tail:
                is_rim = False
        if is_rim:
            if face_count == len(faces):
                return -1
            faces[face_count, 0], faces[face_count, 1], faces[face_count, 2] = tail, head, apex
            is_kept[face_count] = True
            face_count += 1
    return face_count
