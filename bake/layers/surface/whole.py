"""All of a frame's particles in solver units, sorted by cell. Only this touches the deep ones."""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.frame import Traced
from ....solver.model.units import Units
from ....solver.numerics.neighbours.points import PointGrid, padded_rows
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import clamped
from .transforms import moved_by, plain, times


class WholeLiquid(NamedTuple):
    order: Ints  # (n,) sorts the frame's own arrays
    grid: PointGrid
    velocity: Floats  # (n, 4) from `padded_rows`
    numbers: Ints | None  # (n,) which liquid each particle is, if they get separate surfaces
    traced: Traced  # in the frame's own order

    def is_of(self, number: int) -> Flags:
        """Tell which particles (n,) belong to the surface of the liquid that has this number."""
        return np.ones(len(self.order), bool) if self.numbers is None else self.numbers == number


def sorted_particles(
    position: Floats, velocity: Floats, units: Units
) -> tuple[Ints, PointGrid, Floats]:
    """Take particles from the world into the tank. Returns their order, grid and velocity."""
    rows = padded_rows(len(position))
    _place_in_tank(plain(position), units.from_world, units.half_tank[None], rows)
    order, grid = PointGrid.of(rows, units.half_tank)
    _turn_in_order(plain(velocity), units.from_world, order, rows)
    return order, grid, rows


@parallel
def _place_in_tank(points: Floats, matrix: Floats, half: Floats, rows: Floats) -> None:
    for i in prange(len(points)):
        store(rows, i, clamped(moved_by(matrix, load(points, i)), -load(half, 0), load(half, 0)))
        rows[i, 3] = 0


@parallel
def _turn_in_order(vectors: Floats, matrix: Floats, order: Ints, rows: Floats) -> None:
    for i in prange(len(order)):
        store(rows, i, times(matrix, load(vectors, order[i])))
