"""Parting the neighbours that lie on the two sides of a thin wall.

The wall already stands in for the liquid behind it. Counted again, that liquid would pass pressure
through the wall, and drive currents along it.
"""

import numpy as np

from ....definitions.arrays import Flags, Floats
from ....definitions.parameters import PARTITION_COSINE, PARTITION_DEPTH
from ....numerics.neighbours.kernel import cubic_spline
from ....numerics.neighbours.search import Pairs, row_of
from ....numerics.simd.access import gather, lanes_below, load
from ....numerics.simd.compiler import (
    chunk,
    chunks,
    helper,
    parallel,
    prange,
    routine,
    serial,
    signed,
)
from ....numerics.simd.vectors import Vec, dot, lane_of, length, zero_lanes
from ....solids.placement import TANK
from .contacts import Contacts


@parallel
def drop_parted_pairs(
    position: Floats, contacts: Contacts, theirs: Contacts, pairs: Pairs, density: Floats
) -> None:
    """Take them out of the rows, and their W out of the density (n,).

    `theirs` holds the contacts of the neighbours.
    """
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            for slot in range(contacts.touched[i]):
                if contacts.solid[i, slot] != TANK:
                    _drop_behind(position, contacts, theirs, pairs, density, i, slot)


@serial
def inactive_behind(position: Floats, contacts: Contacts, pairs: Pairs, active: Flags) -> Flags:
    """The inactive particles that may lie across a wall from an active neighbour."""
    (row, other, _), behind = pairs, np.zeros(len(active), np.bool_)
    for i in range(len(active)):
        for slot in range(contacts.touched[i]):
            if contacts.solid[i, slot] != TANK:
                inward = load(contacts.gradient, i * contacts.solid.shape[1] + slot)
                for k in range(signed(row[i, 0]), signed(row[i, 1])):
                    j = signed(other[k])
                    if not active[j] and _is_behind(load(position, j) - load(position, i), inward):
                        behind[j] = True
    return behind


@helper
def _is_behind(offset: Vec, inward: Vec) -> bool:
    """Whether an offset from a particle leads into the wall that it touches."""
    return bool(dot(offset, inward) > PARTITION_DEPTH * length(inward))


@helper
def _faces_back(contacts: Contacts, j: int, solid: int, x_ij: Vec, inward: Vec) -> bool:
    """Whether j touches the same solid from the other side."""
    for slot in range(contacts.touched[j]):
        if contacts.solid[j, slot] == solid:
            back = load(contacts.gradient, j * contacts.solid.shape[1] + slot)
            opposed = -dot(inward, back) > PARTITION_COSINE * (length(inward) * length(back))
            return opposed and _is_behind(x_ij, back)
    return False


@routine
def _drop_behind(
    position: Floats,
    contacts: Contacts,
    theirs: Contacts,
    pairs: Pairs,
    density: Floats,
    i: int,
    slot: int,
) -> None:
    (row, other, slope), x_i, solid = pairs, load(position, i), contacts.solid[i, slot]
    inward = load(contacts.gradient, i * contacts.solid.shape[1] + slot)
    behind, depth = 0, PARTITION_DEPTH * length(inward)
    for k in row_of(row, i):
        behind |= lanes_below(dot(x_i - gather(position, other, k)[0], inward), -depth)
    if not behind:
        return
    kept, end = signed(row[i, 0]), signed(row[i, 1])
    for k in range(kept, end):
        j = signed(other[np.uint64(k)])
        x_ji = load(position, j) - x_i
        if _is_behind(x_ji, inward) and _faces_back(theirs, j, solid, x_ji * -1.0, inward):
            density[i] -= lane_of(cubic_spline(zero_lanes() + dot(x_ji, x_ji))[0], 0)
        else:
            if kept != k:
                other[kept], slope[kept] = j, slope[k]
            kept += 1
    for k in range(kept, end):
        other[k], slope[k] = i, 0
