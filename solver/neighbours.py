"""The neighbour search: for each particle, all within the kernel's support, itself included."""

from typing import NamedTuple

import numpy as np

from .access import append, lanes_below, load, load_lanes, store_lanes
from .arrays import Flags, Floats, Ints
from .cells import Cells, first_at_least
from .compiler import CHUNK, chunk, chunks, helper, parallel, prange, serial
from .smoothing import SUPPORT, spline
from .vectors import WIDTH, dot, no_lanes, total, vec


class Pairs(NamedTuple):
    """Rows of neighbours, each padded to whole vectors with pairs of no weight."""

    row: Ints  # (n, 2) where each particle's pairs start and end
    other: Ints  # (pairs,) the neighbour j
    slope: Floats  # (pairs,) g, with ∇W_ij = g·(x_i − x_j)


class NeighbourSearch:
    """Owns the pair arrays. It enlarges them and searches again rather than drop a neighbour."""

    def __init__(self) -> None:
        self._room = 40 * CHUNK  # The rows of a chunk share one stretch of the arrays.
        self._other = np.empty(0, np.uint32)
        self._slope = np.empty(0, np.float32)

    def find(
        self, position: Floats, cells: Cells, active: Flags | None = None
    ) -> tuple[Pairs, Floats]:
        """The pairs of points (n, 4) sorted into `cells`, and each point's density Σ_j W_ij.

        A point that is not `active` gets an empty row. The pairs last until the next call.
        """
        count = len(position)
        columns = np.empty((3, count + WIDTH), np.float32)
        _transpose(position, columns)
        active = np.ones(count, np.bool_) if active is None else active
        row, density = np.empty((count, 2), np.int64), np.empty(count, np.float32)
        while True:
            size = -(-count // CHUNK) * self._room
            if len(self._other) < size:
                self._other, self._slope = np.empty(size, np.uint32), np.empty(size, np.float32)
            pairs = Pairs(row, self._other, self._slope)
            if not _search(position, columns, cells, active, self._room, pairs, density):
                return pairs, density
            self._room += self._room // (8 * WIDTH) * WIDTH


@helper
def row_of(row: Ints, i: int) -> range:
    """The first pair of each vector in a particle's row."""
    return range(row[i, 0], row[i, 1], WIDTH)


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
    """Returns how many chunks ran out of room."""
    overflows = 0
    for turn in prange(chunks(len(position))):
        overflows += _search_chunk(turn, position, columns, cells, active, room, pairs, density)
    return overflows


@serial
def _search_chunk(
    turn: int,
    position: Floats,
    columns: Floats,
    cells: Cells,
    active: Flags,
    room: int,
    pairs: Pairs,
    density: Floats,
) -> int:
    """Particles of one cell share their candidates: nine runs of three cells each."""
    row, other, slope = pairs
    xs, ys, zs = columns[0], columns[1], columns[2]
    first, last = chunk(turn, len(position))
    cell = first_at_least(cells.start, first + 1) - 1
    runs = np.empty((9, 3), np.int64)
    for run in range(9):
        offset = (run % 3 - 1) * cells.row + (run // 3 - 1) * cells.sheet
        runs[run, 0] = offset
        runs[run, 1] = runs[run, 2] = first_at_least(cells.key, cells.key[cell] + offset - 1)
    candidates = np.empty((64, 2), np.int64)
    end, listed, vectors = first // CHUNK * room, -1, 0
    for i in range(first, last):
        row[i, 0] = end
        cell += i == cells.start[cell + 1]
        if active[i]:
            while listed != cell:
                vectors = _list_candidates(cells, cell, runs, candidates)
                if vectors <= len(candidates):
                    listed = cell
                else:
                    candidates = np.empty((vectors, 2), np.int64)
            if end + (vectors + 1) * WIDTH > (first // CHUNK + 1) * room:
                return 1
            x_i = load(position, i)
            for each in range(vectors):
                j = candidates[each, 0]
                x_ij = x_i - vec(load_lanes(xs, j), load_lanes(ys, j), load_lanes(zs, j))
                r2 = dot(x_ij, x_ij)
                near = lanes_below(r2, SUPPORT**2) & candidates[each, 1]
                end = append(other, slope, end, near, j, r2)
            store_lanes(slope, end, no_lanes() + SUPPORT**2)
            for lane in range(WIDTH):
                other[np.uint64(end + lane)] = i
            end += -end % WIDTH
        row[i, 1] = end
    for i in range(first, last):
        weights = no_lanes()
        for k in row_of(row, i):
            weight, g = spline(load_lanes(slope, k))
            weights += weight
            store_lanes(slope, k, g)
        density[i] = total(weights)
    return 0


@helper
def _list_candidates(cells: Cells, cell: int, runs: Ints, candidates: Ints) -> int:
    """List a cell's candidates as (first index, bits of the lanes in use); count the vectors.

    Each run holds its key offset and its two ends, which only move forward as the keys rise.
    """
    vectors = 0
    for run in range(9):
        middle, low, high = cells.key[cell] + runs[run, 0], runs[run, 1], runs[run, 2]
        while cells.key[low] < middle - 1:
            low += 1
        while cells.key[high] <= middle + 1:
            high += 1
        runs[run, 1], runs[run, 2] = low, high
        stop = cells.start[high]
        for j in range(cells.start[low], stop, WIDTH):
            if vectors < len(candidates):
                candidates[vectors, 0] = j
                candidates[vectors, 1] = (1 << min(stop - j, WIDTH)) - 1
            vectors += 1
    return vectors
