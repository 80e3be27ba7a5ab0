"""Reordering all the particle arrays at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Ints
from ...model.particles import Particles
from ...numerics.simd.compiler import CHUNK, chunks, helper, parallel, prange, signed

Arrays = tuple[NDArray[Any], ...]

# The usual sizes of a row, in bytes, are copied as bare bits by one pass.
_CARRIERS = {4: np.uint32, 16: np.complex128}


def reorder(particles: Particles, order: Ints) -> None:
    """Put the particles in an `order` (m,), in place. Those that it leaves out are removed."""
    pairs: dict[int, list[NDArray[Any]]] = {size: [] for size in _CARRIERS}
    for name, old in vars(particles).items():
        if (size := old[:1].nbytes) in _CARRIERS:
            new = np.empty((len(order), *old.shape[1:]), old.dtype)
            pairs[size] += old.ravel().view(_CARRIERS[size]), new.ravel().view(_CARRIERS[size])
        else:
            new = old[order]
        setattr(particles, name, new)
    if len(order):
        _reorder(order, tuple(pairs[4]), tuple(pairs[16]))


@parallel
def _reorder(order: Ints, narrow: Arrays, wide: Arrays) -> None:
    for turn in prange(chunks(len(order))):
        first, last = signed(turn) * CHUNK, min((signed(turn) + 1) * CHUNK, len(order))
        _take(order, first, last, narrow)
        _take(order, first, last, wide)


@helper
def _take(order: Ints, first: int, last: int, arrays: Arrays) -> None:
    """Write new[i] = old[order[i]]. In `arrays`, each old array is followed by its new one."""
    for each in range(0, len(arrays), 2):
        old, new = arrays[each], arrays[each + 1]
        for i in range(first, last):
            new[i] = old[order[i]]
