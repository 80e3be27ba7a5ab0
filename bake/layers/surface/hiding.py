"""Hiding the density behind the walls, so that the mesh never has to be folded back."""

import math

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.definitions.parameters import SUPPORT
from ....solver.geometry.bvh import first_hit, nearest
from ....solver.numerics.neighbours.kernel import cubic_spline
from ....solver.numerics.neighbours.points import PointGrid, origin_of, run_beside
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine, shuffled
from ....solver.numerics.simd.vectors import Vec, absolute, dot, maximum
from ....solver.solids.placement import pose_at, to_local
from ..colliders import Collider
from .blocks import LEVEL, Blocks, node_at
from .samples import Samples
from .shell import NOT_DEEP

_BEHIND = 2.4  # Spacings behind a wall at which mirror images can still put a node inside.
_SIGHT = 1.5  # Spacings within which any point may vouch for a node.


def hide_nodes(blocks: Blocks, samples: Samples, solids: list[Collider], half_tank: Floats) -> None:
    """Negate the density at the inner nodes that are beyond the tank, or that no liquid can see."""
    _hide_outside(samples.grid, blocks, half_tank)
    volume = samples.volume * (samples.reflections == 0) if solids else samples.volume
    for solid in solids:
        _hide_behind(samples.grid, volume, blocks, solid)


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
def _hide_behind(grid: PointGrid, volume: Floats, blocks: Blocks, solid: Collider) -> None:
    for turn in prange(len(blocks.key)):
        block = shuffled(turn, len(blocks.key))
        if blocks.filling[block] == NOT_DEEP:
            _hide_block_behind(grid, volume, blocks, solid, block)


@routine
def _hide_block_behind(
    grid: PointGrid, volume: Floats, blocks: Blocks, solid: Collider, block: int
) -> None:
    key = blocks.key[block]
    corner = origin_of(grid, key)
    middle = to_local(pose_at(solid.poses, 0), corner + SUPPORT / 2)
    if nearest(solid.corners, solid.boxes, middle, _BEHIND + 0.87 * SUPPORT)[0] < math.inf:
        side = blocks.side
        for node in range(side**3):
            at = node_at(corner, side, node % side, node // side % side, node // side**2)
            if blocks.density[block, node] > LEVEL and _is_hidden(grid, volume, solid, key, at):
                blocks.density[block, node] *= -1


@routine
def _is_hidden(grid: PointGrid, volume: Floats, solid: Collider, key: int, at: Vec) -> bool:
    """A node is hidden if the solid lies between it and all the liquid that is close to it."""
    corners, boxes, poses, _ = solid
    pose = pose_at(poses, 0)
    local = to_local(pose, at)
    density = 0.0
    least, closest = math.inf, at
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = load(grid.position, j) - at
            squared = dot(away, away)
            if squared < SUPPORT**2 and volume[j] > 0:
                density += volume[j] * cubic_spline(squared)[0]
                if squared < least:
                    least, closest = squared, at + away
    if least == math.inf:
        return True
    if first_hit(corners, boxes, to_local(pose, closest), local)[0] == math.inf:
        return False
    for run in range(9 if least < _SIGHT**2 and density > LEVEL else 0):
        for j in run_beside(grid, key, run):
            away = load(grid.position, j) - at
            if dot(away, away) < _SIGHT**2 and volume[j] > 0:
                start = to_local(pose, at + away)
                if first_hit(corners, boxes, start, local)[0] == math.inf:
                    return False
    return True
