"""Sums over the grid's points near each of many places, eight points at once.

Places that follow each other are mostly close together. So they are taken in groups, and the
points in reach of a group's box are listed once for all of it.
"""

import math

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.neighbours.kernel import cubic_spline
from ....solver.numerics.neighbours.points import PointGrid, run_from
from ....solver.numerics.simd.access import (
    append,
    indices,
    lanes_below,
    load,
    load_lanes,
    load_rows,
    store_lanes,
)
from ....solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange, routine
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    clamped,
    dot,
    lane_of,
    maximum,
    minimum,
    single,
    total,
    vec,
    zero_lanes,
)

_MOST_CELLS = 7**3  # In reach of a group, if the reach is two cells at most.
_FAR = 1e9  # Spacings: where the points lie that fill up a list's last vector.


@helper
def room_in(grid: PointGrid) -> int:
    """Return how long the lists of `list_nearby` must be."""
    return min(len(grid.position), _MOST_CELLS * grid.fullest) + WIDTH


@helper
def group_from(places: Floats, first: int, end: int) -> tuple[int, Vec, Vec]:
    """Return the end of the places from `first` on that fit a cell's size, and their box."""
    low = high = single(load(places, first))
    for i in range(first + 1, end):
        at = single(load(places, i))
        size = maximum(high, at) - minimum(low, at)
        if maximum(maximum(size.x, size.y), size.z) > SUPPORT:
            return i, low, high
        low, high = minimum(low, at), maximum(high, at)
    return end, low, high


@routine
def list_nearby(
    grid: PointGrid, low: Vec, high: Vec, reach: float, listed: Floats, others: Ints
) -> int:
    """List the points within `reach` of a box, and count them.

    Their x, y and z go to the first three rows of `listed`, and their numbers to `others`.
    """
    if not math.isfinite(dot(low, high)):
        return 0
    first = (low - load(grid.corner, 0) - reach) / SUPPORT
    last = (high - load(grid.corner, 0) + reach) / SUPPORT
    cells = math.floor(last.x) - math.floor(first.x) + 1
    xs, ys, zs = listed[0], listed[1], listed[2]
    count = 0
    for z in range(math.floor(first.z), math.floor(last.z) + 1):
        for y in range(math.floor(first.y), math.floor(last.y) + 1):
            run = run_from(grid, math.floor(first.x) + y * grid.row + z * grid.sheet, cells)
            for j in range(run.start, run.stop, WIDTH):
                x_j = load_rows(grid.position, j)
                gap = x_j - clamped(x_j, low, high)
                near = lanes_below(dot(gap, gap), reach * reach)
                near &= (1 << min(run.stop - j, WIDTH)) - 1
                append(xs, count, near, x_j.x)
                append(ys, count, near, x_j.y)
                append(zs, count, near, x_j.z)
                count = append(others, count, near, indices(j, 1))
    for axis in range(3):
        store_lanes(listed[axis], count, zero_lanes() + _FAR)
    store_lanes(others, count, indices(0, 0))
    return count


@helper
def listed_at(listed: Floats, row: int, k: int) -> Vec:
    """Read eight entries from the k-th on, of three rows of `listed`."""
    x, y, z = listed[row], listed[row + 1], listed[row + 2]
    return vec(load_lanes(x, k), load_lanes(y, k), load_lanes(z, k))


@helper
def list_weights(weights: Floats, others: Ints, count: int, listed: Floats) -> None:
    """Put the listed points' `weights` into the fourth row of `listed`."""
    for k in range(count):
        listed[3, k] = weights[others[k]]
    store_lanes(listed[3], count, zero_lanes())


@helper
def listed_density(listed: Floats, count: int, at: Vec) -> float:
    """Return Σ_j w_j W(x − x_j) over the listed points, whose weights are listed too."""
    sums = zero_lanes()
    for k in range(0, count, WIDTH):
        away = at - listed_at(listed, 0, k)
        sums += cubic_spline(dot(away, away))[0] * load_lanes(listed[3], k)
    return total(sums)


@parallel
def densities_at(grid: PointGrid, weights: Floats, places: Floats) -> Floats:
    """Return Σ_j w_j W(x − x_j) at places (p, 4), for the points' `weights` (n,) of float32."""
    densities = np.empty(len(places), np.float32)
    for turn in prange(chunks(len(places))):
        listed = np.empty((4, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = chunk(turn, len(places))
        while first < end:
            stop, low, high = group_from(places, first, end)
            count = list_nearby(grid, low, high, SUPPORT, listed, others)
            list_weights(weights, others, count, listed)
            for i in range(first, stop):
                densities[i] = listed_density(listed, count, load(places, i))
            first = stop
    return densities


def table_of(columns: list[Floats]) -> Floats:
    """Lay up to eight columns (n,) side by side, as `interpolated` takes them."""
    table = np.zeros((len(columns[0]), WIDTH), np.float32)
    for lane, column in enumerate(columns):
        table[:, lane] = column
    return table


def interpolated(
    grid: PointGrid, table: Floats, places: Floats, rows: Ints | None = None, is_sharp: bool = False
) -> Floats:
    """Take a table (r, 8) to places (p, 3). `rows` (n,) is each point's row, if not its own."""
    rows = np.arange(len(table), dtype=np.uint32) if rows is None else rows
    values = np.empty((len(places), WIDTH), np.float32)
    _interpolate(grid, table, rows, places, is_sharp, values)
    return values


@parallel
def _interpolate(
    grid: PointGrid, table: Floats, rows: Ints, places: Floats, is_sharp: bool, values: Floats
) -> None:
    """Write the mean of the rows near each place, with weights (4 − r²)³ or their cubes."""
    for turn in prange(chunks(len(places))):
        listed = np.empty((3, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        carried = np.empty((room_in(grid), WIDTH), np.float32)
        first, end = chunk(turn, len(places))
        while first < end:
            stop, low, high = group_from(places, first, end)
            count = list_nearby(grid, low, high, SUPPORT, listed, others)
            for k in range(count + -count % WIDTH):
                store_lanes(carried, k, load_lanes(table, rows[others[k]]))
            for i in range(first, stop):
                at = single(load(places, i))
                store_lanes(values, i, _listed_mean(listed, carried, count, at, is_sharp))
            first = stop


@helper
def _listed_mean(listed: Floats, carried: Floats, count: int, at: Vec, is_sharp: bool) -> Vec:
    weights = even = odd = zero_lanes()
    for k in range(0, count, WIDTH):
        away = at - listed_at(listed, 0, k)
        left = maximum(SUPPORT**2 - dot(away, away), 0.0)
        weight = left * left * left
        weight = weight * weight * weight if is_sharp else weight
        weights += weight
        first = second = zero_lanes()  # Short chains of sums run side by side.
        for lane in range(0, WIDTH, 2):
            first += load_lanes(carried, k + lane) * lane_of(weight, lane)
            second += load_lanes(carried, k + lane + 1) * lane_of(weight, lane + 1)
        even += first
        odd += second
    return (even + odd) / (total(weights) + 1e-12)
