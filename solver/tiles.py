"""Sharing particles out among threads, for passes that also write to a particle's neighbours.

A tile is two by two rows of cells. Tiles take four colours, so that no two of one colour share a
neighbour. A pass goes colour by colour, and its result does not depend on the number of threads.
"""

import numba
import numpy as np

from .arrays import Ints
from .cells import Cells, first_at_least
from .compiler import helper, serial

COLOURS = 4


def tiles_of(cells: Cells) -> tuple[Ints, Ints]:
    """Runs of particles (r, 2); and for each colour, where each thread's runs start (4, t + 1)."""
    return _list_tiles(cells, numba.get_num_threads())


@helper
def _run_from(cells: Cells, key: int) -> tuple[int, int]:
    """The particles in two rows of cells."""
    first, end = first_at_least(cells.key, key), first_at_least(cells.key, key + 2 * cells.row)
    return cells.start[first], cells.start[end]


@serial
def _list_tiles(cells: Cells, threads: int) -> tuple[Ints, Ints]:
    found, count, cell = np.empty((len(cells.key), 5), np.int64), 0, 0
    while cell < len(cells.key) - 1:
        z, y = divmod(cells.key[cell] // cells.row, cells.sheet // cells.row)
        corner = (z - z % 2) * cells.sheet + (y - y % 2) * cells.row
        found[count, 0], found[count, 1] = _run_from(cells, corner)
        found[count, 2], found[count, 3] = _run_from(cells, corner + cells.sheet)
        found[count, 4] = (y >> 1 & 1) + (z & 2)
        count += z % 2 == 0 or found[count, 0] == found[count, 1]  # Or it was met a sheet below.
        cell = first_at_least(cells.key, corner + z % 2 * cells.sheet + 2 * cells.row)
    runs, starts = np.empty((2 * count, 2), np.int64), np.empty((COLOURS, threads + 1), np.int64)
    end = 0
    for colour in range(COLOURS):
        whole = shared = thread = 0
        for tile in range(count):
            whole += (found[tile, 4] == colour) * _size(found, tile)
        for tile in range(count):
            if found[tile, 4] == colour:
                while thread * whole <= (shared + _size(found, tile) // 2) * threads:
                    starts[colour, thread] = end
                    thread += 1
                for half in range(2):
                    runs[end, 0], runs[end, 1] = found[tile, 2 * half], found[tile, 2 * half + 1]
                    end += 1
                shared += _size(found, tile)
        for idle in range(thread, threads + 1):
            starts[colour, idle] = end
    return runs, starts


@helper
def _size(found: Ints, tile: int) -> int:
    return int(found[tile, 1] - found[tile, 0] + found[tile, 3] - found[tile, 2])
