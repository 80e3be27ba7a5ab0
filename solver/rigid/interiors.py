"""Which points lie inside the solids, so that no liquid is emitted there."""

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..geometry.bvh import Interior
from ..solids.listing import Solid
from .poses import Poses


class Interiors:
    def __init__(self, solids: list[Solid], poses: Poses, up: Floats) -> None:
        self._solids, self._poses, self._up = solids, poses, up
        self._built: dict[int, Interior] = {}

    def contain(self, points: Floats, frame: int) -> Flags:
        """For points (n, 3) and the solids as they stand, during a frame counted from 0."""
        inside, low, high = np.zeros(len(points), np.bool_), points.min(0), points.max(0)
        boxes = self._poses.placement.boxes
        for index in np.flatnonzero(((boxes[::2] < high) & (boxes[1::2] > low)).all(axis=1)):
            solid, rotation = self._solids[index], self._poses.rotation[index]
            mesh = solid.deformer.on_frame(frame) if solid.deformer else solid.mesh
            if mesh and not mesh.is_vessel(self._up @ rotation):
                if solid.deformer or index not in self._built:
                    self._built[index] = Interior(mesh)
                local = (points - self._poses.centre[index]) @ rotation
                inside |= self._built[index].contains(local)
        return inside
