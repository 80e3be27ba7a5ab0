"""The density φ = Σ_j V_j W(x − x_j), sampled in blocks of nodes.

There is a block for each cell of the grid that is near a sample, so memory follows the surface.
A node is inside if φ is above LEVEL there. One whose φ is negated lies behind a wall.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.neighbours.kernel import cubic_spline
from ....solver.numerics.neighbours.pages import index_keys, keys_from
from ....solver.numerics.neighbours.points import PointGrid, cell_of, origin_of, run_beside
from ....solver.numerics.simd.access import load, store_lanes
from ....solver.numerics.simd.compiler import (
    helper,
    parallel,
    prange,
    routine,
    serial,
    shuffled,
)
from ....solver.numerics.simd.vectors import WIDTH, Vec, dot, single, vec, zero_lanes
from ..liquid import FrameLiquid
from .nearby import list_nearby, list_weights, listed_at, room_in
from .samples import Samples
from .shell import CROWDED, NOT_DEEP, filling_at

LEVEL = 0.44  # Under a half, because the outermost particles crowd in on the others.
# Walls lie at round numbers, and a node on one is on neither side. So nodes shift by this share.
_PHASE = 0.381966
_PARTING = 0.02  # Of φ, so that the faces of two liquids do not coincide.
_BATCH = 64  # Blocks in a row read the same samples, but a glass needs many turns for its threads.


class Blocks(NamedTuple):
    """After the b blocks come l + 1 rows that stand for all others: empty, or full of a liquid."""

    key: Ints  # (b,)
    rising: Ints  # (b, 8) the row of the block at each corner's offset
    filling: Ints  # (b + 1 + l,) the number of the liquid that fills it, or NOT_DEEP
    density: Floats  # (b + 1 + l, side³ in whole vectors)
    side: int


def sample_density(liquid: FrameLiquid, samples: Samples, side: int) -> Blocks:
    """Sample φ, with `side` nodes along each cell."""
    grid, shell = samples.grid, liquid.shell
    key = np.sort(np.append(grid.key[:-1], shell.outskirts), kind="stable")
    for stride in (1, grid.row, grid.sheet):
        key = _dilated(key, stride)
    liquids = np.arange(NOT_DEEP, shell.filling.max(initial=NOT_DEEP) + 1, dtype=np.int16)
    filling = np.append(np.empty(len(key), np.int16), liquids)
    rising = np.empty((len(key), 8), np.int32)
    half = liquid.units.half_tank[None]
    _link(liquid.whole.grid, shell.filling, half, key, *index_keys(key), rising, filling)
    blocks = Blocks(key, rising, filling, np.empty((0, 0), np.float32), side)
    return _sampled(grid, samples.volume, np.minimum(samples.volume, 1), blocks, filling >= 0)


def split_density(samples: Samples, whole: Blocks, labels: Ints) -> Iterator[tuple[int, Blocks]]:
    """Yield each label of the samples, and the part of φ where its samples outweigh any other's."""
    present = np.flatnonzero(np.bincount(labels)).tolist()
    sampled = []
    for label in present:
        volume = samples.volume * (labels == label)
        crowding = np.where(labels == label, np.minimum(volume, 1), -CROWDED)
        is_full = whole.filling == label
        sampled.append(_sampled(samples.grid, volume, crowding, whole, is_full).density)
    for label, own in zip(present, sampled, strict=True):
        others = np.maximum.reduce([0 * own, *(each for each in sampled if each is not own)])
        part = np.minimum(np.abs(whole.density), (LEVEL - _PARTING + own - others).clip(0))
        yield label, whole._replace(density=np.copysign(part, whole.density))


def _sampled(
    grid: PointGrid, volume: Floats, crowding: Floats, blocks: Blocks, is_full: Flags
) -> Blocks:
    """Return the blocks with φ of these volumes (s,). It is 1 in deep ones that are full."""
    side = blocks.side
    nodes = np.full((3, side**3 + -(side**3) % WIDTH), 10 * SUPPORT, np.float32)
    nodes[:, : side**3] = (np.indices((side,) * 3)[::-1].reshape(3, -1) + _PHASE) * SUPPORT / side
    empty_and_full = np.outer((0, 1), nodes[0] < SUPPORT).astype(np.float32)
    density = empty_and_full.take(is_full.view(np.uint8), axis=0)
    before = np.zeros(len(crowding) + 1)
    np.cumsum(crowding, dtype=float, out=before[1:])
    rows = np.flatnonzero(blocks.filling[: len(blocks.key)] == NOT_DEEP)
    blocks = blocks._replace(density=density)
    _sample(grid, volume, before, nodes, blocks, rows)
    return blocks


@helper
def batches(rows: Ints) -> int:
    """Count the turns that a loop over `batch` takes."""
    return (len(rows) + _BATCH - 1) // _BATCH


@helper
def batch(turn: int, rows: Ints) -> tuple[int, int]:
    """Return the first and the end of the blocks' rows that a turn takes."""
    first = shuffled(turn, batches(rows)) * _BATCH
    return first, min(first + _BATCH, len(rows))


@helper
def node_at(origin: Vec, side: int, x: int, y: int, z: int) -> Vec:
    return origin + (vec(float(x), float(y), float(z)) + _PHASE) * (SUPPORT / side)


@serial
def _dilated(keys: Ints, stride: int) -> Ints:
    """Merge rising keys with those a `stride` below and above them, and drop the repeats."""
    merged = np.empty(3 * len(keys), np.int64)
    count = below = level = above = 0
    while above < len(keys):
        first = keys[below] - stride if below < len(keys) else 1 << 62
        second = keys[level] if level < len(keys) else 1 << 62
        third = keys[above] + stride
        least = min(first, second, third)
        merged[count] = least
        count += count == 0 or least != merged[count - 1]
        below += first == least
        level += second == least
        above += third == least
    return merged[:count].copy()


@parallel
def _link(
    whole: PointGrid,
    of_cells: Ints,
    half: Floats,
    keys: Ints,
    slots: Ints,
    pages: Ints,
    rising: Ints,
    filling: Ints,
) -> None:
    """Write each block's `rising` and `filling`, by the filling of the whole liquid's cells."""
    for block in prange(len(keys)):
        filling[block] = filling_at(whole, of_cells, load(half, 0), keys[block])
        for corner in range(8):
            key = keys[block] + corner % 2 + corner // 2 % 2 * whole.row + corner // 4 * whole.sheet
            first, end = keys_from(slots, pages, key, 1)
            if end > first:
                rising[block, corner] = first
            else:
                cell = cell_of(whole, key)
                rising[block, corner] = len(keys) + (of_cells[cell] + 1 if cell >= 0 else 0)


@parallel
def _sample(
    grid: PointGrid, volume: Floats, before: Floats, nodes: Floats, blocks: Blocks, rows: Ints
) -> None:
    """Write φ in these `rows` of the blocks. `before` sums the crowding up to each sample."""
    for turn in prange(batches(rows)):
        listed = np.empty((4, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = batch(turn, rows)
        for block in rows[first:end]:
            key, phi = blocks.key[block], blocks.density[block]
            if _is_deep(grid, before, key):
                _fill(phi, blocks.side)
            else:
                _sum_kernels(grid, volume, nodes, blocks.side, key, listed, others, phi)


@helper
def _is_deep(grid: PointGrid, before: Floats, key: int) -> bool:
    """Tell by the samples what the shell tells by the particles, whatever solids are near."""
    for run in range(11):
        points = run_beside(grid, key, run) if run < 9 else run_beside(grid, key + 2 * run - 19, 4)
        if before[points.stop] - before[points.start] < CROWDED:
            return False
    return True


@helper
def _fill(phi: Floats, side: int) -> None:
    for node in range(side**3):
        phi[node] = 1


@routine
def _sum_kernels(
    grid: PointGrid,
    volume: Floats,
    nodes: Floats,
    side: int,
    key: int,
    listed: Floats,
    others: Ints,
    phi: Floats,
) -> None:
    """Write φ at a block's `nodes` (3, side³ in whole vectors), which are given from its origin."""
    origin = origin_of(grid, key)
    low, high = node_at(origin, side, 0, 0, 0), node_at(origin, side, side - 1, side - 1, side - 1)
    count = list_nearby(grid, single(low), single(high), SUPPORT, listed, others)
    list_weights(volume, others, count, listed)
    for k in range(0, len(phi), WIDTH):
        at = listed_at(nodes, 0, k) + single(origin)
        sums = zero_lanes()
        for j in range(count):
            away = at - vec(listed[0, j], listed[1, j], listed[2, j])
            sums += cubic_spline(dot(away, away))[0] * listed[3, j]
        store_lanes(phi, k, sums)
