"""The closed mesh on which the blocks' density is LEVEL, by marching cubes.

Each node owns the vertices on its three rising edges, which fixes their order. Only the blocks
that the surface *crosses* are marched through.
"""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.neighbours.points import PointGrid, origin_of
from ....solver.numerics.simd.access import store
from ....solver.numerics.simd.compiler import helper, parallel, prange, signed
from ....solver.numerics.simd.vectors import Vec, vec
from .blocks import LEVEL, Blocks, node_at
from .cases import case_table

_COUNTS, _EDGES = case_table()
_CORNERS, _AXES = np.divmod(_EDGES.astype(np.uint8), 3)


class _Cubes(NamedTuple):
    """The cubes of the c blocks that the surface crosses. Each cube starts at a node."""

    block: Ints  # (c,)
    place: Ints  # (rows of the blocks,) where each crossed one is among these
    steps: Ints  # (side³, 8, 2) for each corner of a cube, its block's offset and its node there
    case: Ints  # (c, side³) a bit for each inner corner
    owned: Ints  # (c, side³) the node's first vertex


def march(grid: PointGrid, blocks: Blocks) -> tuple[Floats, Ints, Floats]:
    """Return vertices (v, 3), triangles (t, 3), and the inner node that each vertex's edge leaves.

    On an edge that meets a wall within the liquid, the vertex is at the far end, to be clipped.
    """
    side = blocks.side
    inner = np.empty((len(blocks.density), side**2), np.uint8)
    crossed = np.flatnonzero(_find_crossed(blocks, inner))
    place = np.zeros(len(blocks.density), np.int32)
    place[crossed] = np.arange(len(crossed))
    shape = len(crossed), side**3
    cubes = _Cubes(
        crossed, place, _steps(side), np.empty(shape, np.uint8), np.empty(shape, np.int32)
    )
    counts = np.zeros((2, len(crossed) + 1), int)
    _classify(blocks, inner, cubes, counts)
    firsts = counts.cumsum(axis=1)
    vertices, anchors = np.empty((firsts[0, -1], 3)), np.empty((firsts[0, -1], 3))
    triangles = np.empty((firsts[1, -1], 3), np.int32)
    _connect(grid, blocks, cubes, firsts, vertices, anchors, triangles)
    return vertices, triangles, anchors


def _steps(side: int) -> Ints:
    nodes = np.indices((side,) * 3)[::-1].reshape(3, -1).T
    over, within = np.divmod(nodes[:, None] + (np.arange(8)[:, None] >> np.arange(3) & 1), side)
    return np.stack([over @ (1, 2, 4), within @ (1, side, side**2)], axis=2).astype(np.uint16)


@helper
def _crosses(case: int, axis: int) -> int:
    """Return 1 if the surface crosses the edge along an axis from a cube's first corner, or 0."""
    return (signed(case) ^ signed(case) >> (1 << axis)) & 1


@parallel
def _find_crossed(blocks: Blocks, inner: Ints) -> Flags:
    """Tell which blocks the surface may cross. `inner` gets the inner nodes' bits, by line."""
    _, rising, _, phi, side = blocks
    sides = np.empty(len(phi), np.uint8)  # 1 for any node outside, plus 2 for any inside
    for block in prange(len(phi)):
        found = 0
        for line in range(side * side):
            bits = 0
            for x in range(side):
                bits |= (phi[block, np.uint64(side * line + x)] > LEVEL) << x
            inner[block, line] = bits
            found |= (bits != (1 << side) - 1) + 2 * (bits != 0)
        sides[block] = found
    is_crossed = np.empty(len(rising), np.bool_)
    for block in prange(len(rising)):
        found = 0
        for corner in range(8):
            found |= sides[rising[block, corner]]
        is_crossed[block] = found == 3
    return is_crossed


@parallel
def _classify(blocks: Blocks, inner: Ints, cubes: _Cubes, counts: Ints) -> None:
    """Write the cubes' cases, and crossed block c's vertices and triangles to counts[:, c + 1]."""
    for each in prange(len(cubes.block)):
        rising = blocks.rising[cubes.block[each]]
        found = _classify_block(rising, inner, blocks.side, cubes.case[each])
        counts[0, signed(each) + 1], counts[1, signed(each) + 1] = found


@helper
def _classify_block(rising: Ints, inner: Ints, side: int, cases: Ints) -> tuple[int, int]:
    vertices = triangles = 0
    for z in range(side):
        for y in range(side):
            low, back = _line(rising, inner, side, y, z), _line(rising, inner, side, y + 1, z)
            top, far = (
                _line(rising, inner, side, y, z + 1),
                _line(rising, inner, side, y + 1, z + 1),
            )
            for x in range(side):
                case = (
                    low >> x & 3 | (back >> x & 3) << 2 | (top >> x & 3) << 4 | (far >> x & 3) << 6
                )
                cases[x + side * (y + side * z)] = case
                vertices += _crosses(case, 0) + _crosses(case, 1) + _crosses(case, 2)
                triangles += _COUNTS[case]
    return vertices, triangles


@helper
def _line(rising: Ints, inner: Ints, side: int, y: int, z: int) -> int:
    """Return the bits of a line of nodes, and then of the next block's. y and z may be `side`."""
    over = 2 * (y == side) + 4 * (z == side)
    line = (0 if y == side else y) + (0 if z == side else side * z)
    return signed(inner[rising[over], line]) | signed(inner[rising[over + 1], line]) << side


@parallel
def _connect(
    grid: PointGrid,
    blocks: Blocks,
    cubes: _Cubes,
    firsts: Ints,
    vertices: Floats,
    anchors: Floats,
    triangles: Ints,
) -> None:
    for each in prange(len(cubes.block)):
        origin = origin_of(grid, blocks.key[cubes.block[each]])
        _place_vertices(origin, blocks, cubes, signed(each), firsts[0, each], vertices, anchors)
    for each in prange(len(cubes.block)):
        _join_vertices(blocks, cubes, signed(each), firsts[1, each], triangles)


@helper
def _place_vertices(
    origin: Vec,
    blocks: Blocks,
    cubes: _Cubes,
    crossed: int,
    vertex: int,
    vertices: Floats,
    anchors: Floats,
) -> None:
    """Write a block's vertices from the number `vertex` on, and their inner nodes.

    A vertex lies (LEVEL − φ_in) / (|φ_out| − φ_in) of the way along its edge, from the inner node.
    """
    _, rising, _, phi, side = blocks
    block = cubes.block[crossed]
    x = y = z = 0
    for node in range(side * side * side):
        cubes.owned[crossed, node] = vertex
        for axis in range(3 if _COUNTS[cubes.case[crossed, node]] else 0):
            if _crosses(cubes.case[crossed, node], axis):
                offset, beyond = cubes.steps[node, 1 << axis, 0], cubes.steps[node, 1 << axis, 1]
                here, there = phi[block, node], phi[rising[block, offset], beyond]
                start = node_at(origin, side, x, y, z)
                along = vec(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
                along *= SUPPORT / side
                if there > LEVEL:
                    here, there = there, here
                    start, along = start + along, along * -1.0
                share = min(max((LEVEL - here) / (abs(there) - here), 0.02), 0.98)
                store(vertices, vertex, start + along * (1.0 if abs(there) > LEVEL else share))
                store(anchors, vertex, start)
                vertex += 1
        x = x + 1 if x + 1 < side else 0
        y = y if x else y + 1 if y + 1 < side else 0
        z += x == 0 and y == 0


@helper
def _join_vertices(
    blocks: Blocks, cubes: _Cubes, crossed: int, triangle: int, triangles: Ints
) -> None:
    rising = blocks.rising[cubes.block[crossed]]
    for node in range(cubes.case.shape[1]):
        own = cubes.case[crossed, node]
        for each in range(_COUNTS[own]):
            for k in range(3):
                corner, axis = _CORNERS[own, each, k], _AXES[own, each, k]
                owner = (
                    cubes.place[rising[cubes.steps[node, corner, 0]]],
                    cubes.steps[node, corner, 1],
                )
                case = cubes.case[owner]
                earlier = (axis > 0) * _crosses(case, 0) + (axis > 1) * _crosses(case, 1)
                triangles[triangle, k] = cubes.owned[owner] + earlier
            triangle += 1
