"""Taking out of the field what lies behind a wall, so that the mesh never has to be folded back."""

import math

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.definitions.parameters import SUPPORT
from ....solver.geometry.bvh import first_hit, nearest
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import parallel, prange, routine, shuffled
from ....solver.numerics.simd.vectors import Vec, dot, length
from ....solver.solids.placement import pose_at, to_local
from ..colliders import Collider
from ..liquid import PointGrid, run_beside, weight_at
from .marching import LEVEL, Blocks, node_at, origin_of
from .samples import Samples

_BEHIND = 2.4  # Spacings behind a wall at which mirror images can still make the field wet.
_SIGHT = 1.5  # Spacings within which any point may vouch for a node.


def hide_nodes(blocks: Blocks, samples: Samples, solids: list[Collider], half_tank: Floats) -> None:
    """Negate the field at the wet nodes that are outside the tank, or that no liquid can see."""
    _hide_outside(samples.grid, blocks, half_tank)
    volume = np.where(samples.reflections, np.float32(0), samples.volume)
    for solid in solids:
        _hide_behind(samples.grid, volume, blocks, solid)


@parallel
def _hide_outside(grid: PointGrid, blocks: Blocks, half: Floats) -> None:
    for block in prange(len(blocks.key)):
        _hide_block_outside(grid, blocks, half, block)


@routine
def _hide_block_outside(grid: PointGrid, blocks: Blocks, half: Floats, block: int) -> None:
    corner, field = origin_of(grid, blocks.key[block]), blocks.field
    for node in range(blocks.side**3):
        if field[block, node] > LEVEL:
            at = node_at(corner, blocks.side, node)
            if abs(at.x) > half[0] or abs(at.y) > half[1] or abs(at.z) > half[2]:
                field[block, node] *= -1


@parallel
def _hide_behind(grid: PointGrid, volume: Floats, blocks: Blocks, solid: Collider) -> None:
    for turn in prange(len(blocks.key)):
        _hide_block_behind(grid, volume, blocks, solid, shuffled(turn, len(blocks.key)))


@routine
def _hide_block_behind(
    grid: PointGrid, volume: Floats, blocks: Blocks, solid: Collider, block: int
) -> None:
    key, field, corner = blocks.key[block], blocks.field, origin_of(grid, blocks.key[block])
    middle = to_local(pose_at(solid.frames, 0), corner + SUPPORT / 2)
    if nearest(solid.corners, solid.boxes, middle, _BEHIND + 0.87 * SUPPORT)[0] < math.inf:
        for node in range(blocks.side**3):
            at = node_at(corner, blocks.side, node)
            if field[block, node] > LEVEL and _is_hidden(grid, volume, solid, key, at):
                field[block, node] *= -1


@routine
def _is_hidden(grid: PointGrid, volume: Floats, solid: Collider, key: int, at: Vec) -> bool:
    corners, boxes, frames, _ = solid
    density, least, closest, local = 0.0, math.inf, at, to_local(pose_at(frames, 0), at)
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = load(grid.position, j) - at
            if dot(away, away) < SUPPORT**2 and volume[j] > 0:
                density += volume[j] * weight_at(length(away))
                if dot(away, away) < least:
                    least, closest = dot(away, away), at + away
    if least == math.inf:
        return True
    if first_hit(corners, boxes, to_local(pose_at(frames, 0), closest), local)[0] == math.inf:
        return False
    for run in range(9 if least < _SIGHT**2 and density > LEVEL else 0):
        for j in run_beside(grid, key, run):
            away = load(grid.position, j) - at
            if dot(away, away) < _SIGHT**2 and volume[j] > 0:
                start = to_local(pose_at(frames, 0), at + away)
                if first_hit(corners, boxes, start, local)[0] == math.inf:
                    return False
    return True
