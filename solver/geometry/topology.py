"""How a mesh's faces hang together, also across split seams: its shells, holes and winding."""

from functools import cached_property

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from .mesh import Mesh


class Topology:
    """Rims that are about `gap` apart, or less, count as joined."""

    def __init__(self, mesh: Mesh, gap: float) -> None:
        self._mesh = mesh
        self._count = len(mesh.vertices)
        self.triangles = _first_alike(mesh.vertices)[mesh.triangles]
        for shift in np.arange(4) / 4:  # A close pair shares a cell in one of these grids.
            loose = np.unique(self._rims())
            joined = np.arange(self._count)
            cells = np.floor(mesh.vertices[loose] / (4 * gap) + shift)
            joined[loose] = loose[_first_alike(cells)]
            self.triangles = joined[self.triangles]

    @cached_property
    def shells(self) -> Ints:
        """For each vertex of `triangles`, a number that all those connected to it share."""
        return components(self._count, *self._edges()[0].T)

    def holes(self) -> list[Ints]:
        """List each hole's edges (e, 2), in the direction that the faces round it run."""
        rims = self._rims()
        hole = components(self._count, *rims.T)[rims[:, 0]]
        return [rims[rows] for rows in rows_by_label(hole)] if len(rims) else []

    def flipped(self) -> Flags:
        """Say which faces to turn, so that a shell whose faces disagree looks outwards."""
        edges, faces, keys = self._edges()
        order = np.argsort(keys, kind="stable")
        count = len(self.triangles)
        _, start, uses = np.unique(keys[order], return_index=True, return_counts=True)
        first, second = order[start[uses == 2]], order[start[uses == 2] + 1]
        clash = edges[first, 0] == edges[second, 0]
        # Node 2f is a face as it is, and 2f + 1 the same turned over.
        a, b = 2 * faces[first], 2 * faces[second] + clash
        sides = components(2 * count, np.append(a, a ^ 1), np.append(b, b ^ 1)).reshape(-1, 2)
        shell = sides.min(axis=1)
        turn = sides[:, 0] > sides[:, 1]
        corners = self._mesh.corners
        size = np.bincount(shell)[shell]
        middle = np.stack([np.bincount(shell, x)[shell] / size for x in corners.mean(axis=1).T], 1)
        volume = np.bincount(shell, np.linalg.det(corners - middle[:, None]) * (1 - 2 * turn))
        return np.isin(shell, shell[turn]) & (turn != (volume[shell] < 0))

    def _edges(self) -> tuple[Ints, Ints, Ints]:
        """List the faces' edges (e, 2), each one's face, and a key that ignores its direction."""
        ends = np.stack([self.triangles, np.roll(self.triangles, -1, axis=1)], axis=2)
        faces = np.flatnonzero((ends[..., 0] != ends[..., 1]).all(axis=1))
        edges = ends[faces].reshape(-1, 2).astype(np.int64)
        return edges, faces.repeat(3), edges.min(axis=1) * self._count + edges.max(axis=1)

    def _rims(self) -> Ints:
        """List the edges that no face runs back along."""
        edges, _, keys = self._edges()
        edge = np.unique(keys, return_inverse=True)[1]
        direction = np.sign(np.diff(edges).ravel())
        return edges[np.bincount(edge, direction)[edge] * direction > 0]


def _first_alike(points: Floats) -> Ints:
    """For each of some points (n, 3), return the first row that is equal to it."""
    _, first, same = np.unique(points, axis=0, return_index=True, return_inverse=True)
    return first[same.ravel()]


def wound_alike(mesh: Mesh, gap: float) -> Mesh:
    if mesh.is_closed or not (turn := Topology(mesh, gap).flipped()).any():
        return mesh
    return Mesh(mesh.vertices, np.where(turn[:, None], mesh.triangles[:, ::-1], mesh.triangles))


def components(count: int, first: Ints, second: Ints) -> Ints:
    """Label each of `count` nodes with the lowest that links between these pairs lead to."""
    label = np.arange(count)
    while ((a := label[first]) != (b := label[second])).any():
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while (label != (lower := label[label])).any():
            label = lower
    return label


def rows_by_label(labels: Ints) -> list[Ints]:
    """List the rows that have each label (n,), from the lowest label that occurs."""
    rows = np.argsort(labels, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(labels[rows])) + 1)


def separate_pieces(mesh: Mesh, gap_share: float) -> list[Ints]:
    """List the rows of each piece's triangles. Shells are one piece if their boxes touch.

    Each box is first widened by `gap_share` of its diagonal, but by no more than the other is.
    """
    welded = np.unique(mesh.vertices, axis=0, return_inverse=True)[1].ravel()[mesh.triangles]
    joined = components(len(mesh.vertices), welded[:, :2].ravel(), welded[:, 1:].ravel())
    shell = np.unique(joined[welded[:, 0]], return_inverse=True)[1]
    count = shell.max() + 1
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, shell, mesh.corners.min(axis=1))
    np.maximum.at(high, shell, mesh.corners.max(axis=1))
    gap = gap_share * np.linalg.norm(high - low, axis=1)

    # Sweep and prune, along the axis on which the boxes are spread most.
    axis = low.std(axis=0).argmax()
    order = np.argsort(low[:, axis], kind="stable")
    ends = np.searchsorted(low[order, axis], (high[:, axis] + gap)[order], side="right")
    touching = []
    for place, (own, end) in enumerate(zip(order, ends, strict=True)):
        others = order[place + 1 : end]
        apart = np.maximum(low[others] - high[own], low[own] - high[others]).max(axis=1)
        touching.append(others[apart <= np.minimum(gap[others], gap[own])])
    piece = components(count, order.repeat([*map(len, touching)]), np.concatenate(touching))[shell]
    return rows_by_label(piece)
