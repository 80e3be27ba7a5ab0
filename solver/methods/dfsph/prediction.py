"""DFSPH's first pass over the pairs: each particle's kernel correction, and its stress.

With M = −Σ_j x_ij ⊗ ∇W_ij, and T the same moment of the walls, the correction

    B = (s·I − T) M⁻¹

makes Σ_j (u_i − u_j)·B∇W_ij + u_i·b_i exact for every linear flow that slides along the walls
(after Bonet & Lok 1999). So the pressure has no shear stiffness. The scale s changes no flow, only
the unit of a particle's pressure; it keeps B nearest to I.

A particle scatters its own terms to its neighbours, and takes the reaction. So momentum is kept.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...features.liquids.cpu import LEAST_MASS, MEAN_INVERSE_MASS, tension_stress
from ...model.materials import INVERSE_MASS, VISCOSITY
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span
from ...numerics.simd.access import (
    gather,
    lanes_at,
    load,
    load_lanes,
    load_row,
    load_twice,
    store,
    store_lanes,
)
from ...numerics.simd.compiler import helper, parallel, prange, routine, signed
from ...numerics.simd.matrices import (
    Matrix,
    added,
    applied,
    plus_identity,
    product,
    rolled,
    scaled,
    squared_norm,
    symmetric,
    symmetric_inverse,
    trace,
    transposed,
)
from ...numerics.simd.vectors import (
    WIDTH,
    Vec,
    dot,
    halves,
    lane_of,
    total,
    vec,
    zero_lanes,
    zero_vecs,
)
from .conditions import Prediction
from .parameters import (
    CORRECTION_FULL_MOMENT,
    DAMPING_IN_FLOW,
    DAMPING_OF_JITTER,
    DENSITY_WARM_START,
    MAX_WALL_CORRECTION,
    MIN_INVERSE_ALPHA,
    MOMENT_REGULARISER,
    SURFACE_DENSITY_GAIN,
    WALL_CORRECTION_CROWDING,
)
from .projection import Problem


class Before(NamedTuple):
    """The liquid at the step's start."""

    position: Floats
    velocity: Floats  # with 0 in the fourth lane
    pressure: Floats
    density: Floats
    wall_gradient: Floats
    touched: Ints
    density_impulse: Floats  # (n,)
    is_coupled: Flags  # (n,) whether one is a free body
    interfaces: Floats  # from `find_interfaces`


@parallel
def predict_all(
    problem: Problem,
    pairs: Pairs,
    before: Before,
    coefficients: Prediction,
    runs: Ints,
    starts: Ints,
) -> None:
    """Fill the problem in, and add the warm start and the viscous impulses to its fields.

    Its rows hold T at first, and B takes T's place.
    """
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
            _predict_runs(problem, pairs, before, coefficients, mine)


@routine
def _predict_runs(
    problem: Problem, pairs: Pairs, before: Before, coefficients: Prediction, runs: Ints
) -> None:
    for run in range(len(runs)):
        for i in span(runs, run):
            _predict(problem, pairs, before, coefficients, i)


@helper
def _sum_moments(
    position: Floats, velocity: Floats, pairs: Pairs, i: int
) -> tuple[Matrix, Matrix, Vec, float, float]:
    """M, Σ_j u_ji ⊗ ∇W_ij, Σ_j ∇W_ij, Σ_j |∇W_ij|² and Σ_j |g_ij| |u_ij|²."""
    (row, other, slope), x_i, u_i = pairs, load(position, i), load(velocity, i)
    squares, products, gradients, norms = zero_vecs(), zero_vecs(), zero_vecs(), zero_lanes()
    along_x, along_y, along_z, variation = zero_vecs(), zero_vecs(), zero_vecs(), zero_lanes()
    for k in row_of(row, i):
        x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
        gradient = x_ij * g
        squares -= gradient * x_ij
        products -= gradient * rolled(x_ij)
        gradients += gradient
        norms += dot(gradient, gradient)
        u_ji = gather(velocity, other, k)[0] - u_i
        variation -= dot(u_ji, u_ji) * g
        along_x += u_ji * gradient.x
        along_y += u_ji * gradient.y
        along_z += u_ji * gradient.z
    differences = total(along_x), total(along_y), total(along_z)
    moment = symmetric(total(squares), total(products))
    return moment, differences, total(gradients), total(norms), total(variation)


@helper
def _correction_less_identity(whole: Matrix, inverse: Matrix, faded_inverse: Matrix) -> Matrix:
    """B − I = (s·I − F) M⁻¹, with F = M + T and s = tr F⁻¹ / |F⁻¹|²."""
    lack = plus_identity(scaled(whole, -1.0), trace(inverse) / squared_norm(inverse))
    return product(lack, faded_inverse)


@helper
def _damping(velocity_gradient: Matrix, differences: Matrix, variation: float) -> float:
    """κ over U. It grows with the share of Σ_j |g_ij| |u_ij|² that a linear flow leaves: jitter."""
    fitted = trace(product(transposed(velocity_gradient), differences))
    jitter = min(max(1 - fitted / (variation + 1e-20), 0.0), 1.0)
    return DAMPING_IN_FLOW + DAMPING_OF_JITTER * jitter**4


@helper
def _predict(
    problem: Problem, pairs: Pairs, before: Before, coefficients: Prediction, i: int
) -> None:
    """Δu_j = (q·B − ν·dt (A + Aᵀ) M⁻¹) ∇W_ij − κ·dt·g_ij (u_ij − A x_ij), for A = ∇u.

    The last term damps only what the best linear fit leaves (as in Ganzenmüller 2015). Among unlike
    liquids these are impulses, and κ goes by the lightest neighbour, which more would overshoot.
    """
    dt, speed, viscosity, atmosphere, at_walls, tension = coefficients
    moment, differences, gradients, norms, variation = _sum_moments(
        problem.position, before.velocity, pairs, i
    )
    inverse = symmetric_inverse(plus_identity(moment, MOMENT_REGULARISER))
    velocity_gradient = product(differences, inverse)
    strain_rate = added(velocity_gradient, transposed(velocity_gradient))
    damping = _damping(velocity_gradient, differences, variation) * speed * dt
    is_mixed, interfaces = len(before.interfaces) > 0, before.interfaces
    if is_mixed:
        damping *= interfaces[i, LEAST_MASS]
        viscosity *= problem.fluid[i, VISCOSITY]
    # In a sheet, a thread or a drop, M is singular. B fades to I there, and nothing pulls.
    fullness = min(1 / (CORRECTION_FULL_MOMENT * trace(inverse)), 1.0)
    wall = load(before.wall_gradient, i)
    whole, whole_inverse, rows = moment, inverse, problem.rows
    if before.touched[i] == 1:
        a, b, c = load(rows, 3 * i), load(rows, 3 * i + 1), load(rows, 3 * i + 2)
        whole = added(moment, symmetric(vec(a.x, b.y, c.z), vec(b.x, c.y, a.z)))
        whole_inverse = symmetric_inverse(plus_identity(whole, MOMENT_REGULARISER))
    inverse = scaled(inverse, fullness * fullness)
    change = _correction_less_identity(whole, whole_inverse, inverse)
    if before.touched[i]:
        # T describes a crevice or a joint of two solids badly, and an error drives a current.
        trust = min(max(2 - math.sqrt(squared_norm(change)) / MAX_WALL_CORRECTION, 0.0), 1.0)
        trust *= before.touched[i] == 1
        if not before.is_coupled[i]:
            # The corrected constraint does not see crowding, so liquid would pile up in corners.
            crowding = (before.density[i] - 1) / WALL_CORRECTION_CROWDING
            trust *= at_walls * min(max(2 - crowding, 0.0), 1.0)
        change = scaled(change, trust)
    correction = plus_identity(change, 1.0)
    least = -atmosphere * dt if fullness == 1 else 0.0
    q, density_q = max(before.pressure[i] * dt, least), before.density_impulse[i]
    density_q *= DENSITY_WARM_START
    stress = added(scaled(correction, q), scaled(velocity_gradient, damping))
    stress = added(stress, product(scaled(strain_rate, -viscosity * dt), inverse))
    if tension:
        stress = added(stress, tension_stress(load(interfaces, i), tension))
    _scatter(problem, pairs, before.velocity, i, stress, damping, q, density_q, wall)

    corrected, plain = applied(correction, gradients) + wall, gradients + wall
    inverse_alpha = dot(corrected, corrected) + norms * squared_norm(correction) / 3
    if is_mixed:
        inverse_alpha = dot(corrected, corrected) * problem.fluid[i, INVERSE_MASS]
        inverse_alpha += norms * interfaces[i, MEAN_INVERSE_MASS] * squared_norm(correction) / 3
        inverse_alpha = max(inverse_alpha, MIN_INVERSE_ALPHA * problem.fluid[i, INVERSE_MASS])
    else:
        inverse_alpha = max(inverse_alpha, MIN_INVERSE_ALPHA)
    inverse_alphas = (
        inverse_alpha,
        max(dot(plain, plain) + norms, MIN_INVERSE_ALPHA),
    )
    sums = halves(corrected, inverse_alphas[0], plain, inverse_alphas[1])
    store_lanes(problem.gradient_sums, WIDTH * i, sums)
    for axis in range(3):
        store(rows, 3 * i + axis, correction[axis])
    outward = gradients * 2.0 + wall
    rows[3 * i + 1, 3] = before.density[i] + SURFACE_DENSITY_GAIN * dot(outward, outward) - 1
    rows[3 * i + 2, 3] = least


@helper
def _scatter(
    problem: Problem,
    pairs: Pairs,
    velocity: Floats,
    i: int,
    stress: Matrix,
    damping: float,
    q: float,
    density_q: float,
    wall: Vec,
) -> None:
    """Δu_j = g_ij (stress·x_ij − damping·u_ij) and Δx_j = density_q·∇W_ij; i gets the opposite."""
    (row, other, slope), position, fields = pairs, problem.position, problem.projected
    by_x = halves(stress[0], 0.0, vec(density_q, 0.0, 0.0), 0.0)
    by_y = halves(stress[1], 0.0, vec(0.0, density_q, 0.0), 0.0)
    by_z = halves(stress[2], 0.0, vec(0.0, 0.0, density_q), 0.0)
    by_u = halves(vec(damping, damping, damping), 0.0, wall * 0.0, 0.0)
    x_i, pushes = load(position, i), zero_lanes()
    own = by_x * x_i.x + by_y * x_i.y + by_z * x_i.z - by_u * load_twice(velocity, i)
    for k in row_of(row, i):
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            x_j = load_row(position, j)
            push = own - by_x * x_j.x - by_y * x_j.y - by_z * x_j.z + by_u * load_twice(velocity, j)
            push *= lane_of(g, lane)
            pushes += push
            at = lanes_at(j)
            store_lanes(fields, at, load_lanes(fields, at) + push)
    by_walls = halves(wall * -q, q, wall * -density_q, density_q)
    store_lanes(fields, WIDTH * i, load_lanes(fields, WIDTH * i) - pushes + by_walls)
