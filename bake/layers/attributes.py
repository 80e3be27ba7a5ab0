"""What a surface shows of its particles' colours, sources, ages and first places."""

import math

import numpy as np

from ...solver.definitions.arrays import Flags, Floats, Ints
from ...solver.frame import Traced
from ...solver.geometry.mesh import Mesh, area_vectors, transform
from ...solver.model.pigments import color_of, pigments_of
from ...solver.simd.access import load, store
from ...solver.simd.compiler import parallel, prange, routine
from ...solver.simd.vectors import WIDTH, Vec, dot, single, vec
from .liquid import FrameLiquid, PointGrid, interpolated, key_at, run_beside

_DEPTHS = 6  # At which the liquid under a vertex is read.
_BULK = 330.0  # Σ (4 − r²)³ among particles at rest.


class Attributes:
    """Read from the points of a `grid`, each of which stands for a `particle`."""

    def __init__(self, liquid: FrameLiquid, grid: PointGrid, particle: Ints) -> None:
        self._liquid, self._grid, self._particle = liquid, grid, particle
        self._pigments = pigments_of(liquid.traced["color"])

    def of_mesh(self, mesh: Mesh, is_own: Flags) -> Traced:
        """At its vertices, from the particles (n,) that are its own."""
        traced, to_world, vertices = self._liquid.traced, self._liquid.units.to_world, mesh.vertices
        found = {
            "source": self.commonest(traced["source"], is_own, vertices),
            "color": color_of(self._mean(list(self._pigments.T), is_own, vertices)),
            "depth_color": color_of(self._absorbed(mesh, is_own)),
        }
        if "age" in traced:
            travel = transform(to_world, self._liquid.position[:, :3]) - traced["rest_position"]
            means = self._mean([traced["age"], *travel.T], is_own, vertices)
            found["age"] = means[:, 0]
            found["rest_position"] = (transform(to_world, vertices) - means[:, 1:]).astype("f4")
        return found

    def of_drops(self, particle: Ints) -> Traced:
        found = {name: each[particle] for name, each in self._liquid.traced.items()}
        size = math.cbrt(len(self._pigments))
        return found | {"depth_color": color_of(self._pigments[particle] / size)}

    def commonest(self, labels: Ints, counts: Flags, points: Floats) -> Ints:
        """Round each point, of the labels (n,) of the particles that count."""
        present, best, most = np.unique(labels[counts]), np.zeros(len(points), "u4"), -1.0
        for first in range(0, len(present), WIDTH):
            some = present[first : first + WIDTH]
            shares = self._read([counts & (labels == each) for each in some], points)
            best = np.where(shares.max(axis=0) > most, some[shares.argmax(axis=0)], best)
            most = np.maximum(most, shares.max(axis=0))
        return best.astype(np.uint32)

    def _read(self, columns: list[Floats], points: Floats) -> Floats:
        return interpolated(self._grid, [each[self._particle] for each in columns], points, True)

    def _mean(self, columns: list[Floats], is_own: Flags, points: Floats) -> Floats:
        share, *sums = self._read([1.0 * is_own, *(each * is_own for each in columns)], points)
        return np.stack(sums, axis=1) / share.clip(1e-30)[:, None]

    def _absorbed(self, mesh: Mesh, is_own: Flags) -> Floats:
        """The pigments (v, 4) along each vertex's inward normal, over the liquid's size.

        Cycles cannot give a volume a mesh's attributes, so the surface has to carry its colour.
        """
        areas, size = area_vectors(mesh.corners), math.cbrt(len(is_own))
        corners, count = mesh.triangles.ravel(), len(mesh.vertices)
        inward = -np.stack([np.bincount(corners, each.repeat(3), count) for each in areas.T], 1)
        inward = inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-20)
        found = np.zeros((count, 4), np.float32)
        own = self._pigments * is_own[:, None]
        _sum_along(self._liquid.grid, own, mesh.vertices, inward * size, found)
        return found


@parallel
def _sum_along(
    grid: PointGrid, values: Floats, starts: Floats, paths: Floats, sums: Floats
) -> None:
    """∫ Σ_j c_j W(start + s·path − x_j) ds from 0 to 1, most finely at first, into `sums`."""
    for i in prange(len(starts)):
        for depth in range(_DEPTHS):
            at = load(starts, i) + load(paths, i) * ((depth + 0.6) / _DEPTHS) ** 2
            _add_at(grid, values, at, (2 * depth + 1) / _DEPTHS**2, sums, i)


@routine
def _add_at(grid: PointGrid, values: Floats, at: Vec, share: float, sums: Floats, i: int) -> None:
    """A key from outside the grid may stand for another cell, whose points are out of reach."""
    key, rounded, zero = key_at(grid, at), single(at), np.float32(0)
    found, last = vec(zero, zero, zero), zero
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = rounded - load(grid.position, j)
            left = max(np.float32(4) - dot(away, away), zero)
            found += load(values, j) * (left * left * left)
            last += values[j, 3] * (left * left * left)
    store(sums, i, load(sums, i) + found * (share / _BULK))
    sums[i, 3] += last * (share / _BULK)
