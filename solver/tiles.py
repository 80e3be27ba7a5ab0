"""Sharing particles out among threads, for passes that also write to a particle's neighbours.

A tile is two by two rows of cells, and shares neighbours only with the tiles that touch it. Even
layers of tiles go before odd ones, and within a layer each odd tile waits for the even ones beside
it. All orders that keep those two rules give one result, on any number of threads.

So a thread takes a stretch of tiles, and does each odd one while its neighbours are in the cache.
One at a seam between two threads is left to a round of its own.
"""

import numba
import numpy as np

from .arrays import Ints
from .cells import Cells, first_at_least
from .compiler import helper, routine, serial, signed

ROUNDS = 4  # The stretches and the seams of the even layers, and those of the odd layers.
_SAMPLED = 16  # A tile's work is judged from one in this many of its particles.
# A tile is listed as its runs of particles in the lower and the upper sheet, and then these.
_CORNER, _WORK, _THREAD = 4, 5, 6


def tiles_of(cells: Cells, row: Ints) -> tuple[Ints, Ints]:
    """Runs of particles (r, 2); and for each round, where each thread's runs start (4, t + 1).

    Threads get about as many pairs each. `row` (n, 2) has where each particle's start and end.
    """
    return _schedule(cells, row, numba.get_num_threads())


@serial
def _schedule(cells: Cells, row: Ints, threads: int) -> tuple[Ints, Ints]:
    most = len(cells.key)
    tiles, seams = np.empty((most, 7), np.int64), np.empty(threads, np.int64)
    runs, starts = np.empty((2 * most, 2), np.int64), np.empty((ROUNDS, threads + 1), np.int64)
    end = 0
    for parity in range(2):
        count = _list_tiles(cells, row, parity, tiles)
        _share_out(tiles, count, threads)
        tile = waiting = 0
        for thread in range(threads + 1):
            starts[2 * parity, thread] = end
            while tile < count and tiles[tile, _THREAD] == thread:
                left, right = _beside(cells, tiles, count, tile)
                if tiles[tile, _CORNER] % cells.sheet // cells.row % 4 == 0:
                    end = _add(tiles, tile, runs, end)
                elif tiles[left, _THREAD] != tiles[right, _THREAD]:
                    seams[waiting] = tile
                    waiting += 1
                else:
                    if right != tile:
                        end = _add(tiles, right, runs, end)
                    end, tile = _add(tiles, tile, runs, end), right
                tile += 1
        for thread in range(threads + 1):
            starts[2 * parity + 1, thread] = end
            if thread < waiting:
                end = _add(tiles, seams[thread], runs, end)
    return runs[:end], starts


@routine
def _list_tiles(cells: Cells, row: Ints, parity: int, tiles: Ints) -> int:
    """List those of the even or the odd layers that hold particles, in order, and count them."""
    count, sheet, key = 0, cells.sheet, cells.key[0]
    while key < cells.key[-1]:
        layer = key - key % (2 * sheet)
        across = _next_row(cells, layer, 0) if layer // (2 * sheet) % 2 == parity else sheet
        while across < sheet:
            across -= across % (2 * cells.row)
            tiles[count, _CORNER], tiles[count, _WORK] = layer + across, 1
            for half in range(2):
                corner = layer + across + half * sheet
                first = cells.start[first_at_least(cells.key, corner)]
                last = cells.start[first_at_least(cells.key, corner + 2 * cells.row)]
                tiles[count, 2 * half], tiles[count, 2 * half + 1] = first, last
                for i in range(first, last, _SAMPLED):
                    tiles[count, _WORK] += 1 + signed(row[i, 1]) - signed(row[i, 0])
            count, across = count + 1, _next_row(cells, layer, across + 2 * cells.row)
        key = _key_from(cells, layer + 2 * sheet)
    return count


@helper
def _key_from(cells: Cells, key: int) -> int:
    return cells.key[first_at_least(cells.key, key)]


@helper
def _next_row(cells: Cells, layer: int, across: int) -> int:
    """How far across a layer's two sheets the next cell lies; a sheet or more if there is none."""
    start = layer + across
    return min(_key_from(cells, start), _key_from(cells, start + cells.sheet) - cells.sheet) - layer


@helper
def _share_out(tiles: Ints, count: int, threads: int) -> None:
    whole = shared = 0
    for tile in range(count):
        whole += tiles[tile, _WORK]
    for tile in range(count):
        tiles[tile, _THREAD] = (shared + tiles[tile, _WORK] // 2) * threads // whole
        shared += tiles[tile, _WORK]


@helper
def _beside(cells: Cells, tiles: Ints, count: int, tile: int) -> tuple[int, int]:
    """The tiles that touch this one on each side, or itself where none does."""
    left, right, corner = max(tile - 1, 0), min(tile + 1, count - 1), tiles[tile, _CORNER]
    return (
        left if tiles[left, _CORNER] == corner - 2 * cells.row else tile,
        right if tiles[right, _CORNER] == corner + 2 * cells.row else tile,
    )


@helper
def _add(tiles: Ints, tile: int, runs: Ints, end: int) -> int:
    for half in range(2):
        runs[end + half, 0], runs[end + half, 1] = tiles[tile, 2 * half], tiles[tile, 2 * half + 1]
    return end + 2
