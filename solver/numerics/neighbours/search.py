"""The neighbour search: for each particle, all within the kernel's support, itself included."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import SUPPORT
from ...errors import FlotsamError
from ..simd.access import append, indices, lanes_below, load, load_lanes, store_lanes
from ..simd.compiler import CHUNK, chunk, chunks, helper, parallel, prange, routine, signed
from ..simd.vectors import WIDTH, clamped, dot, maximum, minimum, total, vec, zero_lanes
from .cells import Cells, first_at_least
from .kernel import cubic_spline


class Pairs(NamedTuple):
    """Rows of neighbours, each padded to whole vectors with pairs of no weight."""

    row: Ints  # (n, 2) where each particle's pairs start and end
    other: Ints  # (pairs,) the neighbour j, in rising order; i itself in the padding
    slope: Ints  # (pairs,) g as a fraction, with ∇W_ij = g·(x_i − x_j)


class NeighbourSearch:
    """Owns the pair arrays. It enlarges them and searches again rather than drop a neighbour."""

    def __init__(self) -> None:
        self._room = 40 * CHUNK + 2 * WIDTH  # The rows of a chunk share one stretch of the arrays.
        self.release()

    def release(self) -> None:
        """Give the arrays' memory back, until the next search."""
        self._other, self._slope = np.empty(0, np.uint32), np.empty(0, np.int16)

    def find(
        self, position: Floats, cells: Cells, active: Flags | None = None
    ) -> tuple[Pairs, Floats]:
        """Find the pairs of points (n, 4) that are sorted into `cells`, and each density Σ_j W_ij.

        A point that is not `active` gets an empty row. The pairs last until the next call.
        """
        count = len(position)
        columns = np.empty((3, count + WIDTH), np.float32)
        _transpose(position, columns)
        active = np.ones(count, np.bool_) if active is None else active
        row = np.empty((count, 2), np.uint32)
        density = np.empty(count, np.float32)
        growth = self._room // (32 * WIDTH) * WIDTH
        while True:
            size = -(-count // CHUNK) * self._room
            if size >= 2**32:
                raise FlotsamError("The liquid has too many neighbours to count; raise the spacing")
            if len(self._other) < size:
                self._other, self._slope = np.empty(size, np.uint32), np.empty(size, np.int16)
            pairs = Pairs(row, self._other, self._slope)
            if not _search(position, columns, cells, active, self._room, pairs, density):
                return pairs, density
            self._room += growth
            growth *= 2


@helper
def row_of(row: Ints, i: int) -> range:
    """Go through the first pair of each vector in a particle's row."""
    return range(row[i, 0], row[i, 1], WIDTH)


@helper
def pairs_between(row: Ints, first: int, end: int) -> int:
    """Count the pairs of a run of particles. Rows lie end to end within a chunk."""
    count = 0
    while first < end:
        stop = min(first - first % CHUNK + CHUNK, end)
        count += signed(row[stop - 1, 1]) - signed(row[first, 0])
        first = stop
    return count


@parallel
def _transpose(position: Floats, columns: Floats) -> None:
    for i in prange(len(position)):
        for axis in range(3):
            columns[axis, i] = position[i, axis]


@parallel
def _search(
    position: Floats,
    columns: Floats,
    cells: Cells,
    active: Flags,
    room: int,
    pairs: Pairs,
    density: Floats,
) -> int:
    """Fill `pairs` and `density`, and return how many chunks ran out of room."""
    overflows = 0
    for turn in prange(chunks(len(position))):
        scratch = np.empty((5, room), np.float32)
        runs = np.empty((9, 3), np.int64)
        overflows += _search_chunk(
            signed(turn), position, columns, cells, active, pairs, density, scratch, runs
        )
    return overflows


@routine
def _search_chunk(
    turn: int,
    position: Floats,
    columns: Floats,
    cells: Cells,
    active: Flags,
    pairs: Pairs,
    density: Floats,
    scratch: Floats,
    runs: Ints,
) -> int:
    """Search a chunk, in which a cell's particles share candidates. Returns 1 if room ran out."""
    row, other, slope = pairs
    room = scratch.shape[1]
    xs, ys, zs, js, squares = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    first, last = chunk(turn, len(position))
    cell = first_at_least(cells.start, first + 1) - 1
    for run in range(9):
        runs[run, 0] = (run % 3 - 1) * cells.row + (run // 3 - 1) * cells.sheet
        runs[run, 1] = runs[run, 2] = first_at_least(cells.key, cells.key[cell] + runs[run, 0] - 1)
    base = end = first // CHUNK * room
    listed = -1
    candidates = 0
    for i in range(first, last):
        row[i, 0] = end
        cell += i == cells.start[cell + 1]
        if active[i]:
            if listed != cell:
                listed = cell
                candidates = _list_candidates(position, columns, cells, cell, runs, scratch)
            if end - base + candidates + 2 * WIDTH > room:
                return 1
            x_i = load(position, i)
            for k in range(0, candidates, WIDTH):
                x_ij = x_i - vec(load_lanes(xs, k), load_lanes(ys, k), load_lanes(zs, k))
                r2 = dot(x_ij, x_ij)
                j = load_lanes(js, k)
                near = lanes_below(r2, SUPPORT**2)
                append(squares, end - base, near, r2)
                end = append(other, end, near, j)
            store_lanes(squares, end - base, zero_lanes() + SUPPORT**2)
            store_lanes(other, end, indices(i, 0))
            end += -end % WIDTH
        row[i, 1] = end
    for i in range(first, last):
        weights = zero_lanes()
        for k in row_of(row, i):
            weight, g = cubic_spline(load_lanes(squares, k - base))
            weights += weight
            store_lanes(slope, k, g)
        density[i] = total(weights)
    return 0


@helper
def _list_candidates(
    position: Floats, columns: Floats, cells: Cells, cell: int, runs: Ints, listed: Floats
) -> int:
    """List x, y, z and j of the points in reach of the box round a cell's own, and count them.

    They lie in nine runs of three cells. Each run holds its key offset and its two ends, which only
    move forward as the keys rise.
    """
    least = most = load(position, cells.start[cell])
    for i in range(cells.start[cell], cells.start[cell + 1]):
        least, most = minimum(least, load(position, i)), maximum(most, load(position, i))
    count = 0
    xs, ys, zs = columns[0], columns[1], columns[2]
    to_x, to_y, to_z, to_j = listed[0], listed[1], listed[2], listed[3]
    for run in range(9):
        middle = cells.key[cell] + runs[run, 0]
        low, high = runs[run, 1], runs[run, 2]
        while cells.key[low] < middle - 1:
            low += 1
        while cells.key[high] <= middle + 1:
            high += 1
        runs[run, 1], runs[run, 2] = low, high
        start, stop = cells.start[low], cells.start[high]
        if count + stop - start + WIDTH > listed.shape[1]:
            return listed.shape[1]  # More than there is room for, so the search starts over.
        for j in range(start, stop, WIDTH):
            x_j = vec(load_lanes(xs, j), load_lanes(ys, j), load_lanes(zs, j))
            gap = x_j - clamped(x_j, least, most)
            near = lanes_below(dot(gap, gap), SUPPORT**2) & (1 << min(stop - j, WIDTH)) - 1
            append(to_x, count, near, x_j.x)
            append(to_y, count, near, x_j.y)
            append(to_z, count, near, x_j.z)
            count = append(to_j, count, near, indices(j, 1))
    store_lanes(to_x, count, zero_lanes() + np.inf)
    return count
