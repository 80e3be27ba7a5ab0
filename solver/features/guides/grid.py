"""A grid in a guide's own frame, in solver units."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from .conditions import GuideNodes
from .parameters import GUIDE_FADING


class Grid(NamedTuple):
    corner: Floats  # (3,)
    pitch: float
    shape: tuple[int, ...]

    @classmethod
    def round(cls, bounds: Floats, margin: float, finest: float, most: int) -> "Grid":
        """Of at most so many nodes. Its outer ones lie past a box (2, 3) and a margin."""
        size, pitch = np.ptp(bounds, axis=0) + 2 * margin, finest
        while (shape := np.ceil(size / pitch) + 3).prod() > most:
            pitch *= 1.05
        # A node exactly on a face would be inside or out by rounding alone.
        corner = bounds.mean(axis=0) - (shape - 1) * pitch / 2 + (1e-4, 2e-4, 3e-4)
        return cls(corner, pitch, tuple(map(int, shape)))

    @property
    def points(self) -> Floats:
        """(nodes, 3); z runs fastest."""
        return np.asarray(np.indices(self.shape).reshape(3, -1).T * self.pitch + self.corner)

    def nearest(self, points: Floats) -> tuple[Ints, Flags]:
        """Each one's (n, 3) node, and whether it lies in the grid."""
        cells = np.rint((points - self.corner) / self.pitch).clip(-1, self.shape).astype(int)
        is_in = ((cells >= 0) & (cells < self.shape)).all(axis=1)
        return np.asarray(np.ravel_multi_index(tuple(cells.T), self.shape, "clip")), is_in

    def nodes(self, weight: Floats, flow: Floats | float, pull: Floats | float) -> GuideNodes:
        """From values for each node: (nodes,), and two of (nodes, 3)."""
        rows = np.zeros((len(weight), 8), np.float32)
        rows[:, :3], rows[:, 3], rows[:, 4:7] = flow, 1, pull
        rows *= weight[:, None]
        return GuideNodes(rows.ravel(), self.corner[None], self.pitch, *self.shape)


def fading(distance: Floats, reach: float) -> Floats:
    """From 1 near a guide to 0 at its reach."""
    return np.asarray(((1 - distance / reach) / (1 - GUIDE_FADING)).clip(0, 1))


def unit(vectors: Floats, least: float = 1e-12) -> Floats:
    """(n, 3). Those that are shorter than `least` are divided by that."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(least))
