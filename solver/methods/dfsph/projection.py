"""The two projections that keep the liquid's volume: of velocities, and of positions.

Pressure impulses q change the velocities u by

    m_i Δu_i = −Σ_j (q_i B_i + q_j B_j) ∇W_ij − q_i b_i,

until the compression that it causes, plus a source term, vanishes or q is at a bound:

    Σ_j (u_i − u_j)·B_i ∇W_ij + u_i·b_i + source_term_i = 0.

The two operators are each other's transpose, so this is a convex problem. It is solved by
over-relaxed Gauss-Seidel: each particle in turn relaxes its error, and pushes its neighbours at
once. A row of eight floats holds (u, q) twice, for velocities and again for displacements, so
that the second solve rides along with the first. For displacements, B is I and m is 1.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...devices.cpu.boundaries import coupling
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import BodyContacts
from ...devices.formulas import bounded
from ...model.materials import INVERSE_MASS
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span
from ...numerics.simd.access import (
    lanes_at,
    load,
    load_lanes,
    load_row,
    load_twice,
    prefetch,
    store,
    store_lanes,
)
from ...numerics.simd.compiler import FIXED_POINT, helper, parallel, prange, routine, serial, signed
from ...numerics.simd.vectors import ONE, WIDTH, ZERO, Lanes, broadcast_halves, lane_of, zero_lanes
from ...solids.placement import Motion
from ..common.formulas import closing_rate
from ..common.parameters import MAX_COUNTED_ERROR
from .formulas import source_term_of
from .parameters import (
    DENSITY_RELAXATION,
    DENSITY_TOLERANCE,
    DFSPH_MAX_SWEEPS,
    DFSPH_MIN_SWEEPS,
    DIVERGENCE_RELAXATION,
    MAX_DENSITY_IMPULSE,
)

_RELAXATION, _DENSITY_RELAXATION = np.float32(DIVERGENCE_RELAXATION), np.float32(DENSITY_RELAXATION)
_MAX_DENSITY_IMPULSE = np.float32(MAX_DENSITY_IMPULSE)
_NO_BODIES = ZERO, ZERO
_AXES = np.array([1, 1, 1, 0] * 2, np.float32)  # The lanes that hold u.
_LOWER_AXES = np.array([1, 1, 1, 0] + [0] * 4, np.float32)
_UPPER_IDENTITY = np.eye(3, WIDTH, 4, np.float32).ravel()
# The first lanes of what a particle has in `projected`; and the terms in its `rows`.
VELOCITY, IMPULSE, DISPLACEMENT, DENSITY_IMPULSE = 0, 3, 4, 7
SOURCE_TERM, DENSITY_ERROR, LEAST_IMPULSE = range(3)
Two = tuple[float, float]


class System(NamedTuple):
    position: Floats  # (n, 4)
    projected: Floats  # (8n,) for each particle, velocity and q, displacement and q
    gradient_sums: Floats  # (8n,) in the same lanes, Σ_j B∇W_ij + b and 1/α, for each solve
    rows: Floats  # (3n, 4) B's columns, each with a `term` in its fourth lane
    fluid: Floats  # as in `Step`
    is_spared: Flags  # (n,) from the parallel sweeps: it touches a free body, or is a ghost


class Targets(NamedTuple):
    inverse_dt: float
    weight: float  # one over the tolerance of the velocities' mean error
    longest: int  # the most pairs in a row


@helper
def term(rows: Floats, i: int, which: int) -> float:
    return rows[3 * i + which, 3]


@helper
def set_term(rows: Floats, i: int, which: int, value: float) -> None:
    rows[3 * i + which, 3] = value


@serial
def empty_system(position: Floats, rows: Floats, fluid: Floats, is_spared: Flags) -> System:
    """Allocate in Numba, which unlike NumPy aligns to 32 bytes, so no row spans two cache lines."""
    projected = np.empty(WIDTH * len(position), np.float32)
    return System(position, projected, np.empty_like(projected), rows, fluid, is_spared)


@parallel
def pose(
    system: System, velocity: Floats, contacts: Contacts, motion: Motion, feedback: float
) -> None:
    """Give the system its source terms, and the velocities that the forces have left."""
    rows = system.rows
    projected = system.projected.reshape(-1, WIDTH)
    for turn in prange(len(velocity)):
        i = signed(turn)
        x_i = load(system.position, i)
        by_solids = coupling.boundary_density_rate(contacts, motion.poses, motion.velocity, i, x_i)
        source_term = source_term_of(term(rows, i, DENSITY_ERROR), feedback, by_solids)
        set_term(rows, i, SOURCE_TERM, source_term)
        store(projected, i, load(velocity, i))


def project(
    system: System, pairs: Pairs, tiles: tuple[Ints, Ints], bodies: BodyContacts, targets: Targets
) -> int:
    """Solve in place, until both mean errors are within tolerance. Returns the number of sweeps.

    The particles have had the warm start of q in `projected`, and the bodies have not. The density
    solve moves no body, so its error counts only where none is touched.
    """
    if not len(bodies.particle):
        return _sweep(system, pairs, targets, *tiles, DFSPH_MAX_SWEEPS)[0]
    for sweep in range(1, DFSPH_MAX_SWEEPS + 1):
        _, error, density_error = _sweep(system, pairs, targets, *tiles, 1)
        error += _sweep_coupled(system, pairs, targets, bodies)
        if max(error, density_error) <= len(system.position) and sweep >= DFSPH_MIN_SWEEPS:
            break
    return sweep


@helper
def _sum_from(lanes: Lanes, first: int) -> float:
    return lane_of(lanes, first) + lane_of(lanes, first + 1) + lane_of(lanes, first + 2)


@helper
def _column(rows: Floats, i: int, axis: int) -> Lanes:
    """Load a column of B into the lower half of the lanes, and one of I into the upper."""
    own = load_twice(rows, 3 * i + axis) * load_lanes(_LOWER_AXES, 0)
    return own + load_lanes(_UPPER_IDENTITY, WIDTH * axis)


@helper
def _push(
    system: System, pairs: Pairs, i: int, gradients: Floats, both: Two, is_mixed: bool
) -> None:
    """Add Δq·B∇W_ij / m_j to u_j in both solves. `is_mixed` is a constant, so each loop is lean."""
    row, other, _ = pairs
    projected = system.projected
    first = signed(row[i, 0])
    changes = broadcast_halves(both[0], both[1])
    for k in row_of(row, i):
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            if is_mixed:
                changes = broadcast_halves(both[0] * system.fluid[j, INVERSE_MASS], both[1])
            push = load_lanes(gradients, WIDTH * (k - first + lane)) * changes
            store_lanes(projected, WIDTH * j, load_lanes(projected, WIDTH * j) + push)


@helper
def _relax(
    system: System, pairs: Pairs, targets: Targets, i: int, by_bodies: Two, gradients: Floats
) -> tuple[float, float, float]:
    """Add ω·α_i·(compression + source term) to q_i, within its bounds, and push the neighbours.

    Bodies take `separating` off the compression, and add their inverse effective mass to 1/α.
    `gradients` is room for a row's B∇W. Returns the change of the velocity's q, and both errors in
    tolerances.
    """
    position, projected, gradient_sums, rows, fluid, _ = system
    row, other, slope = pairs
    separating, yielding = by_bodies
    x_i, u_i = load_row(position, i), load_lanes(projected, WIDTH * i)
    by_x, by_y, by_z = _column(rows, i, 0), _column(rows, i, 1), _column(rows, i, 2)
    own = by_x * x_i.x + by_y * x_i.y + by_z * x_i.z
    sum_i = load_lanes(gradient_sums, WIDTH * i) * load_lanes(_AXES, 0)
    # Two accumulators, so that each addition need not wait for the last.
    even, odd = sum_i * u_i, zero_lanes()
    first = signed(row[i, 0])
    for k in row_of(row, i):
        prefetch(other, k)
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            x_j = load_row(position, j)
            gradient = (own - by_x * x_j.x - by_y * x_j.y - by_z * x_j.z) * lane_of(g, lane)
            store_lanes(gradients, WIDTH * (k - first + lane), gradient)
            even, odd = odd, even - gradient * load_lanes(projected, lanes_at(j))
    compression = even + odd
    q, density_q = lane_of(u_i, IMPULSE), lane_of(u_i, DENSITY_IMPULSE)
    source_term, density_error = term(rows, i, SOURCE_TERM), term(rows, i, DENSITY_ERROR)
    gain = _RELAXATION / (gradient_sums[WIDTH * i + IMPULSE] + yielding)
    unbounded = q + (_sum_from(compression, VELOCITY) + source_term - separating) * gain
    closing = closing_rate(density_error, targets.inverse_dt) * gain
    change = bounded(unbounded, closing, term(rows, i, LEAST_IMPULSE)) - q
    density_gain = _DENSITY_RELAXATION / gradient_sums[WIDTH * i + DENSITY_IMPULSE]
    density_change = (_sum_from(compression, DISPLACEMENT) + density_error) * density_gain
    density_change = min(max(density_change, -density_q), _MAX_DENSITY_IMPULSE - density_q)
    if change or density_change:
        changes = broadcast_halves(change, density_change)
        if len(fluid) > 1:
            _push(system, pairs, i, gradients, (change, density_change), True)
        else:
            _push(system, pairs, i, gradients, (change, density_change), False)
        own = sum_i * broadcast_halves(fluid[min(i, len(fluid) - 1), INVERSE_MASS], ONE)
        store_lanes(projected, WIDTH * i, u_i + (1.0 - load_lanes(_AXES, 0) - own) * changes)
    residual = abs(density_change) / density_gain * (1 / DENSITY_TOLERANCE)
    return change, abs(change) / gain * targets.weight, residual


@parallel
def _sweep(
    system: System, pairs: Pairs, targets: Targets, runs: Ints, starts: Ints, most: int
) -> tuple[int, float, float]:
    """Relax the particles that touch no body, until both errors are in tolerance or `most` times.

    Returns the sweeps made, and the last one's summed errors.
    """
    errors = np.zeros((starts.shape[1] - 1, 2), np.int64)
    for sweep in range(1, most + 1):
        for stage in range(ROUNDS):
            for thread in prange(len(errors)):
                mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
                gradients = np.empty(WIDTH * targets.longest, np.float32)
                _sweep_runs(system, pairs, targets, mine, gradients, errors[thread])
        error, density_error = errors[:, 0].sum(), errors[:, 1].sum()
        errors.fill(0)
        worst = max(error, density_error) / FIXED_POINT
        if worst <= len(system.position) and sweep >= DFSPH_MIN_SWEEPS:
            break
    return sweep, error / FIXED_POINT, density_error / FIXED_POINT


@routine
def _sweep_runs(
    system: System, pairs: Pairs, targets: Targets, runs: Ints, gradients: Floats, errors: Ints
) -> None:
    summed = density_summed = 0
    for run in range(len(runs)):
        for i in span(runs, run):
            if not system.is_spared[i]:
                _, error, density_error = _relax(system, pairs, targets, i, _NO_BODIES, gradients)
                summed += int(min(error, MAX_COUNTED_ERROR) * FIXED_POINT)
                density_summed += int(min(density_error, MAX_COUNTED_ERROR) * FIXED_POINT)
    errors[0] += summed
    errors[1] += density_summed


@serial
def _sweep_coupled(system: System, pairs: Pairs, targets: Targets, bodies: BodyContacts) -> float:
    """Relax the particles that touch bodies, forwards and back. Bodies respond to each at once."""
    count = len(bodies.particle)
    impulse = system.projected[IMPULSE::WIDTH]
    summed = 0.0
    body_change = np.zeros((bodies.solid.max() + 1, 6))
    gradients = np.empty(WIDTH * targets.longest, np.float32)
    for k in range(count):
        coupling.add_response(bodies, k, impulse[bodies.particle[k]], body_change)
    for turn in range(2 * count):
        k = min(turn, 2 * count - 1 - turn)
        separating = coupling.separation_rate(bodies, k, body_change)
        yielding = coupling.inverse_effective_mass(bodies, k)
        i = bodies.particle[k]
        change, error, _ = _relax(system, pairs, targets, i, (separating, yielding), gradients)
        coupling.add_response(bodies, k, change, body_change)
        summed += error * (turn < count)
    return summed
