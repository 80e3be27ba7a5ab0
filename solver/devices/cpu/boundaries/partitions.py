"""Parting the neighbours that lie on the two sides of a thin wall.

The wall already stands in for the liquid behind it. Counted again, that liquid would pass pressure
through the wall, and drive currents along it.
"""

import numpy as np

from ....definitions.arrays import Flags, Floats
from ....definitions.parameters import PARTITION_DEPTH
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
from ...formulas import faces_back, is_behind
from .contacts import Contacts, contact_gradient


@parallel
def drop_parted_pairs(
    position: Floats, own: Contacts, theirs: Contacts, pairs: Pairs, density: Floats
) -> None:
    """Take parted pairs out of the rows, and their W out of the density (n,).

    `theirs` holds the contacts of the neighbours.
    """
    for turn in prange(chunks(len(position))):
        first, last = chunk(turn, len(position))
        for i in range(first, last):
            for slot in range(own.touched[i]):
                if own.solid[i, slot] != TANK:
                    wall = own.solid[i, slot], contact_gradient(own, i, slot)
                    _drop_behind(position, theirs, pairs, density, i, wall)


@serial
def inactive_behind(position: Floats, contacts: Contacts, pairs: Pairs, active: Flags) -> Flags:
    """Find the inactive particles that may lie across a wall from an active neighbour."""
    behind = np.zeros(len(active), np.bool_)
    for i in range(len(active)):
        for slot in range(contacts.touched[i]):
            if contacts.solid[i, slot] != TANK:
                inward = contact_gradient(contacts, i, slot)
                for k in range(signed(pairs.row[i, 0]), signed(pairs.row[i, 1])):
                    j = signed(pairs.other[k])
                    if not active[j] and is_behind(load(position, j) - load(position, i), inward):
                        behind[j] = True
    return behind


@helper
def _touches_back(contacts: Contacts, j: int, solid: int, x_ij: Vec, inward: Vec) -> bool:
    """Tell whether j touches the same solid from the other side."""
    for slot in range(contacts.touched[j]):
        if contacts.solid[j, slot] == solid:
            return faces_back(x_ij, inward, contact_gradient(contacts, j, slot))
    return False


@routine
def _drop_behind(
    position: Floats, theirs: Contacts, pairs: Pairs, density: Floats, i: int, wall: tuple[int, Vec]
) -> None:
    row, other, slope = pairs
    solid, inward = wall
    x_i = load(position, i)
    depth = PARTITION_DEPTH * length(inward)
    behind = 0
    for k in row_of(row, i):
        behind |= lanes_below(dot(x_i - gather(position, other, k)[0], inward), -depth)
    if not behind:
        return
    kept, end = signed(row[i, 0]), signed(row[i, 1])
    for k in range(kept, end):
        j = signed(other[np.uint64(k)])
        x_ji = load(position, j) - x_i
        if is_behind(x_ji, inward) and _touches_back(theirs, j, solid, -x_ji, inward):
            density[i] -= lane_of(cubic_spline(zero_lanes() + dot(x_ji, x_ji))[0], 0)
        else:
            if kept != k:
                other[kept], slope[kept] = j, slope[k]
            kept += 1
    for k in range(kept, end):
        other[k], slope[k] = i, 0
