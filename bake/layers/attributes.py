"""What a surface shows of its particles' colours, sources, ages and first places."""

import math

import numpy as np

from ...solver.definitions.arrays import Flags, Floats, Ints, rows_of
from ...solver.features.tracers.pigments import BANDS, color_of, pigments_of
from ...solver.frame import Traced
from ...solver.geometry.mesh import Mesh, transform
from ...solver.numerics.simd.access import load, load_lanes, store
from ...solver.numerics.simd.compiler import parallel, prange, routine, serial
from ...solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    cross,
    dot,
    lane_of,
    length,
    single,
    zero_lanes,
)
from .liquid import FrameLiquid, PointGrid, grid_of, interpolated, key_at, run_beside

_DEPTHS = 6  # At which the liquid under a vertex is read.
_FULL = 25.0  # Σ count·(4 − r²)² from which a place counts as wet. In the bulk it is 61 on average.


class Attributes:
    """Read from the points of a `grid`, each of which stands for a `particle`."""

    def __init__(self, liquid: FrameLiquid, grid: PointGrid, particle: Ints) -> None:
        self._liquid, self._grid, self._particle = liquid, grid, particle
        self._pigments = pigments_of(liquid.traced.get("color", np.empty((0, 3))))

    def of_mesh(self, mesh: Mesh, is_own: Flags) -> Traced:
        """At its vertices, from the particles (n,) that are its own."""
        traced, to_world, vertices = self._liquid.traced, self._liquid.units.to_world, mesh.vertices
        found: Traced = {"source": self.commonest(traced["source"], is_own, vertices)}
        if "color" in traced:
            found["color"] = color_of(self._mean(list(self._pigments.T), is_own, vertices))
            found["depth_color"] = color_of(self._absorbed(mesh, is_own))
        if "age" in traced:
            travel = transform(to_world, self._liquid.position[:, :3]) - traced["rest_position"]
            means = self._mean([traced["age"], *travel.T], is_own, vertices)
            found["age"] = means[:, 0]
            found["rest_position"] = (transform(to_world, vertices) - means[:, 1:]).astype("f4")
        return found

    def of_drops(self, particle: Ints) -> Traced:
        found = {name: each[particle] for name, each in self._liquid.traced.items()}
        if "color" in found:
            size = math.cbrt(len(self._pigments))
            found["depth_color"] = color_of(self._pigments[particle] / size)
        return found

    def commonest(self, labels: Ints, counts: Flags, points: Floats) -> Ints:
        """Round each point, of the labels (n,) of the particles that count."""
        present = np.flatnonzero(np.bincount(labels[counts]))
        best, most = np.zeros(len(points), np.uint32), -1.0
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
        grid, size = self._liquid.grid, math.cbrt(len(is_own))
        found, inward = np.zeros((len(mesh.vertices), 4), np.float32), np.zeros_like(mesh.vertices)
        if len(found):
            # Each cell's particles are read as one point, which is eight times as quick.
            summed = np.column_stack([grid.position[:, :3], self._pigments, np.ones_like(is_own)])
            summed = np.add.reduceat(summed * is_own[:, None], grid.start[:-1].astype(int))
            summed = summed[summed[:, -1] > 0].astype(np.float32)
            order, cells = grid_of(rows_of(summed[:, :3] / summed[:, -1:]), self._liquid.units)
            _sum_normals(mesh.vertices, mesh.triangles, inward)
            _sum_along(cells, summed[order], mesh.vertices, inward, size, found)
        return found


@serial
def _sum_normals(vertices: Floats, triangles: Ints, inward: Floats) -> None:
    for face in range(len(triangles)):
        a = load(vertices, triangles[face, 0])
        area = cross(load(vertices, triangles[face, 2]) - a, load(vertices, triangles[face, 1]) - a)
        for k in range(3):
            store(inward, triangles[face, k], load(inward, triangles[face, k]) + area)


@parallel
def _sum_along(
    cells: PointGrid, summed: Floats, starts: Floats, ways: Floats, size: float, found: Floats
) -> None:
    """∫ c(start + s·size·way) ds from 0 to 1, most finely at first. Outside the liquid, c is 0."""
    for i in prange(len(starts)):
        path = load(ways, i) * (size / (length(load(ways, i)) + 1e-20))
        for depth in range(_DEPTHS):
            at = load(starts, i) + path * ((depth + 0.6) / _DEPTHS) ** 2
            _add_at(cells, summed, at, (2 * depth + 1) / _DEPTHS**2, found[i])


@routine
def _add_at(cells: PointGrid, summed: Floats, at: Vec, share: float, found: Floats) -> None:
    """A row of `summed` (m, 8) ends with its pigments and its count.

    A key from outside the grid may stand for another cell, whose points are out of reach.
    """
    key, rounded, sums = key_at(cells, at), single(at), zero_lanes()
    for run in range(9):
        for j in run_beside(cells, key, run):
            away = rounded - load(cells.position, j)
            left = max(np.float32(4) - dot(away, away), np.float32(0))
            sums += load_lanes(summed, j) * (left * left)
    for band in range(BANDS):
        found[band] += share * lane_of(sums, 3 + band) / max(lane_of(sums, 7), _FULL)
