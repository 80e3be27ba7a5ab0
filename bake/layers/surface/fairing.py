"""Smoothing a mesh, and giving it the liquid's volume, without pulling it off the walls."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load, load_row, load_twice, store
from ....solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange, signed
from ....solver.numerics.simd.vectors import WIDTH, Vec, dot, double, lane_of, length, vec
from .fans import Fans, corners_of, gradient_at
from .walls import Contact

_DEEPEST = 0.4  # A mesh shrinks by at most so many spacings.


def fair(vertices: Floats, contact: Contact, mobility: Floats, rounds: int) -> None:
    """Move x to Sx + S(x − Sx), which gives back what the smoother S takes from broad shapes.

    `mobility` (v,) is how freely each moves. Of those on walls, only the ones at the waterline
    move, along the wall. The rounds work on the small move d = Sx − x, for which float32 is enough.
    """
    fans = contact.fans
    free = np.flatnonzero(~contact.is_on_wall)
    waterline = np.flatnonzero(contact.is_on_wall & contact.is_at_waterline)
    rows = np.append(free, waterline)
    place = np.full(len(vertices), -1, np.int32)
    place[rows] = np.arange(len(rows), dtype=np.int32)
    start = np.zeros(len(rows) + 1, np.uint32)
    np.cumsum((np.diff(fans.start).take(rows) + (WIDTH - 1)) // WIDTH * WIDTH, out=start[1:])
    other = np.empty(start[-1], np.uint32)
    pulls = np.empty((len(rows), 4), np.float32)
    _list_neighbours(vertices, fans, rows, place, mobility, start, other, pulls)
    walls = contact.walls[waterline].astype(np.float32)

    def smoothed(moves: Floats) -> Floats:
        spare = np.zeros_like(moves)
        for _ in range(rounds):
            _relax(moves, start, other, pulls, walls, spare)
            moves, spare = spare, moves
        return moves

    once = smoothed(np.zeros_like(pulls))
    pulls[:, :3] = 0
    _shift(vertices, rows, once - smoothed(once.copy()), 1.0)


@parallel
def _list_neighbours(
    vertices: Floats,
    fans: Fans,
    rows: Ints,
    place: Ints,
    mobility: Floats,
    start: Ints,
    other: Ints,
    pulls: Floats,
) -> None:
    """List the n_i neighbours that move, of each of the `rows`, and fill up with the vertex itself.

    `pulls` (r, 4) gets Σ_j (x_j − x_i), and then 0.8 m_i / n_i for the mobility m.
    """
    for i in prange(len(rows)):
        at = load(vertices, rows[i])
        pull = at * 0.0
        end = signed(start[i])
        for k in corners_of(fans, rows[i]):
            if place[fans.before[k]] >= 0:
                pull += load(vertices, fans.before[k]) - at
                other[end] = place[fans.before[k]]
                end += 1
        for slot in range(end, start[signed(i) + 1]):
            other[slot] = i
        store(pulls, i, pull)
        pulls[i, 3] = 0.8 * mobility[rows[i]] / max(end - start[i], 1)


@parallel
def _relax(
    moves: Floats, start: Ints, other: Ints, pulls: Floats, walls: Floats, result: Floats
) -> None:
    """Write d_i + 0.8 m_i (ȳ_i − y_i), where y = x + d and ȳ is the neighbours' mean.

    The last vertices lie on `walls` (w, 3), and their moves keep to those.
    """
    free = len(moves) - len(walls)
    for i in prange(len(moves)):
        own = load_twice(moves, i)
        sums = load_twice(pulls, i)
        k = np.uint64(start[i])
        while k < start[i + np.uint64(1)]:
            ring = own * -float(WIDTH)
            for slot in range(WIDTH):
                ring += load_twice(moves, other[k + np.uint64(slot)])
            sums += ring
            k += np.uint64(WIDTH)
        pull = _vec_of(sums * pulls[i, 3])
        if signed(i) >= free:
            wall = load(walls, signed(i) - free)
            pull -= wall * dot(pull, wall)
        store(result, i, load_row(moves, i) + pull)


@helper
def _vec_of(lanes: Vec) -> Vec:
    return vec(lane_of(lanes, 0), lane_of(lanes, 1), lane_of(lanes, 2))


def shrink_to(volume: float, vertices: Floats, contact: Contact, shares: Floats) -> None:
    """Shrink a mesh to the particles' `volume`, in cubic spacings.

    Churning opens gaps among them, so the mesh holds more. Each vertex therefore moves inwards,
    along any wall, by its share of one depth.
    """
    inward = np.empty((len(vertices), 4), np.float32)
    held, area = _moves_inwards(vertices, contact.fans, contact.walls, shares, inward).sum(axis=0)
    if held > volume and area > 0:
        _shift(vertices, np.arange(len(vertices)), inward, min((held - volume) / area, _DEEPEST))


@parallel
def _moves_inwards(
    vertices: Floats, fans: Fans, walls: Floats, shares: Floats, inward: Floats
) -> Floats:
    """Write the moves d (v, 4), and return sums (chunks, 2) over the vertices.

    They are the volume V = Σ_i x_i·∂V/∂x_i / 3, and the area −Σ_i d_i·∂V/∂x_i.
    """
    sums = np.empty((chunks(len(vertices)), 2))
    for turn in prange(len(sums)):
        volume = area = 0.0
        first, end = chunk(turn, len(vertices))
        for i in range(first, end):
            outward = gradient_at(vertices, fans, i)
            wall = load(walls, i)
            move = (wall * dot(outward, wall) - outward) * (shares[i] / (length(outward) + 1e-12))
            store(inward, i, move)
            volume += dot(load(vertices, i), outward)
            area -= dot(move, outward)
        sums[turn, 0] = volume / 3
        sums[turn, 1] = area
    return sums


@parallel
def _shift(vertices: Floats, rows: Ints, moves: Floats, factor: float) -> None:
    for i in prange(len(rows)):
        store(vertices, rows[i], load(vertices, rows[i]) + double(load(moves, i)) * factor)
