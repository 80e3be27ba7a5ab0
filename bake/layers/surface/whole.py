"""All of a frame's particles in solver units, sorted by cell. Only this touches the deep ones."""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.frame import Traced
from ....solver.model.units import Units
from ....solver.numerics.neighbours.points import PointGrid, padded_rows
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, parallel, prange
from ....solver.numerics.simd.vectors import Vec, clamped, dot, vec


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
    _place_in_tank(_plain(position), units.from_world, units.half_tank[None], rows)
    order, grid = PointGrid.of(rows, units.half_tank)
    _turn_in_order(_plain(velocity), units.from_world, order, rows)
    return order, grid, rows


def transformed(matrix: Floats, points: Floats, kind: type) -> Floats:
    """Move points (n, 3 or more) by a 4 × 4 matrix, and return them (n, 3) as floats of a kind."""
    moved: Floats = np.empty((len(points), 3), kind)
    _transform(_plain(points), matrix, moved)
    return moved


def turned(matrix: Floats, vectors: Floats, kind: type) -> Floats:
    """Do what `transformed` does, without the matrix's shift."""
    return transformed(matrix * (1, 1, 1, 0), vectors, kind)


def _plain(rows: Floats) -> Floats:
    """Return rows as they lie in an ordinary array, since any other would be compiled for anew."""
    return np.require(rows, requirements="CAW")


@helper
def _times(matrix: Floats, vector: Vec) -> Vec:
    x, y, z = load(matrix, 0), load(matrix, 1), load(matrix, 2)
    return vec(dot(x, vector), dot(y, vector), dot(z, vector))


@helper
def _moved(matrix: Floats, point: Vec) -> Vec:
    return _times(matrix, point) + vec(matrix[0, 3], matrix[1, 3], matrix[2, 3])


@parallel
def _transform(points: Floats, matrix: Floats, moved: Floats) -> None:
    for i in prange(len(points)):
        store(moved, i, _moved(matrix, load(points, i)))


@parallel
def _place_in_tank(points: Floats, matrix: Floats, half: Floats, rows: Floats) -> None:
    for i in prange(len(points)):
        store(rows, i, clamped(_moved(matrix, load(points, i)), -load(half, 0), load(half, 0)))
        rows[i, 3] = 0


@parallel
def _turn_in_order(vectors: Floats, matrix: Floats, order: Ints, rows: Floats) -> None:
    for i in prange(len(order)):
        store(rows, i, _times(matrix, load(vectors, order[i])))
