"""Sorting points by grid cell. Only occupied cells are stored, so empty space costs no memory."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SUPPORT
from ..simd.compiler import helper, parallel, prange, serial, signed

_DIGIT_BITS = 10
_SORT_BLOCK = 4096
_RUN = 1 << 16  # A run is its first point times this, plus its length.


class Cells(NamedTuple):
    """The occupied cells of a grid whose cells are one support wide, in rising order of key."""

    key: Ints  # (c + 1,) x + row·y + sheet·z, and last a key above all
    start: Ints  # (c + 1,) each cell's first point
    row: int
    sheet: int


def sort_by_cell(position: Floats, low: Floats, high: Floats) -> tuple[Ints, Cells]:
    """Return the stable order that sorts points (n, 4) in a box by cell, and the occupied cells.

    Few points change cell in a step, so whole runs of points that share a cell are sorted.
    """
    # A rim of empty cells keeps the neighbours of one row's end out of the next row.
    nx, ny, nz = (int(extent / SUPPORT) + 3 for extent in high - low)
    keys, runs = _find_runs(position, low - SUPPORT, nx, nx * ny)
    bits = (nx * ny * nz).bit_length()
    width = math.ceil(bits / math.ceil(bits / _DIGIT_BITS))
    for shift in range(0, bits, width):
        keys, runs = _sort_by_digit(keys, runs, shift, width)
    key, start, places = _list_cells(keys, runs)
    return _expand_runs(runs, places), Cells(key, start, nx, nx * ny)


@parallel
def _find_runs(position: Floats, corner: Floats, row: int, sheet: int) -> tuple[Ints, Ints]:
    """Find the runs of points that share a cell. Returns their keys, and the runs."""
    count = len(position)
    blocks = (count + _SORT_BLOCK - 1) // _SORT_BLOCK
    key, first = np.empty(count, np.int64), np.empty(count, np.int32)
    found = np.zeros(blocks + 1, np.int64)
    for block in prange(blocks):
        start = end = signed(block) * _SORT_BLOCK
        previous = -1
        for i in range(start, min(start + _SORT_BLOCK, count)):
            x = int((position[i, 0] - corner[0]) / SUPPORT)
            y = int((position[i, 1] - corner[1]) / SUPPORT)
            z = int((position[i, 2] - corner[2]) / SUPPORT)
            own = x + row * y + sheet * z
            key[end], first[end] = own, i
            end += own != previous
            previous = own
        found[signed(block) + 1] = end - start
    for each in range(blocks):
        found[each + 1] += found[each]
    keys, runs = np.empty(found[blocks], np.int64), np.empty(found[blocks], np.int64)
    for block in prange(blocks):
        start = signed(block) * _SORT_BLOCK
        stop = min(start + _SORT_BLOCK, count)
        for run in range(found[signed(block) + 1] - 1, found[block] - 1, -1):
            at = start + run - found[block]
            keys[run], runs[run] = key[at], first[at] * _RUN + stop - first[at]
            stop = first[at]
    return keys, runs


@parallel
def _sort_by_digit(keys: Ints, runs: Ints, shift: int, width: int) -> tuple[Ints, Ints]:
    """Do one round of a stable radix sort."""
    count = len(keys)
    digits = 1 << width
    blocks = (count + _SORT_BLOCK - 1) // _SORT_BLOCK
    place = np.zeros((blocks, digits), np.uint32)
    for block in prange(blocks):
        for i in range(block * _SORT_BLOCK, min((block + 1) * _SORT_BLOCK, count)):
            place[block, (keys[i] >> shift) & (digits - 1)] += 1
    placed = 0
    for digit in range(digits):
        for each in range(blocks):
            place[each, digit], placed = placed, placed + place[each, digit]
    new_keys, new_runs = np.empty_like(keys), np.empty_like(runs)
    for block in prange(blocks):
        for i in range(block * _SORT_BLOCK, min((block + 1) * _SORT_BLOCK, count)):
            bucket = (keys[i] >> shift) & (digits - 1)
            to = place[block, bucket]
            place[block, bucket] += 1
            new_keys[to], new_runs[to] = keys[i], runs[i]
    return new_keys, new_runs


@serial
def _list_cells(keys: Ints, runs: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the cells' keys and starts, and where each of the sorted runs starts."""
    count = len(keys) + 1
    key, start = np.empty(count, np.int64), np.empty(count, np.int64)
    places = np.empty(count, np.int32)
    cells = place = 0
    previous = -1
    for run in range(len(keys)):
        key[cells] = keys[run]
        start[cells] = places[run] = place
        cells += keys[run] != previous
        previous = keys[run]
        place += runs[run] & _RUN - 1
    key[cells] = 1 << 62
    start[cells] = places[-1] = place
    return key[: cells + 1], start[: cells + 1], places


@parallel
def _expand_runs(runs: Ints, places: Ints) -> Ints:
    order = np.empty(places[-1], np.uint32)
    for run in prange(len(runs)):
        for k in range(runs[run] & _RUN - 1):
            order[places[run] + k] = runs[run] // _RUN + k
    return order


@helper
def first_at_least(rising: Ints, value: int) -> int:
    """Find the index of the first entry that is not below `value`, by bisection."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
