"""Carrying a deforming obstacle's BVH through a frame."""

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.bvh import LEAF, bounding_boxes, bvh_order
from ..geometry.mesh import Mesh
from ..model.units import Units
from ..parts import Subframes, on_frame, pieces
from .bvhs import SolidBvhs


class Deformer:
    """A deforming obstacle. Between two shapes, each vertex moves straight."""

    def __init__(
        self, mesh: Mesh, shapes: Floats, subframes: Subframes | None, units: Units
    ) -> None:
        self.mesh = mesh
        self._shapes = shapes
        self.subframes = subframes
        self._units = units
        self._order = bvh_order(mesh)
        self._start = mesh.vertices
        self._begun = 0.0
        self._velocity = np.zeros_like(self._start)
        # The first shape then says nothing of which faces lie near each other later.
        self.is_reordered = not mesh.area or bool(subframes and (subframes.times % 1 == 0).any())
        self.top_speed = 0.0

    def on_frame(self, frame: int) -> Mesh:
        return self._mesh_of(on_frame(self._shapes, frame))

    def _mesh_of(self, shape: Floats) -> Mesh:
        offsets = self._units.vectors(shape)
        return Mesh(self.mesh.vertices + offsets, self.mesh.triangles)

    def begin(
        self, frame: int, shares: Floats, interval: float, bvhs: SolidBvhs, solid: int
    ) -> Floats:
        """Fit the BVH round its motion between two shares of a frame. Returns its bounds."""
        turning_points, shapes = pieces(self._shapes, self.subframes, frame)
        piece = np.searchsorted(turning_points, shares.mean()) - 1
        start, end = (self._mesh_of(shapes[piece + k]).vertices for k in (0, 1))
        begins, ends = turning_points[piece], turning_points[piece + 1]
        self._velocity = (end - start) / ((ends - begins) * interval)
        # A back end counts the seconds from here.
        start = start + self._velocity * (shares[0] - begins) * interval
        self._start = start
        self._begun = shares[0] * interval
        self.top_speed = float(np.linalg.norm(self._velocity, axis=1).max())
        if self.is_reordered:
            self._order = bvh_order(Mesh((start + end) / 2, self.mesh.triangles))
        first, last = bvhs.first_leaf[solid : solid + 2]
        bvhs.boxes[4 * first : 4 * last] = bounding_boxes(start[self._order], end[self._order])
        bvhs.corner_velocity[3 * LEAF * first : 3 * LEAF * last] = self._velocity[self._order]
        return bvhs.boxes[4 * first + 2 : 4 * first + 4]

    def deform(self, seconds: float, bvhs: SolidBvhs, solid: int) -> Mesh:
        """Put the BVH's corners where they are some seconds into the frame."""
        vertices = self._start + self._velocity * (seconds - self._begun)
        first = 3 * LEAF * bvhs.first_leaf[solid]
        bvhs.corners[first : first + len(self._order)] = vertices[self._order]
        return Mesh(vertices, self.mesh.triangles)
