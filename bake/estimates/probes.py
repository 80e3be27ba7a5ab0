"""A coarse lattice of points, and what lies over and under each of them."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats, Ints
from ...solver.geometry.mesh import Mesh

SIDE = 32  # Points along each side of the lattice.
# Where a column stands in its cell. Off the middle, it never runs along a modelled edge.
_PLACE = np.array([0.5003141, 0.4997282])
_AT_ONCE = 200_000  # Pairs of a triangle and a column that are tested together.


class Cover(NamedTuple):
    """Counts faces at each point (SIDE, SIDE, SIDE): +1 if one looks up, and −1 if down."""

    over: Ints
    under: Ints

    @property
    def is_enclosed(self) -> Flags:
        return np.asarray((self.over != 0) & (self.under != 0))


class Probes:
    """Columns of points through a box (2, 3), along Z."""

    def __init__(self, bounds: Floats) -> None:
        self.bounds = bounds
        self.pitch = (bounds[1] - bounds[0]) / SIDE
        self.heights = bounds[0, 2] + (np.arange(SIDE) + 0.5) * self.pitch[2]

    def cover(self, mesh: Mesh) -> Cover:
        column, height, sign = self.crossings(mesh)
        cell = column * (SIDE + 1) + np.searchsorted(self.heights, height)
        counts = np.bincount(cell, sign, SIDE * SIDE * (SIDE + 1)).reshape(SIDE, SIDE, -1)
        passed = counts.astype(int).cumsum(axis=2)
        return Cover(passed[:, :, -1:] - passed[:, :, :-1], passed[:, :, :-1])

    def crossings(self, mesh: Mesh) -> tuple[Ints, Floats, Floats]:
        """Return each crossing of a face: its column, its Z, and +1 if the face looks up."""
        places = (mesh.vertices[:, :2] - self.bounds[0, :2]) / self.pitch[:2] - _PLACE
        a, b, c = np.ceil(places).clip(0, SIDE).astype(np.int8)[mesh.triangles.T]
        first = np.minimum(np.minimum(a, b), c)
        spans = (np.maximum(np.maximum(a, b), c) - first).astype(int)
        counts = spans[:, 0] * spans[:, 1]
        faces, found = np.flatnonzero(counts), []
        for some in np.array_split(faces, 1 + counts.sum() // _AT_ONCE):
            face = some.repeat(counts[some])
            starts = counts[some].cumsum() - counts[some]
            turn = np.arange(len(face)) - starts.repeat(counts[some])
            column = first[face] + np.column_stack(np.divmod(turn, spans[face, 1]))
            corners = mesh.triangles[face]
            arms = places[corners] - column[:, None]
            after, before = np.roll(arms, -1, axis=1), np.roll(arms, 1, axis=1)
            # Barycentric weights, which all have one sign where the column passes through the face.
            weights = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
            is_met = np.abs(np.sign(weights).sum(axis=1)) == 3
            weights, total = weights[is_met], weights[is_met].sum(axis=1)
            height = (weights * mesh.vertices[corners[is_met], 2]).sum(axis=1) / total
            found.append((column[is_met] @ (SIDE, 1), height, np.sign(total)))
        columns, heights, signs = map(np.concatenate, zip(*found, strict=True))
        return columns, heights, signs
