"""A quick test that spares most paths beside a wall their search of the BVH.

Few faces of a tank, a crate or a street come near one block of particles. A path that stays a skin
to one side of each of their planes meets none of them, and one vector tests all those planes.
"""

from typing import Any

from ....definitions.arrays import Floats, Ints
from ....definitions.parameters import SKIN, SKIN_THRESHOLD
from ....geometry.bvh import face_normal, list_faces
from ....numerics.simd.access import lanes_below, load, load_lanes, store_lanes
from ....numerics.simd.compiler import helper, routine
from ....numerics.simd.vectors import (
    WIDTH,
    Lanes,
    Vec,
    dot,
    length,
    maximum,
    minimum,
    vec,
    zero_lanes,
)
from ....solids.bvhs import bvh_of
from ....solids.placement import Pose, local_box, pose_at, to_local, to_tank_axes

# This is less than the skin, where pushed particles lie, and safely more than its threshold.
_CLEARANCE = SKIN * (1 + SKIN_THRESHOLD) / 2
_AFTER = 4 * WIDTH  # `planes` holds a vector each of nx, ny, nz and height; then those afterwards.
PLANES_SIZE = 2 * _AFTER


@routine
def find_planes(swept: Any, nearby: Ints, low: Vec, high: Vec, faces: Ints, planes: Floats) -> bool:
    """Write the planes of the faces near a box, with `low` as the origin.

    Returns False if one vector cannot hold them. `faces` (WIDTH,) is scratch.
    """
    for part in range(PLANES_SIZE // WIDTH):
        store_lanes(planes, WIDTH * part, zero_lanes() + (part % 4 == 3) * SKIN)
    lane = 0
    for solid in nearby:
        if swept.deforms[solid]:
            return False
        corners, boxes = bvh_of(swept, solid)
        earlier, later = pose_at(swept.before, solid), pose_at(swept.after, solid)
        before, after = local_box(earlier, low, high), local_box(later, low, high)
        least, most = minimum(before[0], after[0]) - SKIN, maximum(before[1], after[1]) + SKIN
        count = list_faces(corners, boxes, least, most, faces)
        if lane + count > WIDTH:
            return False
        for row in faces[:count]:
            normal, corner = face_normal(corners, row), load(corners, row)
            normal /= length(normal)
            _store_plane(earlier, normal, corner, low, planes, lane)
            _store_plane(later, normal, corner, low, planes, _AFTER + lane)
            lane += 1
    return True


@helper
def is_separated(planes: Floats, start: Vec, end: Vec) -> bool:
    """Tell whether a path, which is measured from the planes' origin, keeps clear of them all."""
    before, after = _heights(planes, 0, start), _heights(planes, _AFTER, end)
    clearance = maximum(minimum(before, after), -maximum(before, after))
    return not lanes_below(clearance, _CLEARANCE)


@helper
def _store_plane(pose: Pose, normal: Vec, corner: Vec, low: Vec, planes: Floats, at: int) -> None:
    turned = to_tank_axes(pose, normal)
    planes[at], planes[at + WIDTH], planes[at + 2 * WIDTH] = turned.x, turned.y, turned.z
    planes[at + 3 * WIDTH] = dot(normal, to_local(pose, low) - corner)


@helper
def _heights(planes: Floats, at: int, point: Vec) -> Lanes:
    """Return n·x + h, a point's signed distance in spacings from each of eight planes."""
    x, y = load_lanes(planes, at), load_lanes(planes, at + WIDTH)
    z, height = load_lanes(planes, at + 2 * WIDTH), load_lanes(planes, at + 3 * WIDTH)
    return dot(vec(x, y, z), point) + height
