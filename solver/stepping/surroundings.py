"""Each particle's neighbours on a frame, and the solids that lie between them."""

import math
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..definitions.parameters import BOUNDARY_SUPPORT
from ..geometry.bvh import first_hit, nearest, overlaps
from ..numerics.neighbours.cells import sort_by_cell
from ..numerics.neighbours.search import NeighbourSearch, Pairs
from ..numerics.simd.access import load
from ..numerics.simd.compiler import parallel, prange, routine, signed
from ..numerics.simd.vectors import double, maximum, minimum
from ..solids.bvhs import SolidBvhs, bvh_of
from ..solids.placement import Motion, pose_at, to_local


class Among(NamedTuple):
    """The sorted particles, and the solids that they lie among."""

    position: Floats  # (n, 4)
    is_on_solid: Flags  # (n,) within a spacing of one, apart from the tank
    corners: Floats  # of `SolidBvhs`, spread out because parallel loops take no nested tuples
    boxes: Floats
    first_leaf: Ints
    poses: Floats  # as in `Motion`
    bounds: Floats


class Surroundings(NamedTuple):
    order: Ints  # (n,) the particle that each row stands for
    pairs: Pairs
    among: Among


def surroundings_of(
    position: Floats, bvhs: SolidBvhs, solids: Motion, half_tank: Floats
) -> Surroundings:
    order, cells = sort_by_cell(position, -half_tank, half_tank)
    position = position.take(order, axis=0)
    shapes = bvhs.corners, bvhs.boxes, bvhs.first_leaf
    among = Among(position, np.zeros(len(order), np.bool_), *shapes, solids.poses, solids.boxes)
    _find_contacts(among, among.is_on_solid)
    return Surroundings(order, NeighbourSearch().find(position, cells)[0], among)


@parallel
def _find_contacts(among: Among, is_on_solid: Flags) -> None:
    for i in prange(len(is_on_solid)):
        is_on_solid[i] = _touches(among, signed(i))


@routine
def _touches(among: Among, i: int) -> bool:
    x_i = double(load(among.position, i))
    for solid in range(1, len(among.bounds) // 2):
        if overlaps(among.bounds, solid, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT):
            corners, boxes = bvh_of(among, solid)
            local = to_local(pose_at(among.poses, solid), x_i)
            if nearest(corners, boxes, local, BOUNDARY_SUPPORT)[0] < math.inf:
                return True
    return False


@routine
def is_parted(among: Among, i: int, j: int) -> bool:
    """Say whether a solid lies between two neighbours. It is then within a spacing of one."""
    if i == j or not (among.is_on_solid[i] or among.is_on_solid[j]):
        return False
    a, b = double(load(among.position, min(i, j))), double(load(among.position, max(i, j)))
    for solid in range(1, len(among.bounds) // 2):
        if overlaps(among.bounds, solid, minimum(a, b), maximum(a, b)):
            corners, boxes = bvh_of(among, solid)
            pose = pose_at(among.poses, solid)
            if first_hit(corners, boxes, to_local(pose, a), to_local(pose, b))[0] <= 1:
                return True
    return False
