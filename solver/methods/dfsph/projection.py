"""The two projections that keep the liquid's volume: of velocities, and of positions.

Pressure impulses q change a field u by

    m_i Δu_i = −Σ_j (q_i B_i + q_j B_j) ∇W_ij − q_i b_i,

until the compression that it causes, plus a source term, vanishes or q is at a bound:

    Σ_j (u_i − u_j)·B_i ∇W_ij + u_i·b_i + source_i = 0.

The two operators are each other's transpose, so this is a convex problem. It is solved by
over-relaxed Gauss-Seidel: each particle in turn relaxes its error, and pushes its neighbours at
once. A row of eight floats holds two fields, (u, q) for velocities and again for displacements,
so that the second solve rides along with the first. For displacements, B is I and m is 1.
"""

from typing import NamedTuple, cast

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...devices.cpu.boundaries.coupling import (
    BodyContacts,
    add_response,
    inverse_effective_mass,
    separation_rate,
)
from ...model.materials import INVERSE_MASS
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span
from ...numerics.simd.access import (
    lanes_at,
    load_lanes,
    load_row,
    load_twice,
    prefetch,
    store_lanes,
)
from ...numerics.simd.compiler import FIXED_POINT, helper, parallel, prange, routine, serial, signed
from ...numerics.simd.vectors import WIDTH, Lanes, broadcast_halves, lane_of, zero_lanes
from ..common.parameters import MAX_COUNTED_ERROR, VOID_DEFICIT
from .parameters import (
    DENSITY_RELAXATION,
    DENSITY_TOLERANCE,
    DFSPH_MAX_SWEEPS,
    DFSPH_MIN_SWEEPS,
    DIVERGENCE_RELAXATION,
    MAX_DENSITY_IMPULSE,
)

_RELAXATION, _DENSITY_RELAXATION = np.float32(DIVERGENCE_RELAXATION), np.float32(DENSITY_RELAXATION)
_MAX_DENSITY_IMPULSE, _VOID_DEFICIT = np.float32(MAX_DENSITY_IMPULSE), np.float32(VOID_DEFICIT)
_NONE, _ONE = cast(float, np.float32(0)), cast(float, np.float32(1))
_AXES = np.array([1, 1, 1, 0] * 2, np.float32)  # The lanes that hold u.
_LOWER_AXES = np.array([1, 1, 1, 0] + [0] * 4, np.float32)
_UPPER_IDENTITY = np.eye(3, WIDTH, 4, np.float32).ravel()


class Problem(NamedTuple):
    position: Floats  # (n, 4)
    fields: Floats  # (8n,) for each particle, velocity and q, displacement and q
    gradient_sums: Floats  # (8n,) for each field, Σ_j B∇W_ij + b, and 1/α
    # (3n, 4) B's columns. Their fourth lanes hold the velocity's source term, the density error,
    # and the velocity's least q.
    rows: Floats
    fluid: Floats  # as in `Step`


class Targets(NamedTuple):
    inverse_dt: float
    weight: float  # one over the tolerance of the velocities' mean error


def empty_problem(position: Floats, rows: Floats, fluid: Floats) -> Problem:
    size = WIDTH * len(position)
    return Problem(position, _aligned(size), _aligned(size), rows, fluid)


@serial
def _aligned(count: int) -> Floats:
    """Numba, unlike NumPy, starts an array on 32 bytes. So no row lies across two cache lines."""
    return np.empty(count, np.float32)


def project(
    problem: Problem,
    pairs: Pairs,
    tiles: tuple[Ints, Ints],
    bodies: BodyContacts,
    wet: Flags,
    targets: Targets,
) -> int:
    """Solve in place, until both mean errors are within tolerance. Returns the number of sweeps.

    The particles have had the warm start of q in `fields`, and the bodies have not. The density
    solve moves no body, so its error counts only where none is touched. `wet` marks the particles
    that touch one, and any ghosts.
    """
    count, longest = len(problem.position), _longest_row(pairs.row)
    dry = (problem, pairs, targets, *tiles, wet, longest)
    if not len(bodies.particle):
        return _sweep(*dry, DFSPH_MAX_SWEEPS)[0]
    for sweep in range(1, DFSPH_MAX_SWEEPS + 1):
        _, error, density_error = _sweep(*dry, 1)
        error += _sweep_wet(problem, pairs, targets, bodies, longest)
        if max(error, density_error) <= count and sweep >= DFSPH_MIN_SWEEPS:
            break
    return sweep


@serial
def _longest_row(row: Ints) -> int:
    longest = 0
    for i in range(len(row)):
        longest = max(longest, signed(row[i, 1]) - signed(row[i, 0]))
    return longest


@helper
def _sum_of_half(lanes: Lanes, half: int) -> float:
    return lane_of(lanes, 4 * half) + lane_of(lanes, 4 * half + 1) + lane_of(lanes, 4 * half + 2)


@helper
def _column(rows: Floats, i: int, axis: int) -> Lanes:
    """B's in the lower half, and I's in the upper."""
    own = load_twice(rows, 3 * i + axis) * load_lanes(_LOWER_AXES, 0)
    return own + load_lanes(_UPPER_IDENTITY, WIDTH * axis)


@helper
def _push(
    problem: Problem,
    pairs: Pairs,
    i: int,
    gradients: Floats,
    change: float,
    density_change: float,
    is_mixed: bool,
) -> None:
    """Δu_j = Δq·B∇W_ij / m_j, in both fields. `is_mixed` is a constant, so each loop is lean."""
    (row, other, _), fields, first = pairs, problem.fields, signed(pairs.row[i, 0])
    changes = broadcast_halves(change, density_change)
    for k in row_of(row, i):
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            if is_mixed:
                changes = broadcast_halves(change * problem.fluid[j, INVERSE_MASS], density_change)
            push = load_lanes(gradients, WIDTH * (k - first + lane)) * changes
            store_lanes(fields, WIDTH * j, load_lanes(fields, WIDTH * j) + push)


@helper
def _relax(
    problem: Problem,
    pairs: Pairs,
    targets: Targets,
    i: int,
    separating: float,
    bodies_term: float,
    gradients: Floats,
) -> tuple[float, float, float]:
    """q_i += ω·α_i·(compression + source term), within its bounds, and Δu for that change.

    Liquid with gaps may close them before q turns positive, but it never expands freely. Bodies
    take `separating` off the compression, and add their inverse effective mass to 1/α. `gradients`
    is room for a row's B∇W. Returns the change of the velocity's q, and both errors in tolerances.
    """
    (position, fields, gradient_sums, rows, fluid), (row, other, slope) = problem, pairs
    x_i, u_i = load_row(position, i), load_lanes(fields, WIDTH * i)
    by_x, by_y, by_z = _column(rows, i, 0), _column(rows, i, 1), _column(rows, i, 2)
    own = by_x * x_i.x + by_y * x_i.y + by_z * x_i.z
    sum_i = load_lanes(gradient_sums, WIDTH * i) * load_lanes(_AXES, 0)
    # Two accumulators, so that each addition need not wait for the last.
    even, odd, first = sum_i * u_i, zero_lanes(), signed(row[i, 0])
    for k in row_of(row, i):
        prefetch(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            x_j = load_row(position, j)
            gradient = (own - by_x * x_j.x - by_y * x_j.y - by_z * x_j.z) * lane_of(g, lane)
            store_lanes(gradients, WIDTH * (k - first + lane), gradient)
            even, odd = odd, even - gradient * load_lanes(fields, lanes_at(j))
    compression, q, density_q = even + odd, lane_of(u_i, 3), lane_of(u_i, 7)
    source, density_error, least = rows[3 * i, 3], rows[3 * i + 1, 3], rows[3 * i + 2, 3]
    gain = _RELAXATION / (gradient_sums[WIDTH * i + 3] + bodies_term)
    unbounded = q + (_sum_of_half(compression, 0) + source - separating) * gain
    closing = min(density_error + _VOID_DEFICIT, _NONE) * targets.inverse_dt * gain
    change = max(unbounded + closing, min(unbounded, _NONE), least) - q
    density_gain = _DENSITY_RELAXATION / gradient_sums[WIDTH * i + 7]
    density_change = (_sum_of_half(compression, 1) + density_error) * density_gain
    density_change = min(max(density_change, -density_q), _MAX_DENSITY_IMPULSE - density_q)
    if change or density_change:
        changes = broadcast_halves(change, density_change)
        if len(fluid) > 1:
            _push(problem, pairs, i, gradients, change, density_change, True)
        else:
            _push(problem, pairs, i, gradients, change, density_change, False)
        own = sum_i * broadcast_halves(fluid[min(i, len(fluid) - 1), INVERSE_MASS], _ONE)
        store_lanes(fields, WIDTH * i, u_i + (1.0 - load_lanes(_AXES, 0) - own) * changes)
    residual = abs(density_change) / density_gain * (1 / DENSITY_TOLERANCE)
    return change, abs(change) / gain * targets.weight, residual


@parallel
def _sweep(
    problem: Problem,
    pairs: Pairs,
    targets: Targets,
    runs: Ints,
    starts: Ints,
    wet: Flags,
    longest: int,
    most: int,
) -> tuple[int, float, float]:
    """Relax all that touch no body, up to `most` times over, until both mean errors are 1.

    Returns the sweeps made, and the last one's summed errors.
    """
    errors = np.zeros((starts.shape[1] - 1, 2), np.int64)
    for sweep in range(1, most + 1):
        for stage in range(ROUNDS):
            for thread in prange(len(errors)):
                mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
                gradients = np.empty(WIDTH * longest, np.float32)
                _sweep_runs(problem, pairs, targets, mine, wet, gradients, errors[thread])
        error = density_error = 0
        for each in range(len(errors)):
            error, errors[each, 0] = error + errors[each, 0], 0
            density_error, errors[each, 1] = density_error + errors[each, 1], 0
        if max(error, density_error) / FIXED_POINT <= len(wet) and sweep >= DFSPH_MIN_SWEEPS:
            break
    return sweep, error / FIXED_POINT, density_error / FIXED_POINT


@helper
def _counted(error: float) -> int:
    return int(min(error, MAX_COUNTED_ERROR) * FIXED_POINT)


@routine
def _sweep_runs(
    problem: Problem,
    pairs: Pairs,
    targets: Targets,
    runs: Ints,
    wet: Flags,
    gradients: Floats,
    errors: Ints,
) -> None:
    summed = density_summed = 0
    for run in range(len(runs)):
        for i in span(runs, run):
            if not wet[i]:
                _, error, density_error = _relax(
                    problem, pairs, targets, i, _NONE, _NONE, gradients
                )
                summed += _counted(error)
                density_summed += _counted(density_error)
    errors[0] += summed
    errors[1] += density_summed


@serial
def _sweep_wet(
    problem: Problem, pairs: Pairs, targets: Targets, bodies: BodyContacts, longest: int
) -> float:
    """Relax those that touch bodies, forwards and back. The bodies respond to each at once."""
    count, summed = len(bodies.particle), 0.0
    body_change = np.zeros((bodies.solid.max() + 1, 6))
    gradients = np.empty(WIDTH * longest, np.float32)
    for wet in range(count):
        add_response(bodies, wet, problem.fields[WIDTH * bodies.particle[wet] + 3], body_change)
    for turn in range(2 * count):
        wet = min(turn, 2 * count - 1 - turn)
        separating = separation_rate(bodies, wet, body_change)
        bodies_term = inverse_effective_mass(bodies, wet)
        i = bodies.particle[wet]
        change, error, _ = _relax(problem, pairs, targets, i, separating, bodies_term, gradients)
        add_response(bodies, wet, change, body_change)
        summed += error * (turn < count)
    return summed
