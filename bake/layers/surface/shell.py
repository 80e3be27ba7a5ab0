"""Telling the deep liquid from the shell round it, by the counts of particles in the cells.

A cell is *deep* if the cells round it are crowded with one liquid, and no solid is near. No surface
can cross it, except on a wall of the tank. The *core* is the cells that have only deep ones round
them, and the *shell* is the particles of all others. Of the core, only the *lining* is kept: the
layer on the tank's walls, which gives the faces there their attributes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.geometry.bvh import nearest
from ....solver.numerics.neighbours.points import PointGrid, cell_of, key_at, origin_of
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import helper, parallel, prange, shuffled, signed
from ....solver.numerics.simd.vectors import Vec, absolute, clamped, minimum
from ....solver.solids.placement import pose_at, to_local
from ..colliders import Collider, may_reach

CROWDED = 17  # Particles in a run of three cells, which hold 24 when full.
NOT_DEEP = -1
_TOUCHING = 0.8  # Spacings from a wall. A layer that is much farther leaves a film of air.
_WET = 2  # So many of a cell's particles must touch its wall, where about four would.
_LINING = 1.2  # Spacings from a wall.
_SLIVER = 0.618  # A cell with fewer spacings in the tank holds next to nothing, and is outside.
_NEAR_SOLID = 1 + 0.87 * SUPPORT  # Spacings from a cell's middle.
_CORE, _SHELL, _ON_WALL = range(3)


class Shell(NamedTuple):
    rows: Ints  # (m,) the particles of the shell and the lining, in the grid's order
    is_lining: Flags  # (m,)
    filling: Ints  # (c,) the number of the liquid that fills each deep cell, or NOT_DEEP
    outskirts: Ints  # the keys of the deep cells that are at a wall, or not in the core


def find_shell(
    grid: PointGrid, numbers: Ints | None, solids: Sequence[Collider], half_tank: Floats
) -> Shell:
    """Find the shell of the grid's particles. `numbers` (n,) says which liquid each is."""
    cells = len(grid.key) - 1
    beside = np.empty((3, 2, cells), np.int32)
    is_crowded = np.empty(cells, bool)
    _survey(grid, half_tank[None], beside, is_crowded)
    liquid: Ints = np.zeros(cells, np.int16)
    if numbers is not None and cells:
        least, most = (f.reduceat(numbers, grid.start[:-1]) for f in (np.minimum, np.maximum))
        liquid = _eroded(np.where(least == most, least.astype(np.int16), NOT_DEEP), beside[:1])
    crowded = np.where(is_crowded, liquid, NOT_DEEP)
    # The middle run must go on past both ends too, so that no surface lies across the runs.
    filling = np.minimum(_eroded(crowded, beside[1:]), _eroded(crowded, beside[:1]))
    for solid in solids:
        _expose_near(solid, grid, filling)
    is_core = _eroded(filling, beside) != NOT_DEEP
    is_at_wall = (beside == np.arange(cells, dtype=np.int32)).any(axis=(0, 1))
    roles = np.empty(len(grid.position), np.uint8)
    _assign_roles(grid, half_tank[None], is_core, roles)
    rows = np.flatnonzero(roles != _CORE)
    outskirts = grid.key[:-1][(filling != NOT_DEEP) & (is_at_wall | ~is_core)]
    return Shell(rows, roles[rows] == _ON_WALL, filling, outskirts)


@helper
def filling_at(grid: PointGrid, filling: Ints, half: Vec, key: int) -> int:
    """Return the liquid that fills a cell. One beyond a wall is as the nearest in the tank."""
    middle = origin_of(grid, key) + SUPPORT / 2
    # The cells begin on the lower walls, so only the upper ones can leave a sliver.
    cell = cell_of(grid, key_at(grid, clamped(middle, _SLIVER - half, half - _SLIVER)))
    return filling[cell] if cell >= 0 else NOT_DEEP


def _eroded(liquid: Ints, beside: Ints) -> Ints:
    """Keep each cell's liquid (c,) only where the cells beside it agree, axis after axis."""
    for pair in beside:
        before, after = np.append(liquid, np.int16(NOT_DEEP)).take(pair)
        liquid = np.where((before == liquid) & (after == liquid), liquid, NOT_DEEP)
    return liquid


@parallel
def _survey(grid: PointGrid, half: Floats, beside: Ints, is_crowded: Flags) -> None:
    """Write the cells `beside` each (3, 2, c), and whether its run of three along x is crowded.

    At a wall it must be wet too. An empty cell is −1. In place of one that is beyond a wall, a
    cell has itself.
    """
    for each in prange(len(is_crowded)):
        cell = signed(each)
        key = grid.key[cell]
        origin = origin_of(grid, key)
        below, above = origin + load(half, 0), load(half, 0) - origin
        _find_beside(grid, cell, 1, below.x, above.x, beside[0])
        _find_beside(grid, cell, grid.row, below.y, above.y, beside[1])
        _find_beside(grid, cell, grid.sheet, below.z, above.z, beside[2])
        count = 0
        for other in (signed(beside[0, 0, cell]), cell, signed(beside[0, 1, cell])):
            count += grid.start[other + 1] - grid.start[other] if other >= 0 else 0
        share = minimum(above / SUPPORT, 1.0)  # of the cell that is in the tank
        following = share.x if beside[0, 1, cell] == cell else min(above.x / SUPPORT - 1, 1.0)
        wanted = CROWDED * share.y * share.z * (1 + share.x + following) / 3
        is_inside = min(below.x, below.y, below.z) > -_SLIVER
        is_inside &= min(above.x, above.y, above.z) >= _SLIVER
        is_wet = True
        for axis in range(3):
            area = share.x * share.y * share.z / (share.x, share.y, share.z)[axis]
            for side in range(2):
                if beside[axis, side, cell] == cell:
                    wall = (2 * side - 1) * half[0, axis]
                    is_wet &= _count_touching(grid, cell, axis, wall) >= _WET * area
        is_crowded[cell] = is_inside and is_wet and count >= wanted


@helper
def _count_touching(grid: PointGrid, cell: int, axis: int, wall: float) -> int:
    """Count a cell's particles that touch a wall, which lies at this place on an axis."""
    count = 0
    for i in range(grid.start[cell], grid.start[cell + 1]):
        count += abs(grid.position[i, axis] - wall) < _TOUCHING
    return count


@helper
def _find_beside(
    grid: PointGrid, cell: int, stride: int, below: float, above: float, beside: Ints
) -> None:
    """Write a cell's two neighbours on an axis. The walls are so far below and above its origin."""
    key = grid.key[cell]
    beside[0, cell] = cell if below < _SLIVER else cell_of(grid, key - stride)
    beside[1, cell] = cell if above < SUPPORT + _SLIVER else cell_of(grid, key + stride)


@parallel
def _expose_near(solid: Collider, grid: PointGrid, filling: Ints) -> None:
    """A thin solid leaves the cells crowded, so take those that are near one out of the deep."""
    corners, boxes, poses, _ = solid
    for turn in prange(len(filling)):
        cell = shuffled(turn, len(filling))
        if filling[cell] != NOT_DEEP:
            middle = to_local(pose_at(poses, 0), origin_of(grid, grid.key[cell]) + SUPPORT / 2)
            is_in_box = may_reach(boxes, middle, middle, _NEAR_SOLID)
            if is_in_box and nearest(corners, boxes, middle, _NEAR_SOLID)[0] < math.inf:
                filling[cell] = NOT_DEEP


@parallel
def _assign_roles(grid: PointGrid, half: Floats, is_core: Flags, roles: Ints) -> None:
    for cell in prange(len(is_core)):
        for i in range(grid.start[cell], grid.start[signed(cell) + 1]):
            gap = load(half, 0) - absolute(load(grid.position, i))
            in_core = _ON_WALL if min(gap.x, gap.y, gap.z) < _LINING else _CORE
            roles[i] = in_core if is_core[cell] else _SHELL
