"""The pressure projection that keeps the liquid from compressing.

Pressure impulses q ≥ 0 change a field u by

    Δu_i = −Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i,

until the compression that it causes, plus a source term, is nowhere positive:

    Σ_j (u_i − u_j)·∇W_ij + u_i·∇λ_i + source_i ≤ 0.

The two operators are each other's transpose, so this is a convex problem. It is solved by
over-relaxed Gauss-Seidel: each particle in turn relaxes its error, and pushes its
neighbours at once. A row of eight floats holds two fields, (u, q) for velocities and again for
displacements, so that the second solve rides along with the first.
"""

from typing import NamedTuple, cast

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import (
    DENSITY_RELAXATION,
    DFSPH_MAX_SWEEPS,
    DFSPH_MIN_SWEEPS,
    DIVERGENCE_RELAXATION,
    MAX_COUNTED_ERROR,
    MAX_DENSITY_IMPULSE,
    MIN_INVERSE_ALPHA,
)
from ...neighbours.search import Pairs, row_of
from ...neighbours.tiles import ROUNDS, tiles_of
from ...simd.access import load, load_lanes, load_twice, prefetch, store, store_lanes
from ...simd.compiler import FIXED_POINT, helper, parallel, prange, routine, serial, signed
from ...simd.vectors import (
    WIDTH,
    Lanes,
    broadcast_fourth,
    broadcast_halves,
    dot,
    lane_of,
    vec,
    zero_lanes,
)
from ..boundaries.coupling import (
    BodyContacts,
    add_response,
    inverse_effective_mass,
    separation_rate,
)
from ..neighbourhood import Neighbourhood

_RELAXATION, _DENSITY_RELAXATION = np.float32(DIVERGENCE_RELAXATION), np.float32(DENSITY_RELAXATION)
_MAX_DENSITY_IMPULSE = np.float32(MAX_DENSITY_IMPULSE)
_NONE = cast(float, np.float32(0))
_AXES = np.array([1, 1, 1, 0] * 2, np.float32)  # The lanes that hold u.


class Problem(NamedTuple):
    position: Floats  # (n, 4) with 0 in the fourth lane
    fields: Floats  # (8n,) for each particle, velocity and q, displacement and q
    source: Floats  # (n, 2)
    gradient_sum: Floats  # (n, 4) Σ_j ∇W_ij + ∇λ_i, and 1/α


def empty_problem(position: Floats) -> Problem:
    fields, source = _aligned(WIDTH * len(position)), np.empty((len(position), 2), np.float32)
    return Problem(position, fields, source, np.empty_like(position))


@serial
def _aligned(count: int) -> Floats:
    """Numba, unlike NumPy, starts an array on 32 bytes. So no row lies across two cache lines."""
    return np.empty(count, np.float32)


def project(problem: Problem, near: Neighbourhood, bodies: BodyContacts, tolerance: float) -> int:
    """Solve in place, from the warm start of q in `fields`. Returns the number of sweeps.

    `tolerance` is on the velocities' mean error, in the units of their source term.
    """
    count, pairs = len(problem.position), near.pairs
    runs, starts = tiles_of(near.cells, pairs.row)
    longest, wet = _compute_alphas(problem, pairs, near.contacts.total), np.zeros(count, np.bool_)
    wet[bodies.particle] = True
    dry = (problem, pairs, 1 / tolerance, runs, starts, wet, longest)
    if not len(bodies.particle):
        return _sweep(*dry, DFSPH_MAX_SWEEPS)[0]
    for sweep in range(1, DFSPH_MAX_SWEEPS + 1):
        error = _sweep(*dry, 1)[1] + _sweep_wet(problem, pairs, bodies, longest) / tolerance
        if error <= count and sweep >= DFSPH_MIN_SWEEPS:
            break
    return sweep


@parallel
def _compute_alphas(problem: Problem, pairs: Pairs, boundary: Floats) -> int:
    """Find the gradient sums and α, and apply the warm start. Returns the longest row's length."""
    longest = 0
    for i in prange(len(boundary)):
        longest = max(longest, _compute_alpha(problem, pairs, boundary, signed(i)))
    return longest


@helper
def _compute_alpha(problem: Problem, pairs: Pairs, boundary: Floats, i: int) -> int:
    """DFSPH's alpha, α_i = 1 / (|Σ_j ∇W_ij + ∇λ_i|² + Σ_j |∇W_ij|²) (Bender & Koschier 2015).

    The warm start is applied in the same loop. Returns the length of the row.
    """
    (position, fields, _, gradient_sum), (row, other, slope) = problem, pairs
    x_i = load_twice(position, i)
    sums, squares, warm_start = zero_lanes(), zero_lanes(), zero_lanes()
    for k in row_of(row, i):
        prefetch(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            gradient = (x_i - load_twice(position, j)) * lane_of(g, lane)
            sums += gradient
            squares += gradient * gradient
            warm_start += gradient * broadcast_fourth(load_lanes(fields, WIDTH * j))
    summed = vec(lane_of(sums, 0), lane_of(sums, 1), lane_of(sums, 2)) + load(boundary, i)
    store(gradient_sum, i, summed)
    gradient_sum[i, 3] = max(dot(summed, summed) + _sum_of_half(squares, 0), MIN_INVERSE_ALPHA)
    u_i = load_lanes(fields, WIDTH * i)
    started = u_i - warm_start - _xyz_twice(gradient_sum, i) * broadcast_fourth(u_i)
    store_lanes(fields, WIDTH * i, started)
    return signed(row[i, 1]) - signed(row[i, 0])


@helper
def _sum_of_half(lanes: Lanes, half: int) -> float:
    return lane_of(lanes, 4 * half) + lane_of(lanes, 4 * half + 1) + lane_of(lanes, 4 * half + 2)


@helper
def _xyz_twice(rows: Floats, i: int) -> Lanes:
    return load_twice(rows, i) * load_lanes(_AXES, 0)


@helper
def _relax(
    problem: Problem, pairs: Pairs, i: int, separating: float, bodies_term: float, gradients: Floats
) -> tuple[float, float]:
    """q_i += ω·α_i·(compression + source term), within its bounds, and Δu for that change.

    Bodies take `separating` off the compression, and add their inverse effective mass to 1/α.
    `gradients` is room for a row's ∇W. Returns the change of the velocity's q, and the error.
    """
    (position, fields, source, gradient_sum), (row, other, slope) = problem, pairs
    x_i, u_i = load_twice(position, i), load_lanes(fields, WIDTH * i)
    sum_i = _xyz_twice(gradient_sum, i)
    # Two accumulators, so that each addition need not wait for the last.
    even, odd, first = sum_i * u_i, zero_lanes(), signed(row[i, 0])
    for k in row_of(row, i):
        prefetch(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            gradient = (x_i - load_twice(position, j)) * lane_of(g, lane)
            store_lanes(gradients, WIDTH * (k - first + lane), gradient)
            even, odd = odd, even - gradient * load_lanes(fields, WIDTH * j)
    compression, q, density_q = even + odd, lane_of(u_i, 3), lane_of(u_i, 7)
    inverse_alpha = gradient_sum[i, 3]
    excess = _sum_of_half(compression, 0) + source[i, 0] - separating
    change = max(excess * (_RELAXATION / (inverse_alpha + bodies_term)), -q)
    density_excess = _sum_of_half(compression, 1) + source[i, 1]
    density_change = density_excess * (_DENSITY_RELAXATION / inverse_alpha)
    density_change = min(max(density_change, -density_q), _MAX_DENSITY_IMPULSE - density_q)
    if change or density_change:
        changes = broadcast_halves(change, density_change)
        for k in row_of(row, i):
            for lane in range(WIDTH):
                at = WIDTH * other[np.uint64(k + lane)]
                push = load_lanes(gradients, WIDTH * (k - first + lane)) * changes
                store_lanes(fields, at, load_lanes(fields, at) + push)
        store_lanes(fields, WIDTH * i, u_i + (1.0 - load_lanes(_AXES, 0) - sum_i) * changes)
    return change, abs(change) * (inverse_alpha + bodies_term) * (1 / _RELAXATION)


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
    """Relax all that touch no body, up to `most` times over, until the mean weight·error is 1.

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
        if error / FIXED_POINT <= len(wet) and sweep >= DFSPH_MIN_SWEEPS:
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
                residual = _relax(problem, pairs, i, _NONE, _NONE, gradients)[1]
                error += int(min(residual * weight, MAX_COUNTED_ERROR) * FIXED_POINT)
    return error


@serial
def _sweep_wet(problem: Problem, pairs: Pairs, bodies: BodyContacts, longest: int) -> float:
    """Relax those that touch bodies, forwards and back. The bodies respond to each at once."""
    count, error = len(bodies.particle), 0.0
    body_change = np.zeros((bodies.solid.max() + 1, 6))
    gradients = np.empty(WIDTH * longest, np.float32)
    for wet in range(count):
        add_response(bodies, wet, problem.fields[WIDTH * bodies.particle[wet] + 3], body_change)
    for turn in range(2 * count):
        wet = min(turn, 2 * count - 1 - turn)
        separating = separation_rate(bodies, wet, body_change)
        bodies_term = inverse_effective_mass(bodies, wet)
        i = bodies.particle[wet]
        change, residual = _relax(problem, pairs, i, separating, bodies_term, gradients)
        add_response(bodies, wet, change, body_change)
        error += residual * (turn < count)
    return error
