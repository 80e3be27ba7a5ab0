"""An index of rising keys, which finds those in any short range with one look-up.

A table of all keys would grow with the tank, and a hash of each key would scatter a cell's
neighbours over memory. So only pages of keys are hashed, and each page in use has a table.
"""

import numpy as np

from ...definitions.arrays import Ints
from ..simd.compiler import helper, serial

_PAGE_BITS = 5
_PAGE = 1 << _PAGE_BITS
_LONGEST = 7  # The most keys in a range. A page's table runs on so far into the next page.


@serial
def index_keys(keys: Ints) -> tuple[Ints, Ints]:
    """Return a hash table (2^k, 2) of each page's number and row, and the pages' rows.

    A row says how many keys are below each of its page's. Row 0 is empty, for any other page.
    """
    numbers = np.empty(2 * len(keys), np.int64)
    count = 0
    for key in keys:
        for number in ((key - _LONGEST) >> _PAGE_BITS, key >> _PAGE_BITS):
            if count == 0 or number > numbers[count - 1]:
                numbers[count] = number
                count += 1
    size = 2
    while size < 4 * count:
        size *= 2
    slots = np.zeros((size, 2), np.int64)
    pages = np.zeros((count + 1, _PAGE + _LONGEST), np.int32)
    below = 0
    for page in range(count):
        slot = _slot_of(slots, numbers[page])
        slots[slot, 0] = numbers[page]
        slots[slot, 1] = page + 1
        while below < len(keys) and keys[below] < numbers[page] * _PAGE:
            below += 1
        passed = below
        for entry in range(_PAGE + _LONGEST):
            pages[page + 1, entry] = passed
            passed += passed < len(keys) and keys[passed] == numbers[page] * _PAGE + entry
    return slots, pages


@helper
def keys_from(slots: Ints, pages: Ints, key: int, count: int) -> tuple[int, int]:
    """Return the first and the end of the keys that lie among `count` numbers from `key` on."""
    page = np.uint64(slots[_slot_of(slots, key >> _PAGE_BITS), 1])
    entry = key & _PAGE - 1
    return pages[page, np.uint64(entry)], pages[page, np.uint64(entry + count)]


@helper
def _slot_of(slots: Ints, number: int) -> int:
    """Return a page's slot in the hash table, or else an empty slot."""
    slot = (number * 0x9E3779B1 >> 15) & len(slots) - 1
    while slots[np.uint64(slot), 1] and slots[np.uint64(slot), 0] != number:
        slot = slot + 1 & len(slots) - 1
    return slot
