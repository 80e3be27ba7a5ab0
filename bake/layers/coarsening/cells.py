"""A hash table of a lattice's cells."""

import numpy as np

from ....solver.definitions.arrays import Ints
from ....solver.numerics.simd.compiler import helper

_BITS = 18  # A key holds so many bits of each index.


def empty_keys(most: int) -> Ints:
    """Return a table for at most so many cells."""
    return np.full(2 << int(most).bit_length(), -1, np.int64)


@helper
def key_of(i: int, j: int, k: int, side: int) -> int:
    """Return the key of a cell. Each `side`, from 0 to 511, has cells of its own."""
    mask = (1 << _BITS) - 1
    return ((side << _BITS | k & mask) << _BITS | j & mask) << _BITS | i & mask


@helper
def slot_of(keys: Ints, key: int) -> int:
    """Return the slot that holds a key, or else the empty one where it belongs."""
    mask = len(keys) - 1
    slot = (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 36 & mask
    while keys[slot] != key and keys[slot] >= 0:
        slot = slot + 1 & mask
    return slot
