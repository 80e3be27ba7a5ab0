"""Hiding the density behind the walls, so that the mesh never has to be folded back."""

import math

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.geometry.bvh import first_hit, nearest
from ....solver.numerics.neighbours.points import PointGrid, origin_of
from ....solver.numerics.simd.access import lanes_below, load_lanes
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    absolute,
    dot,
    double,
    lane_of,
    length,
    maximum,
    single,
    vec,
)
from ....solver.solids.placement import pose_at, to_local
from ..colliders import Collider
from .blocks import LEVEL, Blocks, batch, batches, node_at
from .nearby import list_nearby, list_weights, listed_at, listed_density, room_in
from .samples import Samples
from .shell import NOT_DEEP

_BEHIND = 2.4  # Spacings behind a wall at which mirror images can still put a node inside.
_SIGHT = 1.5  # Spacings within which any point may vouch for a node.


def hide_nodes(blocks: Blocks, samples: Samples, solids: list[Collider], half_tank: Floats) -> None:
    """Negate the density at the inner nodes that are beyond the tank, or that no liquid can see."""
    _hide_outside(samples.grid, blocks, half_tank)
    if solids:
        volume = samples.volume * (samples.reflections == 0)
        rows = np.flatnonzero(blocks.filling[: len(blocks.key)] == NOT_DEEP)
        rows = rows[blocks.density.take(rows, axis=0).max(axis=1) > LEVEL]
        for solid in solids:
            _hide_behind(samples.grid, volume, blocks, rows, solid)


@parallel
def _hide_outside(grid: PointGrid, blocks: Blocks, half: Floats) -> None:
    keys, _, _, density, side = blocks
    for block in prange(len(keys)):
        origin = origin_of(grid, keys[block])
        if _is_beyond(half, maximum(absolute(origin), origin + SUPPORT)):
            for z in range(side):
                for y in range(side):
                    for x in range(side):
                        node = np.uint64(x + side * (y + side * z))
                        is_beyond = _is_beyond(half, absolute(node_at(origin, side, x, y, z)))
                        if is_beyond and density[block, node] > LEVEL:
                            density[block, node] *= -1


@helper
def _is_beyond(half: Floats, at: Vec) -> bool:
    return bool((at.x > half[0]) | (at.y > half[1]) | (at.z > half[2]))


@parallel
def _hide_behind(
    grid: PointGrid, volume: Floats, blocks: Blocks, rows: Ints, solid: Collider
) -> None:
    for turn in prange(batches(rows)):
        listed = np.empty((4, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = batch(turn, rows)
        for block in rows[first:end]:
            origin, phi = origin_of(grid, blocks.key[block]), blocks.density[block]
            _hide_block_behind(grid, volume, solid, origin, blocks.side, phi, listed, others)


@routine
def _hide_block_behind(
    grid: PointGrid,
    volume: Floats,
    solid: Collider,
    origin: Vec,
    side: int,
    phi: Floats,
    listed: Floats,
    others: Ints,
) -> None:
    middle = origin + SUPPORT / 2
    local = to_local(pose_at(solid.poses, 0), middle)
    clearance = nearest(solid.corners, solid.boxes, local, _BEHIND + 0.87 * SUPPORT)[0]
    if clearance == math.inf:
        return
    low, high = node_at(origin, side, 0, 0, 0), node_at(origin, side, side - 1, side - 1, side - 1)
    count = list_nearby(grid, single(low), single(high), SUPPORT, listed, others)
    list_weights(volume, others, count, listed)
    for node in range(side**3):
        if phi[node] > LEVEL:
            at = node_at(origin, side, node % side, node // side % side, node // side**2)
            if _is_hidden(solid, listed, count, at, clearance - length(at - middle)):
                phi[node] *= -1


@helper
def _is_hidden(solid: Collider, listed: Floats, count: int, at: Vec, clearance: float) -> bool:
    """A node is hidden if the solid lies between it and all the liquid that is close to it.

    The solid is known to be `clearance` from it at least.
    """
    closest, squared = _closest(listed, count, single(at))
    if closest < 0:
        return True
    if math.sqrt(squared) < clearance or _sees(solid, _listed_point(listed, closest), at):
        return False
    if squared < _SIGHT**2 and listed_density(listed, count, single(at)) > LEVEL:
        for k in range(count):
            point = _listed_point(listed, k)
            is_close = dot(point - at, point - at) < _SIGHT**2 and listed[3, k] > 0
            if is_close and _sees(solid, point, at):
                return False
    return True


@helper
def _closest(listed: Floats, count: int, at: Vec) -> tuple[int, float]:
    """Return the closest listed point in the support that has a volume, or −1, and its r²."""
    closest, least = -1, np.float32(SUPPORT**2)
    for k in range(0, count, WIDTH):
        away = at - listed_at(listed, 0, k)
        squared = dot(away, away)
        if lanes_below(squared, least) & lanes_below(-load_lanes(listed[3], k), 0.0):
            for lane in range(WIDTH):
                is_closer = (lane_of(squared, lane) < least) & (listed[3, k + lane] > 0)
                closest = k + lane if is_closer else closest
                least = lane_of(squared, lane) if is_closer else least
    return closest, float(least)


@helper
def _listed_point(listed: Floats, k: int) -> Vec:
    return double(vec(listed[0, k], listed[1, k], listed[2, k]))


@routine
def _sees(solid: Collider, start: Vec, end: Vec) -> bool:
    pose = pose_at(solid.poses, 0)
    ends = to_local(pose, start), to_local(pose, end)
    return first_hit(solid.corners, solid.boxes, ends[0], ends[1])[0] == math.inf
