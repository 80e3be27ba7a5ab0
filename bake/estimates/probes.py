"""A coarse lattice of points, and what lies over and under each of them."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats, Ints
from ...solver.geometry.crossings import crossings
from ...solver.geometry.mesh import Mesh

SIDE = 32  # Points along each side of the lattice.


class Cover(NamedTuple):
    """Counts faces at each point (SIDE, SIDE, SIDE): +1 if one looks up, and −1 if down."""

    over: Ints
    under: Ints

    @property
    def is_enclosed(self) -> Flags:
        return (self.over != 0) & (self.under != 0)


class Probes:
    """Columns of points through a box (2, 3), along Z."""

    def __init__(self, bounds: Floats) -> None:
        self.bounds = bounds
        self.pitch = (bounds[1] - bounds[0]) / SIDE
        self.heights = bounds[0, 2] + (np.arange(SIDE) + 0.5) * self.pitch[2]

    def cover(self, mesh: Mesh) -> Cover:
        column, height, sign = crossings(mesh, self.bounds, (SIDE, SIDE))
        cell = column * (SIDE + 1) + np.searchsorted(self.heights, height)
        counts = np.bincount(cell, sign, SIDE * SIDE * (SIDE + 1)).reshape(SIDE, SIDE, -1)
        passed = counts.astype(int).cumsum(axis=2)
        return Cover(passed[:, :, -1:] - passed[:, :, :-1], passed[:, :, :-1])
