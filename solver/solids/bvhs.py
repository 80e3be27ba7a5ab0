"""The BVHs of all solids, in shared arrays."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..geometry.bvh import LEAF, build_bvh, interpolate_on_face, nearest
from ..geometry.mesh import Mesh
from ..numerics.simd.compiler import helper, routine
from ..numerics.simd.vectors import Vec


class SolidBvhs(NamedTuple):
    """The trees lie end to end, each in its solid's own coordinates."""

    corners: Floats
    boxes: Floats
    first_leaf: Ints  # (s + 1,)
    deforms: Flags  # (s,)
    corner_velocity: Floats  # like `corners`; empty if no solid deforms

    @classmethod
    def of(cls, meshes: list[Mesh | None], deforming: list[int]) -> "SolidBvhs":
        empty = (np.empty((0, 3)), np.empty((0, 3)))
        corners, boxes = zip(*(build_bvh(mesh) if mesh else empty for mesh in meshes), strict=True)
        leaves = np.cumsum([0, *(len(each) // 4 for each in boxes)], dtype=np.int64)
        deforms = np.isin(np.arange(len(meshes)), deforming)
        velocity = np.zeros((3 * LEAF * leaves[-1] * deforms.any(), 3))
        return cls(np.concatenate(corners), np.concatenate(boxes), leaves, deforms, velocity)


@helper
def bvh_of(bvhs: Any, solid: int) -> tuple[Floats, Floats]:
    """Return one solid's corners and boxes.

    Call it only from a `routine`. These views hold no reference, but a pass would release one.
    """
    first, last = bvhs.first_leaf[solid], bvhs.first_leaf[solid + 1]
    return bvhs.corners[3 * LEAF * first : 3 * LEAF * last], bvhs.boxes[4 * first : 4 * last]


@routine
def nearest_surface(bvhs: Any, solid: int, point: Vec, reach: float) -> tuple[float, Vec, Vec]:
    """Return the distance to a deforming solid, its nearest point, and that point's velocity."""
    corners, boxes = bvh_of(bvhs, solid)
    distance, closest, face = nearest(corners, boxes, point, reach)
    if distance == math.inf:
        return distance, closest, point * 0.0
    row = 3 * LEAF * bvhs.first_leaf[solid] + face
    return distance, closest, interpolate_on_face(bvhs.corners, row, closest, bvhs.corner_velocity)
