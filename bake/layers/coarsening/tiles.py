"""A short cut through the walls that lie along the world's axes.

They hold about half of all vertices, on a regular grid. Merging a tile of 3 × 3 of them into its
middle costs a tenth of what eight collapses do. A tile merges if the eight round it are like it.
"""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Ints
from ....solver.numerics.simd.access import lanes_below, load_lanes, load_row
from ....solver.numerics.simd.compiler import helper, routine, serial
from ....solver.numerics.simd.vectors import WIDTH, absolute, maximum, vec, zero_lanes
from .cells import empty_keys, key_of, slot_of
from .lattice import Vertices
from .tolerances import ALL_LANES, Values

_OFF_PLANE = 1e-4  # Spacings by which a tile's vertices may lie off its plane.
_OFF_NODE = 0.1  # Steps by which they may lie off the grid, and still turn no face over.


class _Tiles(NamedTuple):
    keys: Ints  # the hash table of the cubes of 3 × 3 × 3 nodes
    numbers: Ints  # the tile in each of its slots
    cubes: Ints  # (n, 3) each tile's indices
    counts: Ints  # (n,) how many vertices each has
    members: Ints  # (n, 27) the vertex at each node, with X running fastest, or −1
    middles: Ints  # (n,) the middle vertex of a tile that is whole and even, or −1


def tiled(vertices: Vertices, values: Values) -> Ints:
    """Return the vertex that each is merged into (v,), which is itself if it stays."""
    targets = np.arange(len(vertices.points), dtype=np.uint32)
    most = np.count_nonzero(vertices.is_on_wall) // 3 + 1
    keys = empty_keys(most)
    tiles = _Tiles(
        keys,
        np.empty(len(keys), np.int32),
        np.empty((most, 3), np.int32),
        np.zeros(most, np.int32),
        np.empty((most, 27), np.int32),
        np.full(most, -1, np.int32),
    )
    _merge(vertices, values, tiles, targets, np.empty(9, np.int32), np.empty(9, np.int32))
    return targets


@serial
def _merge(
    vertices: Vertices, values: Values, tiles: _Tiles, targets: Ints, own: Ints, around: Ints
) -> None:
    """Write the `targets`. `own` and `around` (9,) are scratch, for vertices in rows of three."""
    count = _fill(vertices, tiles)
    for tile in range(count):
        axis = _list_members(tiles, tile, own)
        if axis >= 0 and _is_even(vertices, values, axis, own, own, 1):
            tiles.middles[tile] = own[4]
    for tile in range(count):
        if tiles.middles[tile] >= 0:
            axis = _list_members(tiles, tile, own)
            if _list_around(tiles, tile, axis, around) and _is_even(
                vertices, values, axis, own, around, 3
            ):
                for k in range(9):
                    targets[own[k]] = own[4]


@helper
def _fill(vertices: Vertices, tiles: _Tiles) -> int:
    """Put the walls' vertices into their tiles, and count those. Too many mean no regular grid."""
    count = 0
    for vertex in range(len(vertices.points)):
        if vertices.is_on_wall[vertex]:
            at = load_row(vertices.points, vertex) * (1 / vertices.step)
            i, x = divmod(math.floor(at.x), 3)
            j, y = divmod(math.floor(at.y), 3)
            k, z = divmod(math.floor(at.z), 3)
            key = key_of(i, j, k, 0)
            slot = slot_of(tiles.keys, key)
            if tiles.keys[slot] < 0:
                if count == len(tiles.counts):
                    return 0
                tiles.keys[slot] = key
                tiles.numbers[slot] = count
                tiles.cubes[count, 0], tiles.cubes[count, 1], tiles.cubes[count, 2] = i, j, k
                for node in range(27):
                    tiles.members[count, node] = -1
                count += 1
            tiles.counts[tiles.numbers[slot]] += 1
            tiles.members[tiles.numbers[slot], x + 3 * y + 9 * z] = vertex
    return count


@helper
def _offset(axis: int, k: int) -> tuple[int, int, int]:
    """Return the k-th of nine offsets from the middle of a square that lies across an axis."""
    u, v = k % 3 - 1, k // 3 - 1
    return (0, u, v) if axis == 0 else (u, 0, v) if axis == 1 else (u, v, 0)


@routine
def _list_members(tiles: _Tiles, tile: int, own: Ints) -> int:
    """Write a tile's vertices to `own`, and return the axis that they lie across, or −1."""
    for axis in range(3 if tiles.counts[tile] == 9 else 0):
        for layer in range(-1, 2):
            middle = 13 + layer * (1, 3, 9)[axis]
            found = 0
            while found < 9:
                x, y, z = _offset(axis, found)
                own[found] = tiles.members[tile, middle + x + 3 * y + 9 * z]
                if own[found] < 0:
                    break
                found += 1
            if found == 9:
                return axis
    return -1


@helper
def _list_around(tiles: _Tiles, tile: int, axis: int, around: Ints) -> bool:
    """Write the middles of a tile and of those round it, and tell whether each has one."""
    cube = tiles.cubes[tile]
    for k in range(9):
        x, y, z = _offset(axis, k)
        slot = slot_of(tiles.keys, key_of(cube[0] + x, cube[1] + y, cube[2] + z, 0))
        around[k] = tiles.middles[tiles.numbers[slot]] if tiles.keys[slot] >= 0 else -1
        if around[k] < 0:
            return False
    return True


@routine
def _is_even(
    vertices: Vertices, values: Values, axis: int, own: Ints, others: Ints, steps: int
) -> bool:
    """Tell whether nine vertices, so many steps apart, lie on a tile's grid and have its label.

    Their values must also be those of the linear function that the tile's central differences give,
    to within half of their tolerances.
    """
    points, _, _, step = vertices
    table, weights, widths = values
    middle = load_row(points, own[4])
    for k in range(9):
        x, y, z = _offset(axis, k)
        off = load_row(points, others[k]) - middle - vec(1.0 * x, 1.0 * y, 1.0 * z) * (steps * step)
        off = absolute(off)
        height = off.x if axis == 0 else off.y if axis == 1 else off.z
        if height > _OFF_PLANE or off.x + off.y + off.z > _OFF_NODE * step:
            return False
        if points[others[k], 3] != points[own[4], 3]:
            return False
    width = weights.shape[1]
    worst = zero_lanes()
    for column in range(0, widths[1], WIDTH):
        rows = table[column:]
        value = load_lanes(rows, own[4] * width)
        along = (load_lanes(rows, own[5] * width) - load_lanes(rows, own[3] * width)) * (steps / 2)
        across = (load_lanes(rows, own[7] * width) - load_lanes(rows, own[1] * width)) * (steps / 2)
        for k in range(9):
            error = load_lanes(rows, others[k] * width) - value
            error -= along * (k % 3 - 1) + across * (k // 3 - 1)
            worst = maximum(worst, maximum(error, -error) * load_lanes(weights[1], column))
    return bool(lanes_below(worst, 0.5) == ALL_LANES)
