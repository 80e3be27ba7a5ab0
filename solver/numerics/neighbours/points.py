"""Finding the points near any place, in the cells that the neighbour search sorts by."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SUPPORT
from ..simd.access import lanes_below, load, load_rows
from ..simd.compiler import helper, parallel, prange, routine
from ..simd.vectors import WIDTH, Vec, dot, double, lane_of, single, vec
from .cells import Cells, sort_by_cell
from .kernel import cubic_spline
from .pages import index_keys, keys_from

MARGIN = 3 * SUPPORT  # Round the tank: room for mirror images, and the cells next to theirs.


class PointGrid(NamedTuple):
    """Points sorted by cell. The four members after `position` are those of their `Cells`."""

    position: Floats  # (n, 4) from `padded_rows`
    key: Ints
    start: Ints
    row: int
    sheet: int
    corner: Floats  # (1, 3) of the cells
    slots: Ints  # This and the next are the index of the keys, as `index_keys` gives it.
    pages: Ints
    fullest: int  # the most points in one cell

    @classmethod
    def of(cls, position: Floats, half_tank: Floats) -> tuple[Ints, "PointGrid"]:
        """Return the order that sorts points (n, 4), and their grid."""
        reach = half_tank + MARGIN
        order, cells = sort_by_cell(position, -reach, reach)
        return order, cls.of_sorted(rows_at(position, order), cells, -reach[None] - SUPPORT)

    @classmethod
    def of_sorted(cls, position: Floats, cells: Cells, corner: Floats) -> "PointGrid":
        fullest = int(np.diff(cells.start).max(initial=0))
        return cls(position, *cells, corner, *index_keys(cells.key[:-1]), fullest)

    def subset(self, rows: Ints) -> "PointGrid":
        """Return the grid of some of the points, whose `rows` rise."""
        start = np.searchsorted(rows, self.start)
        is_kept = np.append(np.diff(start) > 0, True)
        cells = Cells(self.key[is_kept], start[is_kept], self.row, self.sheet)
        return self.of_sorted(rows_at(self.position, rows.astype(np.uint32)), cells, self.corner)


def padded_rows(count: int) -> Floats:
    """Allocate rows (count, 4) of float32, with zeros after them for a vector that overshoots."""
    rows = np.empty((count + WIDTH, 4), np.float32)
    rows[count:] = 0
    return rows[:count]


def rows_at(rows: Floats, index: Ints) -> Floats:
    """Return `rows[index]` as padded rows, for rows (n, 4) of float32 and an index of uint32."""
    taken = padded_rows(len(index))
    _take(rows, index, taken)
    return taken


@parallel
def _take(rows: Floats, index: Ints, taken: Floats) -> None:
    for i in prange(len(index)):
        for lane in range(4):
            taken[i, lane] = rows[index[i], lane]


@helper
def key_at(grid: PointGrid, point: Vec) -> int:
    at = (point - load(grid.corner, 0)) / SUPPORT
    return int(at.x) + grid.row * int(at.y) + grid.sheet * int(at.z)


@helper
def origin_of(grid: PointGrid, key: int) -> Vec:
    """Return the lowest corner of a cell."""
    z = key // grid.sheet
    y = (key - z * grid.sheet) // grid.row
    x = key - z * grid.sheet - y * grid.row
    return load(grid.corner, 0) + vec(float(x), float(y), float(z)) * SUPPORT


@helper
def cell_of(grid: PointGrid, key: int) -> int:
    """Return the number of the cell that has a key, or −1 if that cell is empty."""
    first, end = keys_from(grid.slots, grid.pages, key, 1)
    return first if end > first else -1


@helper
def run_from(grid: PointGrid, key: int, cells: int) -> range:
    """Return the points in so many cells along x, from the one that has a key."""
    first, end = keys_from(grid.slots, grid.pages, key, cells)
    return range(grid.start[first], grid.start[end])


@helper
def run_beside(grid: PointGrid, key: int, run: int) -> range:
    """Return the points in one of the nine runs of three cells round a cell."""
    return run_from(grid, key - 1 + (run % 3 - 1) * grid.row + (run // 3 - 1) * grid.sheet, 3)


@helper
def wide_run(grid: PointGrid, key: int, run: int) -> range:
    """Return the points in one of the 25 runs of five cells round a cell."""
    return run_from(grid, key - 2 + (run % 5 - 2) * grid.row + (run // 5 - 2) * grid.sheet, 5)


@parallel
def sums_at(grid: PointGrid, weights: Floats, points: Floats) -> Floats:
    sums = np.empty(len(points))
    for i in prange(len(points)):
        sums[i] = sum_at(grid, weights, double(load(points, i)))
    return sums


@routine
def sum_at(grid: PointGrid, weights: Floats, at: Vec) -> float:
    """Return Σ_j w_j W(x − x_j) over the grid's points, for their `weights` (n,)."""
    key = key_at(grid, at)
    total = 0.0
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = at - load(grid.position, j)
            if dot(away, away) < 4:
                total += weights[j] * cubic_spline(dot(away, away))[0]
    return total


@parallel
def nearest_points(grid: PointGrid, points: Floats) -> Ints:
    nearest = np.empty(len(points), np.int64)
    for i in prange(len(points)):
        nearest[i] = nearest_point(grid, load(points, i))
    return nearest


@routine
def nearest_point(grid: PointGrid, at: Vec) -> int:
    """Return the nearest point within two spacings, or −1 if there is none."""
    key = key_at(grid, at)
    rounded = single(at)
    least, nearest = np.float32(4), -1
    within = (at - load(grid.corner, 0)) / SUPPORT
    y, z = within.y - math.floor(within.y), within.z - math.floor(within.z)
    for run in (4, 1, 3, 5, 7, 0, 2, 6, 8):  # The nearest runs mostly spare the others.
        gap = vec(0.0, (y, 0.0, 1 - y)[run % 3], (z, 0.0, 1 - z)[run // 3]) * SUPPORT
        if dot(gap, gap) > least:
            continue
        points = run_beside(grid, key, run)
        for first in range(points.start, points.stop, WIDTH):
            away = rounded - load_rows(grid.position, first)
            squared = dot(away, away)
            if lanes_below(squared, least):
                for lane in range(min(points.stop - first, WIDTH)):
                    is_nearer = lane_of(squared, lane) < least
                    nearest = first + lane if is_nearer else nearest
                    least = lane_of(squared, lane) if is_nearer else least
    return nearest
