"""The closed mesh on which the density φ = Σ_j V_j W(x − x_j) is about one half.

φ is sampled in blocks, one for each cell of the grid that is near a point, so memory follows the
liquid. Each node owns the vertices on its three rising edges, which fixes their order.
A node is inside if φ is above LEVEL there. One whose φ is negated lies behind a wall.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.neighbours.kernel import cubic_spline
from ....solver.numerics.neighbours.points import PointGrid, run_beside
from ....solver.numerics.simd.access import load, load_lanes, store, store_lanes
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine, shuffled
from ....solver.numerics.simd.vectors import WIDTH, Vec, dot, double, maximum, minimum, single, vec
from .cases import case_table

LEVEL = 0.44  # Under a half, because the outermost particles crowd in on the others.
# Walls lie at round numbers, and a node on one is on neither side. So nodes shift by this share.
_PHASE = 0.381966
_CROWDED = 17  # Particles' worth of points in a run of three cells, which hold 24 when full.
_PARTING = 0.02  # Of φ, so that the faces of two liquids do not coincide.
_COUNTS, _EDGES = case_table()


class Blocks(NamedTuple):
    key: Ints  # (b,)
    rising: Ints  # (b, 8) the block at each corner's offset; b if there is none
    density: Floats  # (b + 1, side³ in whole vectors), and the last is empty
    side: int


def sample_density(grid: PointGrid, volume: Floats, side: int, counts: Any = True) -> Blocks:
    """Sample φ of the points that count, with `side` nodes along each cell."""
    key = grid.key[:-1]
    strides = np.array([1, grid.row, grid.sheet])
    for stride in strides:
        key = np.unique(np.concatenate([key - stride, key, key + stride]))
    wanted = key[:, None] + (np.arange(8)[:, None] >> np.arange(3) & 1) @ strides
    rising = np.searchsorted(key, wanted)
    rising[np.append(key, -1)[rising] != wanted] = len(key)
    nodes = np.full((3, side**3 + -(side**3) % WIDTH), 10 * SUPPORT, np.float32)
    nodes[:, : side**3] = (np.indices((side,) * 3)[::-1].reshape(3, -1) + _PHASE) * SUPPORT / side
    blocks = Blocks(key, rising, np.zeros((len(key) + 1, nodes.shape[1]), np.float32), side)
    crowding = np.where(counts, np.minimum(volume, 1), -_CROWDED)
    _sample(grid, volume * counts, np.append(0, crowding.cumsum(dtype=float)), nodes, blocks)
    return blocks


def split_density(
    grid: PointGrid, volume: Floats, whole: Blocks, labels: Ints
) -> Iterator[tuple[int, Blocks]]:
    """Yield each label of the points, and the part of φ where its points outweigh any other's."""
    present = np.unique(labels).tolist()
    sampled = [sample_density(grid, volume, whole.side, labels == each).density for each in present]
    for label, own in zip(present, sampled, strict=True):
        others = np.maximum.reduce([0 * own, *(each for each in sampled if each is not own)])
        part = np.minimum(np.abs(whole.density), (LEVEL - _PARTING + own - others).clip(0))
        yield label, whole._replace(density=np.copysign(part, whole.density))


def march(grid: PointGrid, blocks: Blocks) -> tuple[Floats, Ints, Floats]:
    """Return vertices (v, 3), triangles (t, 3), and the inner node that each vertex's edge leaves.

    On an edge that meets a wall within the liquid, the vertex is at the far end, to be clipped.
    """
    cases = np.empty(blocks.density.shape, np.uint8)
    counts = np.zeros((2, len(blocks.density)), int)
    _classify(blocks, cases, counts)
    firsts = counts.cumsum(axis=1)
    ends = np.empty((2 * firsts[0, -1], 3))
    triangles = np.empty((firsts[1, -1], 3), np.int32)
    _connect(grid, blocks, cases, firsts, ends, triangles)
    return ends[: firsts[0, -1]], triangles, ends[firsts[0, -1] :]


@helper
def origin_of(grid: PointGrid, key: int) -> Vec:
    x, y, z = key % grid.row, key % grid.sheet // grid.row, key // grid.sheet
    return load(grid.corner, 0) + vec(float(x), float(y), float(z)) * SUPPORT


@helper
def node_at(corner: Vec, side: int, node: int) -> Vec:
    at = vec(float(node % side), float(node // side % side), float(node // side**2))
    return corner + (at + _PHASE) * (SUPPORT / side)


@helper
def _beside(blocks: Blocks, block: int, node: int, corner: int) -> tuple[int, int]:
    """Return the block and the node at a corner of the cube that starts at a node."""
    side = blocks.side
    x = node % side + corner % 2
    y = node // side % side + corner // 2 % 2
    z = node // side**2 + corner // 4
    over_x, over_y, over_z = x == side, y == side, z == side
    other = blocks.rising[block, over_x + 2 * over_y + 4 * over_z]
    return other, x - side * over_x + side * (y - side * over_y + side * (z - side * over_z))


@helper
def _crosses(case: int, axis: int) -> int:
    """Return 1 if the surface crosses the edge along an axis from a cube's first corner, or 0."""
    return (case ^ case >> (1 << axis)) & 1


@parallel
def _sample(grid: PointGrid, volume: Floats, before: Floats, nodes: Floats, blocks: Blocks) -> None:
    for turn in prange(len(blocks.key)):
        _sample_block(grid, volume, before, nodes, blocks, shuffled(turn, len(blocks.key)))


@routine
def _sample_block(
    grid: PointGrid, volume: Floats, before: Floats, nodes: Floats, blocks: Blocks, block: int
) -> None:
    """Write φ at a block's nodes. `before` has the volume of all the points before each."""
    key = blocks.key[block]
    side = blocks.side
    phi = blocks.density
    crowded = 0
    while crowded < 9 and _is_crowded(grid, before, key, crowded):
        crowded += 1
    # The middle run must go on past both ends too, so that no surface lies across the runs.
    is_deep = crowded == 9 and _is_crowded(grid, before, key - 1, 4)
    if is_deep and _is_crowded(grid, before, key + 1, 4):
        for node in range(side**3):
            phi[block, node] = 1
        return
    corner = origin_of(grid, key)
    own = phi[block]
    xs, ys, zs = nodes[0], nodes[1], nodes[2]
    low, high = vec(xs[0], ys[0], zs[0]), vec(xs[side - 1], xs[side - 1], xs[side - 1])
    for run in range(9):
        for j in run_beside(grid, key, run):
            at = single(double(load(grid.position, j)) - corner)
            gap = at - minimum(maximum(at, low), high)
            is_felt = dot(gap, gap) < SUPPORT**2 and volume[j] != 0
            for k in range(0, len(own) if is_felt else 0, WIDTH):
                away = at - vec(load_lanes(xs, k), load_lanes(ys, k), load_lanes(zs, k))
                weight = cubic_spline(minimum(dot(away, away), SUPPORT**2))[0]
                store_lanes(own, k, load_lanes(own, k) + weight * volume[j])


@helper
def _is_crowded(grid: PointGrid, before: Floats, key: int, run: int) -> bool:
    points = run_beside(grid, key, run)
    return before[points.stop] - before[points.start] >= _CROWDED


@parallel
def _classify(blocks: Blocks, cases: Ints, counts: Ints) -> None:
    """Write each cube's inner corners, and block b's vertices and triangles to counts[:, b + 1]."""
    sides = np.zeros(len(blocks.density), np.uint8)  # 1 for any node outside, plus 2 for any inside
    for block in prange(len(blocks.density)):
        for node in range(blocks.side**3):
            sides[block] |= 1 + (blocks.density[block, node] > LEVEL)
    for turn in prange(len(blocks.key)):
        _classify_block(blocks, sides, cases, counts, shuffled(turn, len(blocks.key)))


@routine
def _classify_block(blocks: Blocks, sides: Ints, cases: Ints, counts: Ints, block: int) -> None:
    kinds = 0
    for corner in range(8):
        kinds |= sides[blocks.rising[block, corner]]
    for node in range(blocks.side**3):
        case = 0
        for corner in range(8 if kinds == 3 else 0):
            case |= (blocks.density[_beside(blocks, block, node, corner)] > LEVEL) << corner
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
        corner = origin_of(grid, blocks.key[block])
        _place_vertices(corner, blocks, cases, block, firsts[0, block], owned, vertices)
    for turn in prange(len(blocks.key)):
        block = shuffled(turn, len(blocks.key))
        _join_vertices(blocks, cases, block, firsts[1, block], owned, triangles)


@routine
def _place_vertices(
    corner: Vec, blocks: Blocks, cases: Ints, block: int, vertex: int, owned: Ints, ends: Floats
) -> None:
    """Write a block's vertices to the first half of `ends`, and their inner nodes to the second.

    A vertex lies (LEVEL − φ_in) / (|φ_out| − φ_in) of the way along its edge, from the inner node.
    """
    side = blocks.side
    phi = blocks.density
    for node in range(side**3):
        owned[block, node] = vertex
        for axis in range(3):
            if _crosses(cases[block, node], axis):
                here, there = phi[block, node], phi[_beside(blocks, block, node, 1 << axis)]
                start = node_at(corner, side, node)
                along = vec(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
                along *= SUPPORT / side
                if there > LEVEL:
                    here, there = there, here
                    start, along = start + along, along * -1.0
                share = min(max((LEVEL - here) / (abs(there) - here), 0.02), 0.98)
                store(ends, vertex, start + along * (1.0 if abs(there) > LEVEL else share))
                store(ends, len(ends) // 2 + vertex, start)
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
