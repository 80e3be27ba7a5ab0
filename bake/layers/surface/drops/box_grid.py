"""Finding which of many small boxes meet another box.

A box is listed in every cell that it meets. The cells repeat along each axis, so that a few boxes
far from the others cost no memory.
"""

from typing import NamedTuple

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.numerics.simd.access import load
from .....solver.numerics.simd.compiler import helper, serial
from .....solver.numerics.simd.vectors import Vec, maximum, minimum

Cell = tuple[int, int, int]

_SLOTS = 8  # The most that there are for each box, unless a large box needs more.


class BoxGrid(NamedTuple):
    """The b boxes by cell. Lengths are in spacings."""

    low: Floats  # (b, 3)
    high: Floats  # (b, 3)
    bounds: Floats  # (2, 3) of them all
    scale: Floats  # (1, 3) the cells in a spacing along each axis
    period: Ints  # (3,) the powers of two after which the cells repeat
    start: Ints  # (slots + 1,) where each slot's boxes begin in `listed`
    listed: Ints


def grid_of(low: Floats, high: Floats, scale: Floats) -> BoxGrid:
    """List one or more boxes (b, 3) by cell."""
    bounds, period = _layout(low, high, scale)
    start = np.zeros(period.prod() + 1, np.int32)
    empty = BoxGrid(low, high, bounds, scale, period, start, start[:0])
    return empty._replace(listed=_list_boxes(empty))


@serial
def _list_boxes(grid: BoxGrid) -> Ints:
    """Return the boxes of each slot in turn, and write where those begin. It is a counting sort."""
    low, high, start = grid.low, grid.high, grid.start
    for box in range(len(low)):
        first, last = _cell_at(grid, load(low, box)), _cell_at(grid, load(high, box))
        for z in range(first[2], last[2] + 1):
            for y in range(first[1], last[1] + 1):
                for x in range(first[0], last[0] + 1):
                    start[_slot_of(grid, (x, y, z))] += 1
    for slot in range(1, len(start)):
        start[slot] += start[slot - 1]
    listed = np.empty(start[-1], np.int32)
    for box in range(len(low)):
        first, last = _cell_at(grid, load(low, box)), _cell_at(grid, load(high, box))
        for z in range(first[2], last[2] + 1):
            for y in range(first[1], last[1] + 1):
                for x in range(first[0], last[0] + 1):
                    slot = _slot_of(grid, (x, y, z))
                    start[slot] -= 1
                    listed[start[slot]] = box
    return listed


@serial
def _layout(low: Floats, high: Floats, scale: Floats) -> tuple[Floats, Ints]:
    """Return the bounds, and periods so long that no box is listed twice in a slot."""
    bounds = np.empty((2, 3))
    period, shortest = np.ones(3, np.int64), np.empty(3)
    for axis in range(3):
        least, most, longest = np.inf, -np.inf, 0.0
        for box in range(len(low)):
            least = min(least, low[box, axis])
            most = max(most, high[box, axis])
            longest = max(longest, high[box, axis] - low[box, axis])
        bounds[0, axis], bounds[1, axis] = least, most
        shortest[axis] = longest * scale[0, axis] + 2
        while period[axis] <= (most - least) * scale[0, axis]:
            period[axis] *= 2
    while period[0] * period[1] * period[2] > _SLOTS * len(low):
        chosen = 0
        for axis in range(1, 3):
            if period[axis] / shortest[axis] > period[chosen] / shortest[chosen]:
                chosen = axis
        if period[chosen] < 2 * shortest[chosen]:
            break
        period[chosen] //= 2
    return bounds, period


@helper
def _cell_at(grid: BoxGrid, point: Vec) -> Cell:
    at = (point - load(grid.bounds, 0)) * load(grid.scale, 0)
    return int(at.x), int(at.y), int(at.z)


@helper
def _slot_of(grid: BoxGrid, cell: Cell) -> int:
    nx, ny, nz = grid.period[0], grid.period[1], grid.period[2]
    return (cell[0] & nx - 1) + nx * ((cell[1] & ny - 1) + ny * (cell[2] & nz - 1))


@helper
def _is_box(low: Vec, high: Vec) -> bool:
    size = high - low
    return min(size.x, size.y, size.z) >= 0


@helper
def boxes_meeting(grid: BoxGrid, low: Vec, high: Vec, found: Ints) -> int:
    """Write the boxes that meet a box to `found` (b,), and count them.

    Two boxes may share several cells, and meet in that of the lowest corner of what they share.
    """
    low = maximum(low, load(grid.bounds, 0))
    high = minimum(high, load(grid.bounds, 1))
    if not _is_box(low, high):
        return 0
    first, last = _cell_at(grid, low), _cell_at(grid, high)
    count = 0
    for z in range(first[2], last[2] + 1):
        for y in range(first[1], last[1] + 1):
            for x in range(first[0], last[0] + 1):
                slot = _slot_of(grid, (x, y, z))
                for entry in range(grid.start[slot], grid.start[slot + 1]):
                    box = grid.listed[entry]
                    if grid.high[box, 2] < low.z:  # Most that a ray up z misses lie under it.
                        continue
                    corner = maximum(low, load(grid.low, box))
                    is_met = _is_box(corner, minimum(high, load(grid.high, box)))
                    if is_met and _cell_at(grid, corner) == (x, y, z):
                        found[count] = box
                        count += 1
    return count


@serial
def pairs_meeting(grid: BoxGrid) -> Ints:
    """Return each pair of the grid's boxes (p, 2) that meet, once."""
    pairs = []
    for slot in range(len(grid.start) - 1):
        for entry in range(grid.start[slot] + 1, grid.start[slot + 1]):
            box = grid.listed[entry]
            low, high = load(grid.low, box), load(grid.high, box)
            for earlier in range(grid.start[slot], entry):
                other = grid.listed[earlier]
                corner = maximum(low, load(grid.low, other))
                is_met = _is_box(corner, minimum(high, load(grid.high, other)))
                if is_met and _slot_of(grid, _cell_at(grid, corner)) == slot:
                    pairs.append(box)
                    pairs.append(other)
    return np.array(pairs).reshape(-1, 2)
