"""Sharing particles out among threads, for passes that also write to a particle's neighbours.

A tile is two by two rows of cells. Tiles take four colours, so that no two of one colour share a
neighbour. A pass goes colour by colour, and its result does not depend on the number of threads.
"""

import numba
import numpy as np

from .arrays import Ints
from .cells import Cells, first_at_least
from .compiler import helper, serial, signed

COLOURS = 4
_SAMPLED = 16  # A tile's work is judged from one in this many of its particles.


def tiles_of(cells: Cells, row: Ints) -> tuple[Ints, Ints]:
    """Runs of particles (r, 2); and for each colour, where each thread's runs start (4, t + 1).

    Threads get about as many pairs each. `row` (n, 2) has where each particle's start and end.
    """
    return _list_tiles(cells, row, numba.get_num_threads())


@helper
def _run_from(cells: Cells, key: int) -> tuple[int, int]:
    """The particles in two rows of cells."""
    first, end = first_at_least(cells.key, key), first_at_least(cells.key, key + 2 * cells.row)
    return cells.start[first], cells.start[end]


@serial
def _list_tiles(cells: Cells, row: Ints, threads: int) -> tuple[Ints, Ints]:
    found, count, cell = np.empty((len(cells.key), 6), np.int64), 0, 0
    while cell < len(cells.key) - 1:
        z, y = divmod(cells.key[cell] // cells.row, cells.sheet // cells.row)
        corner = (z - z % 2) * cells.sheet + (y - y % 2) * cells.row
        found[count, 0], found[count, 1] = _run_from(cells, corner)
        found[count, 2], found[count, 3] = _run_from(cells, corner + cells.sheet)
        found[count, 4] = (y >> 1 & 1) + (z & 2)
        if z % 2 == 0 or found[count, 0] == found[count, 1]:  # Or it was met a sheet below.
            found[count, 5] = _work(row, found, count)
            count += 1
        cell = first_at_least(cells.key, corner + z % 2 * cells.sheet + 2 * cells.row)
    runs, starts = np.empty((2 * count, 2), np.int64), np.empty((COLOURS, threads + 1), np.int64)
    end = 0
    for colour in range(COLOURS):
        whole = shared = thread = 0
        for tile in range(count):
            whole += (found[tile, 4] == colour) * found[tile, 5]
        for tile in range(count):
            if found[tile, 4] == colour:
                while thread * whole <= (shared + found[tile, 5] // 2) * threads:
                    starts[colour, thread] = end
                    thread += 1
                for half in range(2):
                    runs[end, 0], runs[end, 1] = found[tile, 2 * half], found[tile, 2 * half + 1]
                    end += 1
                shared += found[tile, 5]
        for idle in range(thread, threads + 1):
            starts[colour, idle] = end
    return runs, starts


@helper
def _work(row: Ints, found: Ints, tile: int) -> int:
    work = 1
    for half in range(2):
        for i in range(found[tile, 2 * half], found[tile, 2 * half + 1], _SAMPLED):
            work += 1 + signed(row[i, 1]) - signed(row[i, 0])
    return work
