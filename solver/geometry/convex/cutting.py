"""Cutting a mesh by a plane."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ..mesh import Mesh


class Plane(NamedTuple):
    point: Floats  # (3,)
    normal: Floats  # (3,) of length 1

    def heights(self, points: Floats, margin: float) -> Floats:
        """Measure points (n, 3) over the plane. Those within `margin` count as lying in it."""
        heights = (points - self.point) @ self.normal
        return np.where(np.abs(heights) > margin, heights, 0.0)


def halves(mesh: Mesh, heights: Floats) -> tuple[Mesh, Mesh]:
    """Split a mesh by its vertices' heights (v,) over a plane. Faces in it count as below."""
    at_corners = heights[mesh.triangles]
    has_below = (at_corners[:, 0] < 0) | (at_corners[:, 1] < 0) | (at_corners[:, 2] < 0)
    has_above = (at_corners[:, 0] > 0) | (at_corners[:, 1] > 0) | (at_corners[:, 2] > 0)
    cut = mesh.triangles[has_below & has_above]
    return (
        _with_parts_below(mesh.vertices, mesh.triangles[~has_above], cut, heights),
        _with_parts_below(mesh.vertices, mesh.triangles[has_above & ~has_below], cut, -heights),
    )


def crossings(vertices: Floats, triangles: Ints, heights: Floats) -> tuple[Flags, Floats]:
    """Find which edges (t, 3) of these triangles cross a plane, and the points (c, 3) where."""
    heads = np.roll(triangles, -1, axis=1)
    is_crossing = heights[triangles] * heights[heads] < 0
    tail, head = triangles[is_crossing], heads[is_crossing]
    share = heights[tail] / (heights[tail] - heights[head])
    return is_crossing, vertices[tail] + share[:, None] * (vertices[head] - vertices[tail])


def _with_parts_below(vertices: Floats, whole: Ints, cut: Ints, heights: Floats) -> Mesh:
    """Join the `whole` triangles and the three or four corners that remain of each `cut` one."""
    is_crossing, points = crossings(vertices, cut, heights)
    added = np.zeros(cut.shape, np.int64)
    added[is_crossing] = len(vertices) + np.arange(len(points))
    outline = np.stack([cut, added], axis=2).reshape(-1, 6)
    is_kept = np.stack([heights[cut] <= 0, is_crossing], axis=2).reshape(-1, 6)
    outline = np.take_along_axis(outline, np.argsort(~is_kept, axis=1, kind="stable"), axis=1)
    quads = outline[is_kept.sum(axis=1) == 4]
    triangles = np.concatenate([whole, outline[:, :3], quads[:, [0, 2, 3]]])
    return Mesh(np.concatenate([vertices, points]), triangles).compacted()
