"""Sharing particles out among threads, for passes that also write to a particle's neighbours.

A tile is two by two rows of cells, and shares neighbours only with the tiles that touch it. Even
layers of tiles go before odd ones, and within a layer each odd tile waits for the even ones beside
it. All orders that keep those two rules give one result, on any number of threads.

So a thread takes a stretch of tiles, and does each odd one while its neighbours are in the cache.
One at a seam between two threads is left to a round of its own.
"""

import numba
import numpy as np

from ...definitions.arrays import Ints
from ..simd.compiler import helper, routine, serial
from .cells import Cells, first_at_least
from .search import pairs_between

ROUNDS = 4  # The stretches and the seams of the even layers, and those of the odd layers.
# A tile is listed as its runs of particles in the lower and the upper sheet, and then these.
_CORNER, _WORK, _THREAD = 4, 5, 6


def tiles_of(cells: Cells, row: Ints) -> tuple[Ints, Ints]:
    """Return runs of particles (r, 2), and where each thread's start in each round (4, t + 1).

    Threads get about as many pairs each. `row` (n, 2) has where each particle's start and end.
    """
    return _schedule(cells, row, numba.get_num_threads())


@helper
def span(runs: Ints, run: int) -> range:
    """Go through a run. Its bounds pass through uint32, so no index is tested for its sign."""
    return range(np.int64(np.uint32(runs[run, 0])), np.int64(np.uint32(runs[run, 1])))


@serial
def _schedule(cells: Cells, row: Ints, threads: int) -> tuple[Ints, Ints]:
    most = len(cells.key)
    tiles = np.empty((most, 7), np.int64)
    seams = np.empty(threads, np.int64)
    runs = np.empty((2 * most, 2), np.int64)
    starts = np.empty((ROUNDS, threads + 1), np.int64)
    end = 0
    for parity in range(2):
        count = _list_tiles(cells, row, parity, tiles)
        _assign_threads(tiles, count, threads)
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
                    end = _add(tiles, tile, runs, end)
                    tile = right
                tile += 1
        for thread in range(threads + 1):
            starts[2 * parity + 1, thread] = end
            if thread < waiting:
                end = _add(tiles, seams[thread], runs, end)
    return runs[:end], starts


@routine
def _list_tiles(cells: Cells, row: Ints, parity: int, tiles: Ints) -> int:
    """List the occupied tiles of the even or the odd layers, in order, and count them."""
    key, sheet = cells.key, cells.sheet
    count = upper = 0
    while upper < len(key) - 1:  # `lower` and `upper` are the next cells in a layer's two sheets.
        lower = upper
        layer = key[upper] - key[upper] % (2 * sheet)
        is_wanted = layer // (2 * sheet) % 2 == parity
        upper = first_at_least(key, layer + (sheet if is_wanted else 2 * sheet))
        while is_wanted and min(key[lower], key[upper] - sheet) < layer + sheet:
            across = min(key[lower], key[upper] - sheet) - layer
            corner = layer + across - across % (2 * cells.row)
            tiles[count, _CORNER] = corner
            tiles[count, _WORK] = 1
            lower = _list_run(cells, row, lower, corner, tiles, count, 0)
            upper = _list_run(cells, row, upper, corner + sheet, tiles, count, 2)
            count += 1
    return count


@helper
def _list_run(
    cells: Cells, row: Ints, cell: int, corner: int, tiles: Ints, tile: int, column: int
) -> int:
    """Enter the particles in two rows of cells, from `cell` on. Returns the cell after them."""
    after = first_at_least(cells.key, corner + 2 * cells.row)
    first, end = cells.start[cell], cells.start[after]
    tiles[tile, column], tiles[tile, column + 1] = first, end
    tiles[tile, _WORK] += end - first + pairs_between(row, first, end)
    return after


@helper
def _assign_threads(tiles: Ints, count: int, threads: int) -> None:
    whole = shared = 0
    for tile in range(count):
        whole += tiles[tile, _WORK]
    for tile in range(count):
        tiles[tile, _THREAD] = (shared + tiles[tile, _WORK] // 2) * threads // whole
        shared += tiles[tile, _WORK]


@helper
def _beside(cells: Cells, tiles: Ints, count: int, tile: int) -> tuple[int, int]:
    """Return the tiles that touch this one on each side, or itself where none does."""
    left, right = max(tile - 1, 0), min(tile + 1, count - 1)
    corner = tiles[tile, _CORNER]
    return (
        left if tiles[left, _CORNER] == corner - 2 * cells.row else tile,
        right if tiles[right, _CORNER] == corner + 2 * cells.row else tile,
    )


@helper
def _add(tiles: Ints, tile: int, runs: Ints, end: int) -> int:
    for half in range(2):
        runs[end + half, 0], runs[end + half, 1] = tiles[tile, 2 * half], tiles[tile, 2 * half + 1]
    return end + 2
