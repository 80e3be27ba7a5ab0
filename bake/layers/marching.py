"""The closed mesh on which φ = Σ_j V_j W(x − x_j) is about one half.

φ is sampled in blocks, one for each cell of the grid that is near a point, so memory follows the
liquid. Each node owns the vertices on its three rising edges, which fixes their order.
"""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.definitions.parameters import SUPPORT
from ...solver.simd.access import load, store
from ...solver.simd.compiler import helper, parallel, prange, routine, shuffled
from ...solver.simd.vectors import Vec, length, vec
from .cases import case_table
from .liquid import PointGrid, run_beside, weight_at

_LEVEL = 0.44  # Under a half, because the outermost particles crowd in on the rest.
_CROWDED = 17  # Points in a run of three cells, which hold 24 when full.
_COUNTS, _EDGES = case_table()


class Blocks(NamedTuple):
    key: Ints  # (b,)
    rising: Ints  # (b, 8) the block at each corner's offset; b if there is none
    field: Floats  # (b + 1, side³), and the last is empty
    side: int


def march(grid: PointGrid, volume: Floats, side: int) -> tuple[Floats, Ints]:
    """Vertices (v, 3) and triangles (t, 3), with `side` nodes along a cell."""
    key, strides = grid.key[:-1], np.array([1, grid.row, grid.sheet])
    for stride in strides:
        key = np.unique(np.concatenate([key - stride, key, key + stride]))
    wanted = key[:, None] + (np.arange(8)[:, None] >> np.arange(3) & 1) @ strides
    rising = np.searchsorted(key, wanted)
    rising[np.append(key, -1)[rising] != wanted] = len(key)
    blocks = Blocks(key, rising, np.zeros((len(key) + 1, side**3), np.float32), side)
    cases, counts = np.empty(blocks.field.shape, np.uint8), np.zeros((2, len(key) + 1), np.int64)
    _sample(grid, volume, blocks)
    _classify(blocks, cases, counts)
    firsts = counts.cumsum(axis=1)
    vertices, triangles = np.empty((firsts[0, -1], 3)), np.empty((firsts[1, -1], 3), np.int32)
    _connect(grid, blocks, cases, firsts, vertices, triangles)
    return vertices, triangles


@helper
def _origin(grid: PointGrid, key: int) -> Vec:
    x, y, z = key % grid.row, key % grid.sheet // grid.row, key // grid.sheet
    return load(grid.corner, 0) + vec(float(x), float(y), float(z)) * SUPPORT


@helper
def _beside(blocks: Blocks, block: int, node: int, corner: int) -> tuple[int, int]:
    """The block and the node at a corner of the cube that starts at a node."""
    side = blocks.side
    x, y, z = (
        node % side + corner % 2,
        node // side % side + corner // 2 % 2,
        node // side**2 + corner // 4,
    )
    over_x, over_y, over_z = x == side, y == side, z == side
    other = blocks.rising[block, over_x + 2 * over_y + 4 * over_z]
    return other, x - side * over_x + side * (y - side * over_y + side * (z - side * over_z))


@helper
def _crosses(case: int, axis: int) -> int:
    return (case ^ case >> (1 << axis)) & 1


@parallel
def _sample(grid: PointGrid, volume: Floats, blocks: Blocks) -> None:
    for turn in prange(len(blocks.key)):
        _sample_block(grid, volume, blocks, shuffled(turn, len(blocks.key)))


@routine
def _sample_block(grid: PointGrid, volume: Floats, blocks: Blocks, block: int) -> None:
    key, side, field, crowded = blocks.key[block], blocks.side, blocks.field, 0
    while crowded < 9 and len(run_beside(grid, key, crowded)) >= _CROWDED:
        crowded += 1
    if crowded == 9 and _is_walled_in(grid, key):
        for node in range(side**3):
            field[block, node] = 1
        return
    corner, pitch = _origin(grid, key), SUPPORT / side
    for run in range(9):
        for j in run_beside(grid, key, run):
            at = (load(grid.position, j) - corner) / pitch
            for z in range(max(int(at.z + 1) - side, 0), min(int(at.z + side + 1), side)):
                for y in range(max(int(at.y + 1) - side, 0), min(int(at.y + side + 1), side)):
                    for x in range(max(int(at.x + 1) - side, 0), min(int(at.x + side + 1), side)):
                        distance = length(at - vec(float(x), float(y), float(z))) * pitch
                        field[block, x + side * (y + side * z)] += volume[j] * weight_at(distance)


@helper
def _is_walled_in(grid: PointGrid, key: int) -> bool:
    """Whether the runs go on past both ends, so that no surface lies across them."""
    before, after = run_beside(grid, key - 1, 4), run_beside(grid, key + 1, 4)
    return min(len(before), len(after)) >= _CROWDED


@parallel
def _classify(blocks: Blocks, cases: Ints, counts: Ints) -> None:
    """Each cube's wet corners, and each block's count of vertices and triangles, one place on."""
    for turn in prange(len(blocks.key)):
        _classify_block(blocks, cases, counts, shuffled(turn, len(blocks.key)))


@routine
def _classify_block(blocks: Blocks, cases: Ints, counts: Ints, block: int) -> None:
    lowest, highest = 1.0, 0.0
    for corner in range(8):
        for node in range(blocks.side**3):
            value = blocks.field[blocks.rising[block, corner], node]
            lowest, highest = min(lowest, value), max(highest, value)
    for node in range(blocks.side**3):
        case = 0
        for corner in range(8 if lowest <= _LEVEL < highest else 0):
            case |= (blocks.field[_beside(blocks, block, node, corner)] > _LEVEL) << corner
        cases[block, node] = case
        counts[0, block + 1] += _crosses(case, 0) + _crosses(case, 1) + _crosses(case, 2)
        counts[1, block + 1] += _COUNTS[case]


@parallel
def _connect(
    grid: PointGrid, blocks: Blocks, cases: Ints, firsts: Ints, vertices: Floats, triangles: Ints
) -> None:
    owned = np.empty(cases.shape, np.int32)  # each node's first vertex
    for turn in prange(len(blocks.key)):
        block = shuffled(turn, len(blocks.key))
        _place_vertices(grid, blocks, cases, block, firsts[0, block], owned, vertices)
    for turn in prange(len(blocks.key)):
        block = shuffled(turn, len(blocks.key))
        _join_vertices(blocks, cases, block, firsts[1, block], owned, triangles)


@routine
def _place_vertices(
    grid: PointGrid,
    blocks: Blocks,
    cases: Ints,
    block: int,
    vertex: int,
    owned: Ints,
    vertices: Floats,
) -> None:
    side, field, corner = blocks.side, blocks.field, _origin(grid, blocks.key[block])
    for node in range(side**3):
        owned[block, node] = vertex
        for axis in range(3):
            if _crosses(cases[block, node], axis):
                here, there = field[block, node], field[_beside(blocks, block, node, 1 << axis)]
                share = min(max((_LEVEL - here) / (there - here), 0.01), 0.99)
                along = vec(share * (axis == 0), share * (axis == 1), share * (axis == 2))
                at = vec(float(node % side), float(node // side % side), float(node // side**2))
                store(vertices, vertex, corner + (at + along) * (SUPPORT / side))
                vertex += 1


@routine
def _join_vertices(
    blocks: Blocks, cases: Ints, block: int, triangle: int, owned: Ints, triangles: Ints
) -> None:
    for node in range(blocks.side**3):
        for each in range(_COUNTS[cases[block, node]]):
            for k in range(3):
                corner, axis = divmod(_EDGES[cases[block, node], each, k], 3)
                owner = _beside(blocks, block, node, corner)
                case = cases[owner]
                earlier = (axis > 0) * _crosses(case, 0) + (axis > 1) * _crosses(case, 1)
                triangles[triangle, k] = owned[owner] + earlier
            triangle += 1
