"""A frame's liquid, ready to be read at any point."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints, rows_of
from ...solver.definitions.parameters import SUPPORT
from ...solver.geometry.mesh import transform
from ...solver.model.units import Units
from ...solver.neighbours.cells import Cells, first_at_least, sort_by_cell
from ...solver.neighbours.search import NeighbourSearch, Pairs, row_of
from ...solver.simd.access import gather, load, load_lanes
from ...solver.simd.compiler import helper, parallel, prange
from ...solver.simd.vectors import Vec, cross, length, total, zero_vecs

MARGIN = 3 * SUPPORT  # Round the tank: room for mirror images, and the cells next to theirs.


class PointGrid(NamedTuple):
    """Points sorted by cell."""

    position: Floats  # (n, 4)
    key: Ints
    start: Ints
    row: int
    sheet: int
    corner: Floats  # (1, 3) of the cells


def grid_of(position: Floats, units: Units) -> tuple[Ints, PointGrid]:
    """The order that sorts points (n, 4), and their grid."""
    reach = units.half_tank + MARGIN
    order, cells = sort_by_cell(position, -reach, reach)
    return order, PointGrid(position.take(order, axis=0), *cells, -reach[None] - SUPPORT)


class FrameLiquid:
    """All its arrays are in the grid's order."""

    def __init__(self, position: Floats, velocity: Floats, units: Units) -> None:
        half = units.half_tank
        inside = rows_of(transform(units.from_world, position).clip(-half, half))
        self.units, (self._order, self.grid) = units, grid_of(inside, units)
        self.position = self.grid.position
        self.velocity = rows_of(velocity @ units.from_world[:3, :3].T).take(self._order, axis=0)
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
def run_beside(grid: PointGrid, key: int, run: int) -> range:
    """The points in one of the nine runs of three cells round a cell."""
    middle = key + (run % 3 - 1) * grid.row + (run // 3 - 1) * grid.sheet
    low = high = first_at_least(grid.key, middle - 1)
    while grid.key[high] <= middle + 1:
        high += 1
    return range(grid.start[low], grid.start[high])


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
