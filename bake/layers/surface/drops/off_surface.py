"""Keeping drops out of the liquid's surface.

A drop that comes to the surface rests on it, and then shrinks. It is gone by the time that its
centre would have crossed, so it never jumps from one side of a sheet to the other.
"""

import math

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.numerics.simd.access import load, store
from .....solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange, routine
from .....solver.numerics.simd.vectors import Vec, clamped, cross, dot, length, squared, vec
from .box_grid import BoxGrid, boxes_meeting
from .ellipsoids import Drops, distance_to_face, unflattened
from .face_groups import FaceGroups, box_round, corners_of, winding_at

_GROWTH = 4.0  # A drop's radius is at most this many times its centre's distance from the surface.


def keep_off_surface(drops: Drops, mesh: FaceGroups, gap: float) -> None:
    """Move and shrink the drops until they are `gap` spacings outside a closed mesh."""
    _keep_all_off(drops, *mesh, gap)


@parallel
def _keep_all_off(
    drops: Drops, vertices: Floats, triangles: Ints, start: Ints, columns: BoxGrid, gap: float
) -> None:
    """The mesh comes in its parts, since Numba takes no tuple of tuples into a parallel loop."""
    for turn in prange(chunks(len(drops.radius))):
        mesh = FaceGroups(vertices, triangles, start, columns)
        found = np.empty(len(start), np.int32)
        first, end = chunk(turn, len(drops.radius))
        for i in range(first, end):
            if _is_near_or_under(drops, i, columns, gap, found):
                _keep_off(drops, i, mesh, gap, found)


@helper
def _is_near_or_under(drops: Drops, i: int, columns: BoxGrid, gap: float, found: Ints) -> bool:
    """Tell whether any face may be beside a drop or over it. Most drops fly clear above all."""
    reach = (drops.radius[i] + gap / drops.height[i]) / math.sqrt(drops.height[i])
    centre = load(drops.centre, i)
    return boxes_meeting(columns, centre - reach, centre + vec(reach, reach, np.inf), found) > 0


@routine
def _keep_off(drops: Drops, i: int, mesh: FaceGroups, gap: float, found: Ints) -> None:
    """Lengths are those of the space in which the drop is a ball. It widens a gap by up to 1/h."""
    if winding_at(mesh, load(drops.centre, i), found) > 0:
        drops.radius[i] = 0
        return
    height = drops.height[i]
    margin = gap / height
    distance, outwards = _contact(drops, i, mesh, drops.radius[i] + margin, found)
    if distance < math.inf:
        radius = min(drops.radius[i], _GROWTH * distance)
        move = outwards * (radius + margin - distance)
        centre = load(drops.centre, i) + unflattened(move, load(drops.normal, i), 1 / height)
        store(drops.centre, i, centre)
        room = _contact(drops, i, mesh, radius + margin, found)[0] - margin
        is_outside = winding_at(mesh, centre, found) <= 0
        drops.radius[i] = min(radius, room) if is_outside and room > 0 else 0.0


@routine
def _contact(
    drops: Drops, i: int, mesh: FaceGroups, reach: float, found: Ints
) -> tuple[float, Vec]:
    """Return the distance of the nearest face within reach, or else infinity, and a normal.

    That is the mean of those within reach that look at the drop. A face at a distance d that fills
    a solid angle Ω has a weight of about (reach − d) Ω, so the mean turns smoothly in a crease.
    """
    centre, normal, height = load(drops.centre, i), load(drops.normal, i), drops.height[i]
    widest = reach / math.sqrt(height)
    least = math.inf
    normals = centre * 0.0
    weights = 1e-9
    for k in range(boxes_meeting(mesh.columns, centre - widest, centre + widest, found)):
        for face in range(mesh.start[found[k]], mesh.start[found[k] + 1]):
            corners = corners_of(mesh.vertices, mesh.triangles, face)
            low, high = box_round(corners)
            if squared(clamped(centre, low, high) - centre) > widest * widest:
                continue
            a = unflattened(corners[0] - centre, normal, height)
            b = unflattened(corners[1] - centre, normal, height)
            c = unflattened(corners[2] - centre, normal, height)
            distance = distance_to_face(a, b, c)
            if distance < reach:
                least = min(least, distance)
                area = cross(b - a, c - a)
                weight = (reach - distance) * max(-dot(a, area), 0.0) / (distance**3 + 1e-3)
                normals += area * (weight / (length(area) + 1e-30))
                weights += weight
    return least, normals / weights
