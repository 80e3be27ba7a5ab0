"""Keeping drops out of each other. They are pushed apart first, and shrink by what overlap is left.

Of two drops, each gives way by the other's share of their volume. So one that has shrunk to nothing
has no effect, and none jumps when its neighbour comes or goes.
"""

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.numerics.simd.access import load, store
from .....solver.numerics.simd.compiler import helper, routine, serial
from .....solver.numerics.simd.vectors import Vec, dot, length, squared
from .box_grid import grid_of, pairs_meeting
from .ellipsoids import Drops, extent

_ROOM = 1.15  # A push leaves drops this many times as far apart as they must be.
_CORE = 0.25  # Within this share of that distance it fades, since it has no direction at 0.
_ROUNDS = 6  # The most in which a particle's own drops push each other.
_CELL = 8.0  # A cell's width, over the mean reach of a drop.


@routine
def spread_siblings(drops: Drops, first: int, count: int, floor: float, gap: float) -> None:
    """Push apart one particle's drops. They stay above their wall, where x·n equals `floor`."""
    for _ in range(_ROUNDS):
        has_moved = False
        for i in range(first, first + count):
            for j in range(first, i):
                push = _push(drops, i, j, gap)
                if squared(push) > 0:
                    has_moved = True
                    share = _share(drops, i, j)
                    _move_above(drops, i, push * share, floor)
                    _move_above(drops, j, push * (share - 1), floor)
        if not has_moved:
            break


@helper
def _move_above(drops: Drops, i: int, move: Vec, floor: float) -> None:
    centre = load(drops.centre, i) + move
    normal = load(drops.normal, i)
    depth = floor + drops.radius[i] * drops.height[i] - dot(centre, normal)
    store(drops.centre, i, centre + normal * max(depth, 0.0))


def push_apart(drops: Drops, gap: float) -> None:
    """Move all drops at once, each by the sum of its neighbours' pushes."""
    drops.centre[:] += _summed_pushes(drops, _near_pairs(drops, _ROOM, gap), gap)


def shrink_apart(drops: Drops, gap: float) -> None:
    """Shrink the drops until there are `gap` spacings between any two."""
    drops.radius[:] *= _shares_left(drops, _near_pairs(drops, 1.0, gap), gap)


def _near_pairs(drops: Drops, scale: float, gap: float) -> Ints:
    """Return the pairs (p, 2) that may be less than `scale` times as far apart as they must be."""
    reach = scale * (drops.radius / np.sqrt(drops.height) + gap / 2)
    cells = np.full((1, 3), 1 / (_CELL * reach.mean()))
    return pairs_meeting(grid_of(*_boxes_round(drops.centre, reach), cells))


@serial
def _boxes_round(centre: Floats, reach: Floats) -> tuple[Floats, Floats]:
    low, high = np.empty_like(centre), np.empty_like(centre)
    for i in range(len(centre)):
        store(low, i, load(centre, i) - reach[i])
        store(high, i, load(centre, i) + reach[i])
    return low, high


@helper
def _share(drops: Drops, i: int, j: int) -> float:
    """Return the share r_j³ / (r_i³ + r_j³) of an overlap by which drop i gives way."""
    own, other = drops.radius[i] ** 3, drops.radius[j] ** 3
    return other / (own + other + 1e-30)


@helper
def _push(drops: Drops, i: int, j: int, gap: float) -> Vec:
    """Return the move of drop i, relative to drop j, that makes room between them."""
    away = load(drops.centre, i) - load(drops.centre, j)
    as_balls = _ROOM * (drops.radius[i] + drops.radius[j] + gap)
    if squared(away) * min(drops.height[i], drops.height[j]) > as_balls * as_balls:
        return away * 0.0
    distance = length(away) + 1e-30
    direction = away / distance
    wanted = _ROOM * (extent(drops, i, direction) + extent(drops, j, direction) + gap)
    return direction * (max(wanted - distance, 0.0) * min(distance / (_CORE * wanted), 1.0))


@serial
def _summed_pushes(drops: Drops, pairs: Ints, gap: float) -> Floats:
    """Return each drop's move (d, 3), in spacings: Σ_j share_ij push_ij over the pairs (p, 2)."""
    moves = np.zeros_like(drops.centre)
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        push = _push(drops, i, j, gap)
        store(moves, i, load(moves, i) + push * _share(drops, i, j))
        store(moves, j, load(moves, j) - push * _share(drops, j, i))
    return moves


@serial
def _shares_left(drops: Drops, pairs: Ints, gap: float) -> Floats:
    """Return the share (d,) of its radius that each drop can keep.

    Two drops are apart if their extents along the line between them leave a gap. So each loses its
    share of the overlap e_i + e_j + gap − |x_i − x_j| from its extent e.
    """
    left = np.ones(len(drops.radius))
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        away = load(drops.centre, i) - load(drops.centre, j)
        distance = length(away) + 1e-30
        own, other = extent(drops, i, away / distance), extent(drops, j, away / distance)
        overlap = own + other + gap - distance
        if overlap > 0 and min(own, other) > 0:
            left[i] = min(left[i], max(1 - overlap * _share(drops, i, j) / own, 0.0))
            left[j] = min(left[j], max(1 - overlap * _share(drops, j, i) / other, 0.0))
    return left
