"""The pressure projection that keeps the liquid from compressing.

Pressure impulses q ≥ 0 change a field u by

    Δu_i = −Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i,

until the compression that it causes, plus a source, is nowhere positive:

    Σ_j (u_i − u_j)·∇W_ij + u_i·∇λ_i + source_i ≤ 0.

The two operators are each other's transpose, so this is a convex problem. It is solved by
over-relaxed Gauss-Seidel: each particle in turn mends its own compression, and pushes its
neighbours at once. A row of eight floats holds two fields, (u, q) for velocities and again for
displacements, so that the second solve rides along with the first.
"""

from typing import NamedTuple, cast

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...neighbours.search import Pairs, row_of
from ...neighbours.tiles import ROUNDS, tiles_of
from ...simd.access import fetch_ahead, load, load_lanes, load_twice, store, store_lanes
from ...simd.compiler import FIXED_POINT, helper, parallel, prange, routine, serial, signed
from ...simd.vectors import WIDTH, Lanes, dot, fourths, lane_of, no_lanes, side_by_side, vec
from ..backend import Neighbourhood
from ..boundaries.coupling import Links, give_way, softness, yielding

_LEAST_SWEEPS, _MOST_SWEEPS = 2, 200
_RELAXATION, _SHIFT_RELAXATION = np.float32(1.35), np.float32(0.5)  # ω, for each field
# A larger q would move particles further than the kernel's gradient holds.
_LARGEST_SHIFT = np.float32(0.04)
_NONE = cast(float, np.float32(0))
_WORST_ERROR = 1e3  # Tolerances, for one particle: the sum must fit its integer.
_AXES = np.array([1, 1, 1, 0] * 2, np.float32)  # The lanes that hold u.


class Problem(NamedTuple):
    position: Floats  # (n, 4) with nothing in the fourth lane
    fields: Floats  # (8n,) for each particle, velocity and q, displacement and q
    source: Floats  # (n, 2)
    own: Floats  # (n, 4) Σ_j ∇W_ij + ∇λ_i, and the stiffness


def empty_problem(position: Floats) -> Problem:
    fields, source = _aligned(WIDTH * len(position)), np.empty((len(position), 2), np.float32)
    return Problem(position, fields, source, np.empty_like(position))


@serial
def _aligned(count: int) -> Floats:
    """Numba, unlike NumPy, starts an array on 32 bytes. So no row lies across two cache lines."""
    return np.empty(count, np.float32)


def project(problem: Problem, near: Neighbourhood, links: Links, tolerance: float) -> int:
    """Solve in place, from the first guess of q in `fields`. Returns the number of sweeps.

    `tolerance` is on the velocities' mean error, in the units of their source. Bodies yield to the
    velocities' impulses through their `links`.
    """
    count, pairs = len(problem.position), near.pairs
    runs, starts = tiles_of(near.cells, pairs.row)
    longest, wet = _start(problem, pairs, near.contacts.wall), np.zeros(count, np.bool_)
    wet[links.particle] = True
    dry = (problem, pairs, 1 / tolerance, runs, starts, wet, longest)
    if not len(links.particle):
        return _sweep(*dry, _MOST_SWEEPS)[0]
    for sweep in range(1, _MOST_SWEEPS + 1):
        error = _sweep(*dry, 1)[1] + _sweep_wet(problem, pairs, links, longest) / tolerance
        if error <= count and sweep >= _LEAST_SWEEPS:
            break
    return sweep


@parallel
def _start(problem: Problem, pairs: Pairs, wall: Floats) -> int:
    """Apply the first guess, and find `own`. Returns the length of the longest row."""
    longest = 0
    for i in prange(len(wall)):
        longest = max(longest, _start_one(problem, pairs, wall, signed(i)))
    return longest


@helper
def _start_one(problem: Problem, pairs: Pairs, wall: Floats, i: int) -> int:
    """The stiffness |Σ_j ∇W_ij + ∇λ_i|² + Σ_j |∇W_ij|² is 1/α in Bender & Koschier (2015)."""
    (position, fields, _, own), (row, other, slope) = problem, pairs
    x_i, sums, squares, pushes = load_twice(position, i), no_lanes(), no_lanes(), no_lanes()
    for k in row_of(row, i):
        fetch_ahead(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            gradient = (x_i - load_twice(position, j)) * lane_of(g, lane)
            sums += gradient
            squares += gradient * gradient
            pushes += gradient * fourths(load_lanes(fields, WIDTH * j))
    whole = vec(lane_of(sums, 0), lane_of(sums, 1), lane_of(sums, 2)) + load(wall, i)
    store(own, i, whole)
    own[i, 3] = max(dot(whole, whole) + _sum_of_half(squares, 0), 0.1)
    u_i = load_lanes(fields, WIDTH * i)
    store_lanes(fields, WIDTH * i, u_i - pushes - _own(own, i) * fourths(u_i))
    return signed(row[i, 1]) - signed(row[i, 0])


@helper
def _sum_of_half(lanes: Lanes, half: int) -> float:
    return lane_of(lanes, 4 * half) + lane_of(lanes, 4 * half + 1) + lane_of(lanes, 4 * half + 2)


@helper
def _own(own: Floats, i: int) -> Lanes:
    return load_twice(own, i) * load_lanes(_AXES, 0)


@helper
def _mend(
    problem: Problem, pairs: Pairs, i: int, relief: float, soft: float, gradients: Floats
) -> tuple[float, float]:
    """q_i += ω·(compression + source)/stiffness, within its bounds, and Δu for that change.

    Bodies have already taken `relief` off the compression, and add `soft` to the stiffness.
    `gradients` is room for a row's ∇W. Returns the change of the velocity's q, and the error.
    """
    (position, fields, source, own), (row, other, slope) = problem, pairs
    x_i, u_i, own_i = load_twice(position, i), load_lanes(fields, WIDTH * i), _own(own, i)
    even, odd, first = own_i * u_i, no_lanes(), signed(row[i, 0])
    for k in row_of(row, i):
        fetch_ahead(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            gradient = (x_i - load_twice(position, j)) * lane_of(g, lane)
            store_lanes(gradients, WIDTH * (k - first + lane), gradient)
            even, odd = odd, even - gradient * load_lanes(fields, WIDTH * j)  # Two sums overlap.
    closing, q, shift_q, stiffness = even + odd, lane_of(u_i, 3), lane_of(u_i, 7), own[i, 3]
    excess = _sum_of_half(closing, 0) + source[i, 0] - relief
    change = max(excess * (_RELAXATION / (stiffness + soft)), -q)
    shift = (_sum_of_half(closing, 1) + source[i, 1]) * (_SHIFT_RELAXATION / stiffness)
    shift = min(max(shift, -shift_q), _LARGEST_SHIFT - shift_q)
    if change or shift:
        changes = side_by_side(change, shift)
        for k in row_of(row, i):
            for lane in range(WIDTH):
                at = WIDTH * other[np.uint64(k + lane)]
                push = load_lanes(gradients, WIDTH * (k - first + lane)) * changes
                store_lanes(fields, at, load_lanes(fields, at) + push)
        store_lanes(fields, WIDTH * i, u_i + (1.0 - load_lanes(_AXES, 0) - own_i) * changes)
    return change, abs(change) * (stiffness + soft) * (1 / _RELAXATION)


@parallel
def _sweep(
    problem: Problem,
    pairs: Pairs,
    weight: float,
    runs: Ints,
    starts: Ints,
    wet: Flags,
    longest: int,
    most: int,
) -> tuple[int, float]:
    """Mend all that touch no body, up to `most` times over, until the mean weight·error is 1.

    Returns the sweeps made, and the last one's Σ weight·error.
    """
    errors = np.zeros(starts.shape[1] - 1, np.int64)
    for sweep in range(1, most + 1):
        for stage in range(ROUNDS):
            for thread in prange(len(errors)):
                mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
                gradients = np.empty(WIDTH * longest, np.float32)
                errors[thread] += _sweep_runs(problem, pairs, weight, mine, wet, gradients)
        error = 0
        for each in range(len(errors)):
            error, errors[each] = error + errors[each], 0
        if error / FIXED_POINT <= len(wet) and sweep >= _LEAST_SWEEPS:
            break
    return sweep, error / FIXED_POINT


@routine
def _sweep_runs(
    problem: Problem, pairs: Pairs, weight: float, runs: Ints, wet: Flags, gradients: Floats
) -> int:
    error = 0
    for run in range(len(runs)):
        for i in range(runs[run, 0], runs[run, 1]):
            if not wet[i]:
                mended = _mend(problem, pairs, i, _NONE, _NONE, gradients)[1]
                error += int(min(mended * weight, _WORST_ERROR) * FIXED_POINT)
    return error


@serial
def _sweep_wet(problem: Problem, pairs: Pairs, links: Links, longest: int) -> float:
    """Mend those that touch bodies, there and back, and let the bodies answer each at once."""
    count, error = len(links.particle), 0.0
    yielded, gradients = np.zeros((links.solid.max() + 1, 6)), np.empty(WIDTH * longest, np.float32)
    for wet in range(count):
        give_way(links, wet, problem.fields[WIDTH * links.particle[wet] + 3], yielded)
    for turn in range(2 * count):
        wet = min(turn, 2 * count - 1 - turn)
        relief, soft = yielding(links, wet, yielded), softness(links, wet)
        change, mended = _mend(problem, pairs, links.particle[wet], relief, soft, gradients)
        give_way(links, wet, change, yielded)
        error += mended * (turn < count)
    return error
