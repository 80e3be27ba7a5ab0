"""A frame's liquid, ready to be read at any point."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints, rows_of
from ...solver.definitions.parameters import SUPPORT
from ...solver.frame import Traced
from ...solver.geometry.mesh import transform
from ...solver.model.units import Units
from ...solver.numerics.neighbours.cells import Cells, sort_by_cell
from ...solver.numerics.neighbours.search import NeighbourSearch, Pairs, row_of
from ...solver.numerics.simd.access import gather, load, load_lanes, store_lanes
from ...solver.numerics.simd.compiler import helper, parallel, prange, routine, serial
from ...solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    cross,
    dot,
    length,
    single,
    total,
    zero_lanes,
    zero_vecs,
)

MARGIN = 3 * SUPPORT  # Round the tank: room for mirror images, and the cells next to theirs.


class PointGrid(NamedTuple):
    """Points sorted by cell."""

    position: Floats  # (n, 4)
    key: Ints
    start: Ints
    row: int
    sheet: int
    corner: Floats  # (1, 3) of the cells
    runs: Ints  # (2^k, 3) a hash table: a cell's key, and the points in it and the two beside it


def grid_of(position: Floats, units: Units) -> tuple[Ints, PointGrid]:
    """The order that sorts points (n, 4), and their grid."""
    reach = units.half_tank + MARGIN
    order, cells = sort_by_cell(position, -reach, reach)
    runs = np.zeros((1 << (3 * len(cells.key)).bit_length() + 1, 3), np.int64)
    _hash_runs(cells.key, cells.start, runs)
    return order, PointGrid(position.take(order, axis=0), *cells, -reach[None] - SUPPORT, runs)


class FrameLiquid:
    """All its arrays are in the grid's order."""

    def __init__(
        self,
        ids: Ints,
        position: Floats,
        velocity: Floats,
        units: Units,
        traced: Traced | None = None,
    ) -> None:
        half = units.half_tank
        inside = rows_of(transform(units.from_world, position).clip(-half, half))
        self.units, (self._order, self.grid) = units, grid_of(inside, units)
        self.id, self.position = ids[self._order], self.grid.position
        self.velocity = rows_of(velocity @ units.from_world[:3, :3].T).take(self._order, axis=0)
        self.traced = {name: each[self._order] for name, each in (traced or {}).items()}
        pairs, self.density = self.search()
        self.vorticity = np.empty_like(self.density)
        _find_vorticity(self.position, self.velocity, pairs, self.vorticity)

    def search(self) -> tuple[Pairs, Floats]:
        """The pairs and the densities. Pairs are not kept, since the surface needs their room."""
        return NeighbourSearch().find(self.position, Cells(*self.grid[1:5]))

    def unsorted(self, values: Floats) -> Floats:
        result = np.empty_like(values)
        result[self._order] = values
        return result

    def in_world(self, position: Floats, velocity: Floats) -> tuple[Floats, Floats]:
        to_world = self.units.to_world
        world = transform(to_world, position[:, :3]), velocity[:, :3] @ to_world[:3, :3].T
        return world[0].astype(np.float32), world[1].astype(np.float32)


@helper
def key_at(grid: PointGrid, point: Vec) -> int:
    at = (point - load(grid.corner, 0)) / SUPPORT
    return int(at.x) + grid.row * int(at.y) + grid.sheet * int(at.z)


@helper
def _slot_of(runs: Ints, key: int) -> int:
    """The key's own, or else an empty one, whose run is empty too."""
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
    """The points in one of the nine runs of three cells round a cell."""
    slot = _slot_of(grid.runs, key + (run % 3 - 1) * grid.row + (run // 3 - 1) * grid.sheet)
    return range(grid.runs[slot, 1], grid.runs[slot, 2])


@helper
def wide_run(grid: PointGrid, key: int, run: int) -> range:
    """The points in one of the 25 runs of five cells round a cell."""
    middle, runs = key + (run % 5 - 2) * grid.row + (run // 5 - 2) * grid.sheet, grid.runs
    low, high = _slot_of(runs, middle - 1), _slot_of(runs, middle + 1)
    return range(runs[low if runs[low, 2] else high, 1], max(runs[low, 2], runs[high, 2]))


@helper
def ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def ramps(values: Floats, zero: float, one: float) -> Floats:
    return ((values - zero) / (one - zero)).clip(0, 1)


@helper
def weight_at(distance: float) -> float:
    """The solver's cubic spline W, for one distance."""
    outer, inner = max(2 - distance, 0.0), max(1 - distance, 0.0)
    return (outer * outer * outer - 4 * inner * inner * inner) * (0.25 / np.pi)


@parallel
def _find_vorticity(position: Floats, velocity: Floats, pairs: Pairs, vorticity: Floats) -> None:
    """|ω_i| = |Σ_j v_ij × ∇W_ij|, in 1/s."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, v_i, curl = load(position, i), load(velocity, i), zero_vecs()
        for k in row_of(row, i):
            x_ij, v_ij = x_i - gather(position, other, k)[0], v_i - gather(velocity, other, k)[0]
            curl += cross(v_ij, x_ij) * load_lanes(slope, k)
        vorticity[i] = length(total(curl))


def interpolated(
    grid: PointGrid, columns: list[Floats], points: Floats, is_sharp: bool = False
) -> Floats:
    """Up to eight values that the grid's points have, as (columns, points)."""
    carried = np.zeros((len(grid.position), WIDTH), np.float32)
    for lane, column in enumerate(columns):
        carried[:, lane] = column
    values = np.empty((len(points), WIDTH), np.float32)
    _interpolate(grid, carried, points, is_sharp, values)
    return values.T[: len(columns)]


@routine
def nearest_point(grid: PointGrid, at: Vec) -> int:
    """Within two spacings; or −1."""
    key, rounded, least, nearest = key_at(grid, at), single(at), np.float32(4), -1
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
    """The mean of rows (n, 8), with weights (4 − r²)³, or their cubes."""
    for i in prange(len(points)):
        at, weights, sums = load(points, i), 1e-12, zero_lanes()
        key, rounded = key_at(grid, at), single(at)
        for run in range(9):
            for j in run_beside(grid, key, run):
                away = rounded - load(grid.position, j)
                left = max(np.float32(4) - dot(away, away), np.float32(0))
                weight = left * left * left
                weight = weight * weight * weight if is_sharp else weight
                weights += float(weight)
                sums += load_lanes(carried, j) * weight
        store_lanes(values, i, sums / weights)
