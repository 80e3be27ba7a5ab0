"""Cutting a concave solid into convex pieces, until none of them bulges far into the air.

The piece that bulges most is cut next, by whichever of a few planes leaves the smallest hulls.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ..bvh import Bvh
from ..mesh import Mesh
from ..queries import closest, distances
from .cutting import Plane, crossings, halves
from .hull import convex_hull

_PROBES = (100, 1500)  # The least and the most that are spread over a hull.
_MEASURED = 48  # Of the probes that lie in the air, those whose distance is found.
_JUDGED_FACES = 1000  # Of a dense piece, those by which a plane is judged.
_EVENNESS = 0.1  # What a cut costs for the difference of its halves' volumes, beside their sum.


class Limits(NamedTuple):
    shortfall: float  # how far the solid may reach out of the pieces
    bulge: float  # how far the pieces may reach out of the solid
    pieces: int  # at this count, a greater bulge is left


class _Piece(NamedTuple):
    faces: Mesh  # the solid's, as far as they are in it
    inner: Floats  # (n, 3) corners that the cuts have left within the solid
    hull: Mesh
    bulge: float  # 0 if it is within the limit
    tangent: Plane | None  # to the solid, where that is nearest to the bulge; None without one


class Decomposition:
    """Cuts up one solid. `contains` says which points (n, 3) lie in it: none, if it is a sheet."""

    def __init__(self, bvh: Bvh, contains: Callable[[Floats], Flags], limits: Limits) -> None:
        self._bvh = bvh
        self._contains = contains
        self._limits = limits
        self._random = np.random.default_rng(0)
        self._size = math.dist(*bvh.boxes[2:4])

    def hulls(self, mesh: Mesh, shells: Callable[[], Ints]) -> list[Mesh]:
        """Return the pieces' hulls. `shells` numbers the faces (t,), alike where they connect."""
        pieces = [self._piece(mesh.compacted())]
        if pieces[0].bulge:
            pieces = self._by_shell(mesh, shells()) or pieces
        for _ in range(self._limits.pieces - len(pieces)):
            worst = max(range(len(pieces)), key=lambda index: pieces[index].bulge)
            if not (tangent := pieces[worst].tangent):
                break
            pieces += self._cut(pieces.pop(worst), tangent)
        return [each.hull for each in pieces]

    def _by_shell(self, mesh: Mesh, shells: Ints) -> list[_Piece]:
        """Make a piece of each convex shell. The others share one, as a cavity is a shell too."""
        numbers = np.unique(shells)
        if not 1 < len(numbers) < self._limits.pieces:
            return []
        convex = {}
        for number in numbers:
            piece = self._piece(mesh.compacted(shells == number))
            if not piece.bulge:
                convex[number] = piece
        is_left = ~np.isin(shells, list(convex))
        others = [self._piece(mesh.compacted(is_left))] if is_left.any() else []
        return [*convex.values(), *others]

    def _piece(self, faces: Mesh, inner: Floats | None = None) -> _Piece:
        inner = np.empty((0, 3)) if inner is None else inner
        hull = convex_hull(np.concatenate([faces.vertices, inner]), self._limits.shortfall)
        probes = self._probes(hull)
        probes = probes[distances(self._bvh, probes, self._limits.bulge) == np.inf]
        if not len(in_air := probes[~self._contains(probes)]):
            return _Piece(faces, inner, hull, 0.0, None)
        in_air = self._random.permutation(in_air)[:_MEASURED]
        gaps, feet, _ = closest(self._bvh, in_air, self._size)
        worst = gaps.argmax()
        tangent = Plane(feet[worst], (in_air[worst] - feet[worst]) / gaps[worst])
        return _Piece(faces, inner, hull, float(gaps[worst]), tangent)

    def _probes(self, hull: Mesh) -> Floats:
        """Spread points (n, 3) over a hull's edges and faces, and within it, to find a cavity."""
        count = int(np.clip(hull.area / self._limits.bulge**2, *_PROBES))
        corners, areas = hull.corners, hull.areas
        chosen = self._random.choice(len(areas), count, p=areas / areas.sum())
        weights = self._random.dirichlet((1, 1, 1), count)
        on_faces = np.einsum("nc,nca->na", weights, corners[chosen])
        on_edges = (corners + np.roll(corners, 1, axis=1)).reshape(-1, 3) / 2
        middle = on_faces.mean(axis=0)
        depths = self._random.random((count // 4, 1))
        within = middle + (on_faces[: count // 4] - middle) * np.sqrt(depths)
        return np.concatenate([on_faces, on_edges, within])

    def _cut(self, piece: _Piece, tangent: Plane) -> list[_Piece]:
        """Cut by the best plane: the tangent, which parts a wall from a floor, or a cross cut."""
        vertices = piece.hull.vertices
        axes = np.linalg.eigh(np.cov(vertices.T))[1].T
        along = vertices @ axes[-1]
        bulge = tangent.point + piece.bulge * tangent.normal
        middle = Plane(axes[-1] * (along.min() + along.max()) / 2, axes[-1])
        planes = [middle, tangent, *(Plane(bulge, axis) for axis in axes)]
        sample = self._thinned(piece)
        best = min(planes, key=lambda plane: self._cost(sample, plane))
        sides = self._sides(piece, best)
        return [self._piece(*side) for side in sides if len(side[0].vertices) + len(side[1])]

    def _sides(self, piece: _Piece, plane: Plane) -> list[tuple[Mesh, Floats]]:
        """Return the faces and the inner corners on each side of a plane."""
        faces, hull = piece.faces, piece.hull
        margin = self._limits.shortfall / 4
        below, above = halves(faces, plane.heights(faces.vertices, margin))
        rim = crossings(hull.vertices, hull.triangles, plane.heights(hull.vertices, margin))[1]
        rim = rim[self._contains(rim)]
        is_above = plane.heights(piece.inner, margin) > 0
        under, over = (np.vstack([piece.inner[side], rim]) for side in (~is_above, is_above))
        return [(below, under), (above, over)]

    def _cost(self, piece: _Piece, plane: Plane) -> float:
        """Score a cut by its hulls' volumes and their evenness, as halving a ring gains none."""
        if np.ptp(np.sign(plane.heights(piece.hull.vertices, self._limits.shortfall))) < 2:
            return np.inf
        sides = [np.vstack([faces.vertices, inner]) for faces, inner in self._sides(piece, plane)]
        margin = self._limits.shortfall
        below, above = (convex_hull(at, margin).signed_volume if len(at) else 0.0 for at in sides)
        return below + above + _EVENNESS * abs(below - above)

    def _thinned(self, piece: _Piece) -> _Piece:
        """Keep only some of a dense piece's faces, which are drawn by their area."""
        if len((faces := piece.faces).triangles) <= _JUDGED_FACES:
            return piece
        order = np.argsort(faces.areas / self._random.exponential(size=len(faces.triangles)))
        return piece._replace(faces=faces.compacted(order[-_JUDGED_FACES:]))
