"""Sorting points by grid cell. Only occupied cells are stored, so empty space costs no memory."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .compiler import helper, parallel, prange, serial
from .smoothing import SUPPORT

_DIGIT_BITS = 10
_SORT_BLOCK = 4096


class Cells(NamedTuple):
    """The occupied cells of a grid whose cells are one support wide, in rising order of key."""

    key: Ints  # (c + 1,) x + row·y + sheet·z, and last a key above all
    start: Ints  # (c + 1,) each cell's first point
    row: int
    sheet: int


def sort_by_cell(position: Floats, low: Floats, high: Floats) -> tuple[Ints, Cells]:
    """The stable order that sorts points (n, 4) within a box by cell, and the cells then."""
    # A rim of empty cells keeps the neighbours of one row's end out of the next row.
    nx, ny, nz = (int(extent / SUPPORT) + 3 for extent in high - low)
    keys: Ints = np.empty(len(position), np.int64)
    order: Ints = np.empty(len(position), np.uint32)
    _find_keys(position, low - SUPPORT, nx, nx * ny, keys, order)
    bits = (nx * ny * nz).bit_length()
    width = math.ceil(bits / math.ceil(bits / _DIGIT_BITS))
    for shift in range(0, bits, width):
        keys, order = _sort_by_digit(keys, order, shift, width)
    return order, Cells(*_list_cells(keys), nx, nx * ny)


def reordered(array: NDArray[Any], order: Ints) -> NDArray[Any]:
    """`array[order]` on all cores, for four-byte items, alone or in rows of four."""
    result = np.empty((len(order), *array.shape[1:]), array.dtype)
    take, item = (_take, np.uint32) if array.ndim == 1 else (_take_rows, np.complex128)
    take(array.view(item).ravel(), order, result.view(item).ravel())
    return result


@parallel
def _take(source: NDArray[Any], order: Ints, target: NDArray[Any]) -> None:
    for i in prange(len(order)):
        target[i] = source[order[i]]


@parallel
def _take_rows(source: NDArray[Any], order: Ints, target: NDArray[Any]) -> None:
    """Its own kernel: Numba's cache can mix up two signatures that two processes save at once."""
    for i in prange(len(order)):
        target[i] = source[order[i]]


@parallel
def _find_keys(
    position: Floats, corner: Floats, row: int, sheet: int, keys: Ints, order: Ints
) -> None:
    for i in prange(len(keys)):
        x = int((position[i, 0] - corner[0]) / SUPPORT)
        y = int((position[i, 1] - corner[1]) / SUPPORT)
        z = int((position[i, 2] - corner[2]) / SUPPORT)
        keys[i], order[i] = x + row * y + sheet * z, i


@parallel
def _sort_by_digit(keys: Ints, order: Ints, shift: int, width: int) -> tuple[Ints, Ints]:
    """One round of a stable radix sort."""
    count, digits = len(keys), 1 << width
    blocks = (count + _SORT_BLOCK - 1) // _SORT_BLOCK
    place = np.zeros((blocks, digits), np.uint32)
    for block in prange(blocks):
        for i in range(block * _SORT_BLOCK, min((block + 1) * _SORT_BLOCK, count)):
            place[block, (keys[i] >> shift) & (digits - 1)] += 1
    placed = 0
    for digit in range(digits):
        for each in range(blocks):
            place[each, digit], placed = placed, placed + place[each, digit]
    new_keys, new_order = np.empty_like(keys), np.empty_like(order)
    for block in prange(blocks):
        for i in range(block * _SORT_BLOCK, min((block + 1) * _SORT_BLOCK, count)):
            bucket = (keys[i] >> shift) & (digits - 1)
            to = place[block, bucket]
            place[block, bucket] += 1
            new_keys[to], new_order[to] = keys[i], order[i]
    return new_keys, new_order


@serial
def _list_cells(keys: Ints) -> tuple[Ints, Ints]:
    key, start = np.empty(len(keys) + 1, np.int64), np.empty(len(keys) + 1, np.int64)
    cells, previous = 0, -1
    for i in range(len(keys)):
        key[cells], start[cells] = keys[i], i
        cells += keys[i] != previous
        previous = keys[i]
    key[cells], start[cells] = 1 << 62, len(keys)
    return key[: cells + 1], start[: cells + 1]


@helper
def first_at_least(rising: Ints, value: int) -> int:
    """The index of the first entry that is not below `value`, by bisection."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
