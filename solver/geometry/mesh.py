"""A triangle mesh, and what NumPy alone can say about one."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from ..definitions.arguments import array
from ..definitions.arrays import Flags, Floats, Ints
from ..errors import FlotsamError

# A triangle's four quarters. Its corners are 0 to 2, and the middles of its edges are 3 to 5.
QUARTERS = ((0, 3, 5), (1, 4, 3), (2, 5, 4), (3, 4, 5))


def transform(matrix: Floats, points: Floats) -> Floats:
    """Move points (..., 3) by a 4 × 4 matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def box_corners(low: Floats, high: Floats) -> Floats:
    """Return the eight corners (8, 3) of a box, with z changing fastest."""
    return np.where(np.arange(8)[:, None] >> np.array([2, 1, 0]) & 1, high, low).astype(float)


def box_bounds(low: ArrayLike, high: ArrayLike) -> Floats:
    """Return a box (2, 3) from the two corners that a script gave."""
    with suppress(TypeError, ValueError):
        return np.array([low, high], float).reshape(2, 3)
    raise FlotsamError(f"A box goes from {low!r} to {high!r}; give three numbers for each corner")


def box_gaps(boxes: Floats, other: Floats | tuple[Floats, Floats]) -> Floats:
    """Return the widest gap, along any axis, from each of some boxes (n, 2, 3) to another box."""
    return np.maximum(boxes[:, 0] - other[1], other[0] - boxes[:, 1]).max(axis=1)


def area_vectors(corners: Floats) -> Floats:
    """Return each triangle's normal times its area, for corners (t, 3, 3)."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


@dataclass(frozen=True, eq=False)
class Mesh:
    """Any heap of triangles: it may be open, cross itself or be inside out."""

    vertices: Annotated[Floats, array("v", 3)]
    triangles: Annotated[Ints, array("t", 3)]

    @classmethod
    def joined(cls, parts: "list[Mesh]") -> "Mesh":
        parts = [cls(np.empty((0, 3)), np.empty((0, 3), np.int32)), *parts]
        firsts = np.cumsum([0, *(len(part.vertices) for part in parts)]).tolist()
        triangles = [part.triangles + first for part, first in zip(parts, firsts, strict=False)]
        return cls(np.concatenate([part.vertices for part in parts]), np.concatenate(triangles))

    @classmethod
    def of_corners(cls, corners: Floats) -> "Mesh":
        """Make a mesh of triangles (t, 3, 3) that share no vertex."""
        return cls(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))

    @cached_property
    def corners(self) -> Floats:
        """The array (t, 3, 3) is indexed by triangle, corner and axis."""
        return self.vertices[self.triangles].astype(float)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner (2, 3) of the box round the faces."""
        return np.stack([self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))])

    @property
    def areas(self) -> Floats:
        return np.linalg.norm(area_vectors(self.corners), axis=1)

    @cached_property
    def area(self) -> float:
        return float(self.areas.sum())

    @cached_property
    def signed_volume(self) -> float:
        """The volume is exact for a closed mesh, and negative if that is inside out."""
        return float(np.linalg.det(self.corners - self.bounds.mean(axis=0)).sum() / 6)

    @cached_property
    def _edge_uses(self) -> tuple[Ints, Ints]:
        """How many faces use each edge, and by how many one direction outnumbers the other."""
        welded = np.unique(self.vertices, axis=0, return_inverse=True)[1].ravel()
        tail = welded[self.triangles].ravel().astype(np.int64)
        head = welded[np.roll(self.triangles, -1, axis=1)].ravel().astype(np.int64)
        tail, head = tail[tail != head], head[tail != head]
        keys = np.minimum(tail, head) * len(welded) + np.maximum(tail, head)
        edge = np.unique(keys, return_inverse=True)[1]
        return np.bincount(edge), np.abs(np.bincount(edge, np.sign(head - tail))).astype(int)

    @property
    def is_closed(self) -> bool:
        return not self._edge_uses[1].any()

    @property
    def has_flipped_faces(self) -> bool:
        """Whether two faces that share an edge disagree about which side is out."""
        uses, imbalance = self._edge_uses
        return bool(((uses == 2) & (imbalance == 2)).any())

    def is_vessel(self, up: Floats) -> bool:
        """Tell whether this is a sheet that opens upwards like a bowl, not a solid with holes."""
        size = float(np.linalg.norm(self._opening))
        return size > 1e-4 * self.area and float(self._opening @ up) > 0.3 * size

    @cached_property
    def _opening(self) -> Floats:
        return -np.sign(self.signed_volume) * area_vectors(self.corners).sum(axis=0)

    def compacted(self, rows: Ints | Flags | slice = slice(None)) -> "Mesh":
        """Return these rows of its triangles, with only the vertices that they use."""
        is_used = np.zeros(len(self.vertices), np.bool_)
        is_used[triangles := self.triangles[rows]] = True
        return Mesh(self.vertices[is_used], (np.cumsum(is_used) - 1)[triangles])

    def is_at(self, other: "Mesh", tolerance: float) -> bool:
        """Tell whether the other mesh has the same vertices, each to within a distance."""
        is_alike = self.vertices.shape == other.vertices.shape
        return is_alike and np.allclose(self.vertices, other.vertices, 0, tolerance)

    def transformed(self, matrix: Floats) -> "Mesh":
        return Mesh(transform(matrix, self.vertices), self.triangles)
