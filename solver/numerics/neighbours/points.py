"""Finding the points near any place, in the cells that the neighbour search sorts by."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SUPPORT
from ..simd.access import load, load_lanes, store_lanes
from ..simd.compiler import helper, parallel, prange, routine, serial
from ..simd.vectors import WIDTH, Vec, dot, double, single, zero_lanes
from .cells import sort_by_cell
from .kernel import cubic_spline

MARGIN = 3 * SUPPORT  # Round the tank: room for mirror images, and the cells next to theirs.


class PointGrid(NamedTuple):
    """Points sorted by cell. The four members after `position` are those of their `Cells`."""

    position: Floats  # (n, 4)
    key: Ints
    start: Ints
    row: int
    sheet: int
    corner: Floats  # (1, 3) of the cells
    runs: Ints  # (2^k, 3) a hash table: a cell's key, and the points in it and the two beside it

    @classmethod
    def of(cls, position: Floats, half_tank: Floats) -> tuple[Ints, "PointGrid"]:
        """Return the order that sorts points (n, 4), and their grid."""
        reach = half_tank + MARGIN
        order, cells = sort_by_cell(position, -reach, reach)
        runs = np.zeros((1 << (3 * len(cells.key)).bit_length() + 1, 3), np.int64)
        _hash_runs(cells.key, cells.start, runs)
        return order, cls(position.take(order, axis=0), *cells, -reach[None] - SUPPORT, runs)

    def interpolated(self, columns: list[Floats], points: Floats, is_sharp: bool = False) -> Floats:
        """Interpolate up to eight columns of the grid's points, and return (columns, points)."""
        carried = np.zeros((len(self.position), WIDTH), np.float32)
        for lane, column in enumerate(columns):
            carried[:, lane] = column
        values = np.empty((len(points), WIDTH), np.float32)
        _interpolate(self, carried, points, is_sharp, values)
        return values.T[: len(columns)]


@helper
def key_at(grid: PointGrid, point: Vec) -> int:
    at = (point - load(grid.corner, 0)) / SUPPORT
    return int(at.x) + grid.row * int(at.y) + grid.sheet * int(at.z)


@helper
def _slot_of(runs: Ints, key: int) -> int:
    """Return the key's slot in the hash table, or else an empty slot, whose run is empty too."""
    slot = (key * 0x9E3779B1 >> 15) & len(runs) - 1
    while runs[slot, 2] and runs[slot, 0] != key:
        slot = slot + 1 & len(runs) - 1
    return slot


@serial
def _hash_runs(key: Ints, start: Ints, runs: Ints) -> None:
    for cell in range(len(key) - 1):
        for middle in range(key[cell] - 1, key[cell] + 2):
            slot = _slot_of(runs, middle)
            if not runs[slot, 2]:
                runs[slot, 0], runs[slot, 1] = middle, start[cell]
            runs[slot, 2] = start[cell + 1]


@helper
def run_beside(grid: PointGrid, key: int, run: int) -> range:
    """Return the points in one of the nine runs of three cells round a cell."""
    slot = _slot_of(grid.runs, key + (run % 3 - 1) * grid.row + (run // 3 - 1) * grid.sheet)
    return range(grid.runs[slot, 1], grid.runs[slot, 2])


@helper
def wide_run(grid: PointGrid, key: int, run: int) -> range:
    """Return the points in one of the 25 runs of five cells round a cell."""
    middle = key + (run % 5 - 2) * grid.row + (run // 5 - 2) * grid.sheet
    runs = grid.runs
    low, high = _slot_of(runs, middle - 1), _slot_of(runs, middle + 1)
    return range(runs[low if runs[low, 2] else high, 1], max(runs[low, 2], runs[high, 2]))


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
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = rounded - load(grid.position, j)
            if dot(away, away) < least:
                least, nearest = dot(away, away), j
    return nearest


@parallel
def _interpolate(
    grid: PointGrid, carried: Floats, points: Floats, is_sharp: bool, values: Floats
) -> None:
    """Write the mean of the rows (n, 8) near each point, with weights (4 − r²)³ or their cubes."""
    for i in prange(len(points)):
        at = load(points, i)
        weights = 1e-12
        sums = zero_lanes()
        key = key_at(grid, at)
        rounded = single(at)
        for run in range(9):
            for j in run_beside(grid, key, run):
                away = rounded - load(grid.position, j)
                left = max(np.float32(4) - dot(away, away), np.float32(0))
                weight = left * left * left
                weight = weight * weight * weight if is_sharp else weight
                weights += float(weight)
                sums += load_lanes(carried, j) * weight
        store_lanes(values, i, sums / weights)
