"""Whether a solid lies between two neighbours, however thin it is."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...geometry.bvh import first_hit
from ...simd.access import load
from ...simd.compiler import routine
from ...simd.vectors import double
from ...solids.bvhs import bvh_of
from ...solids.placement import TANK, to_local
from .collisions import SweptSolids


class Touching(NamedTuple):
    """Particles, and the solids that each touches."""

    position: Floats  # (n, 4)
    touched: Ints  # (n,) how many
    solid: Ints  # (n, slots)


@routine
def is_parted(touching: Touching, still: SweptSolids, i: int, j: int) -> bool:
    """A wall between them is within a spacing of one. The answer is the same for j and i."""
    first, second = np.int64(min(i, j)), np.int64(max(i, j))
    for end in (first, second):
        for slot in range(touching.touched[end] if i != j else 0):
            wall = touching.solid[end, slot]
            if wall != TANK:
                corners, boxes = bvh_of(still, wall)
                start = to_local(still.after, wall, double(load(touching.position, first)))
                stop = to_local(still.after, wall, double(load(touching.position, second)))
                if first_hit(corners, boxes, start, stop)[0] <= 1:
                    return True
    return False
