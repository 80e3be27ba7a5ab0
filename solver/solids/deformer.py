"""Carrying a deforming obstacle's BVH through a frame."""

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.bvh import LEAF, bounding_boxes, bvh_order
from ..geometry.mesh import Mesh
from ..model.units import Units
from ..parts import on_frame
from .bvhs import SolidBvhs


class Deformer:
    """A deforming obstacle. Between two frames, each vertex moves straight."""

    def __init__(self, mesh: Mesh, shapes: Floats, units: Units) -> None:
        self.mesh, self._shapes, self._units = mesh, shapes, units
        self._order, self._start = bvh_order(mesh), mesh.vertices
        self._velocity = np.zeros_like(self._start)
        self.top_speed = 0.0

    def on_frame(self, frame: int) -> Mesh:
        offsets = on_frame(self._shapes, frame) @ self._units.from_world[:3, :3].T
        return Mesh(self.mesh.vertices + offsets, self.mesh.triangles)

    def begin_frame(self, frame: int, interval: float, bvhs: SolidBvhs, solid: int) -> Floats:
        """Fit the BVH round the whole frame's motion, and return its bounds (2, 3)."""
        start, end = (self.on_frame(frame + k).vertices for k in (0, 1))
        self._start, self._velocity = start, (end - start) / interval
        self.top_speed = float(np.linalg.norm(self._velocity, axis=1).max())
        first, last = bvhs.first_leaf[solid : solid + 2]
        bvhs.boxes[4 * first : 4 * last] = bounding_boxes(start[self._order], end[self._order])
        bvhs.corner_velocity[3 * LEAF * first : 3 * LEAF * last] = self._velocity[self._order]
        return bvhs.boxes[4 * first + 2 : 4 * first + 4]

    def deform(self, seconds: float, bvhs: SolidBvhs, solid: int) -> Mesh:
        """Put the BVH's corners where they are some seconds into the frame."""
        vertices, first = (
            self._start + self._velocity * seconds,
            3 * LEAF * bvhs.first_leaf[solid],
        )
        bvhs.corners[first : first + len(self._order)] = vertices[self._order]
        return Mesh(vertices, self.mesh.triangles)
