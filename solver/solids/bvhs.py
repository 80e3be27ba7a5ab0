"""The solids' triangle trees, and how those that deform are carried through a frame."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..geometry.bvh import LEAF, blend_at, boxes_round, build_tree, nearest, tree_order
from ..geometry.mesh import Mesh
from ..model.units import Units
from ..parts import on_frame
from ..simd.compiler import helper, routine
from ..simd.vectors import Vec


class Forest(NamedTuple):
    """The solids' trees, end to end."""

    corners: Floats
    boxes: Floats
    first_leaf: Ints  # (s + 1,)
    deforms: Flags  # (s,)
    drift: Floats  # each corner's velocity; empty if no solid deforms

    @classmethod
    def of(cls, meshes: list[Mesh | None], deforming: list[int]) -> "Forest":
        empty = (np.empty((0, 3)), np.empty((0, 3)))
        corners, boxes = zip(*(build_tree(mesh) if mesh else empty for mesh in meshes), strict=True)
        leaves = np.cumsum([0, *(len(each) // 4 for each in boxes)], dtype=np.int64)
        deforms = np.isin(np.arange(len(meshes)), deforming)
        drift = np.zeros((3 * LEAF * leaves[-1] * deforms.any(), 3))
        return cls(np.concatenate(corners), np.concatenate(boxes), leaves, deforms, drift)


class Morph:
    """A deforming obstacle. Between two frames, each vertex moves straight."""

    def __init__(self, mesh: Mesh, shapes: Floats, units: Units) -> None:
        self.mesh, self._shapes, self._units = mesh, shapes, units
        self._order, self._start = tree_order(mesh), mesh.vertices
        self._velocity = np.zeros_like(self._start)
        self.top_speed = 0.0

    def on_frame(self, frame: int) -> Mesh:
        offsets = on_frame(self._shapes, frame) @ self._units.from_world[:3, :3].T
        return Mesh(self.mesh.vertices + offsets, self.mesh.triangles)

    def begin_frame(self, frame: int, interval: float, forest: Forest, solid: int) -> Floats:
        """Fit the tree round the whole frame's motion, and return its bounds (2, 3)."""
        start, end = (self.on_frame(frame + k).vertices for k in (0, 1))
        self._start, self._velocity = start, (end - start) / interval
        self.top_speed = float(np.linalg.norm(self._velocity, axis=1).max())
        first, last = forest.first_leaf[solid : solid + 2]
        forest.boxes[4 * first : 4 * last] = boxes_round(start[self._order], end[self._order])
        forest.drift[3 * LEAF * first : 3 * LEAF * last] = self._velocity[self._order]
        return forest.boxes[4 * first + 2 : 4 * first + 4]

    def bend(self, seconds: float, forest: Forest, solid: int) -> Mesh:
        """Put the tree's corners where they are some seconds into the frame."""
        vertices, first = (
            self._start + self._velocity * seconds,
            3 * LEAF * forest.first_leaf[solid],
        )
        forest.corners[first : first + len(self._order)] = vertices[self._order]
        return Mesh(vertices, self.mesh.triangles)


@helper
def tree_of(forest: Any, solid: int) -> tuple[Floats, Floats]:
    """For routines only: a pass would free these views, which were never counted."""
    first, last = forest.first_leaf[solid], forest.first_leaf[solid + 1]
    return forest.corners[3 * LEAF * first : 3 * LEAF * last], forest.boxes[4 * first : 4 * last]


@routine
def touch(forest: Any, solid: int, point: Vec, reach: float) -> tuple[float, Vec, Vec]:
    """The distance to a deforming solid, the nearest point of it, and that point's velocity."""
    corners, boxes = tree_of(forest, solid)
    distance, spot, face = nearest(corners, boxes, point, reach)
    if distance == math.inf:
        return distance, spot, point * 0.0
    row = 3 * LEAF * forest.first_leaf[solid] + face
    return distance, spot, blend_at(forest.corners, row, spot, forest.drift)
