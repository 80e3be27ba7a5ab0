"""DFSPH's first pass over the pairs, on the CPU: each particle's kernel correction and stress.

A particle scatters its own terms to its neighbours, and takes the reaction. So momentum is kept.
"""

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
from ...numerics.simd.matrices import added, applied, plus_identity, rolled, symmetric
from ...numerics.simd.vectors import (
    ONE,
    WIDTH,
    dot,
    halves,
    lane_of,
    total,
    vec,
    zero_lanes,
    zero_vecs,
)
from . import formulas
from .formulas import Balance, Mixture, Moments
from .method import Prediction
from .parameters import DENSITY_WARM_START
from .projection import DENSITY_ERROR, LEAST_IMPULSE, System, set_term


class Before(NamedTuple):
    """The liquid at the step's start. The first six are those of `Arrays`."""

    position: Floats
    velocity: Floats  # with 0 in the fourth lane
    pressure: Floats
    density: Floats
    wall_gradient: Floats
    touched: Ints
    density_impulse: Floats  # (n,)
    is_coupled: Flags  # (n,) whether it touches a free body
    interfaces: Floats  # from `find_interfaces`


@parallel
def predict_all(
    system: System, pairs: Pairs, before: Before, given: Prediction, runs: Ints, starts: Ints
) -> None:
    """Fill the system in, and add the warm start and the viscous impulses to `projected`.

    Its rows hold T at first, and B takes T's place.
    """
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
            _predict_runs(system, pairs, before, given, mine)


@routine
def _predict_runs(
    system: System, pairs: Pairs, before: Before, given: Prediction, runs: Ints
) -> None:
    for run in range(len(runs)):
        for i in span(runs, run):
            _scatter(system, pairs, before, i, _predict(system, pairs, before, given, i))


@helper
def _sum_moments(position: Floats, velocity: Floats, pairs: Pairs, i: int) -> Moments:
    row, other, slope = pairs
    x_i, u_i = load(position, i), load(velocity, i)
    squares = products = gradients = along_x = along_y = along_z = zero_vecs()
    norms = variation = zero_lanes()
    for k in row_of(row, i):
        x_ij = x_i - gather(position, other, k)[0]
        g = load_lanes(slope, k)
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
    return Moments(moment, differences, total(gradients), total(norms), total(variation))


@helper
def _predict(system: System, pairs: Pairs, before: Before, given: Prediction, i: int) -> Balance:
    """Write a particle's part of the system, and return what it is to scatter."""
    rows = system.rows
    interfaces = before.interfaces
    sums = _sum_moments(before.position, before.velocity, pairs, i)
    fit = formulas.linear_fit(sums)
    mixture = Mixture(ONE, ONE, ONE, ONE)
    if len(interfaces):
        mixture = Mixture(
            system.fluid[i, INVERSE_MASS],
            system.fluid[i, VISCOSITY],
            interfaces[i, LEAST_MASS],
            interfaces[i, MEAN_INVERSE_MASS],
        )
    touched = before.touched[i]
    density = before.density[i]
    wall = load(before.wall_gradient, i)
    a, b, c = load(rows, 3 * i), load(rows, 3 * i + 1), load(rows, 3 * i + 2)
    of_wall = symmetric(vec(a.x, b.y, c.z), vec(b.x, c.y, a.z))
    change = formulas.correction_less_identity(sums.moment, of_wall, fit, touched)
    if touched:
        change = formulas.trusted(change, touched, before.is_coupled[i], density, given.at_walls)
    correction = plus_identity(change, 1.0)
    warm = before.pressure[i] * given.dt
    stress, damping, q, least = formulas.balance_of(sums, fit, correction, warm, mixture, given)
    if given.interface_tension:
        stress = added(stress, tension_stress(load(interfaces, i), given.interface_tension))
    first, second = formulas.inverse_alphas(sums, correction, wall, mixture)
    lanes = halves(applied(correction, sums.gradients) + wall, first, sums.gradients + wall, second)
    store_lanes(system.gradient_sums, WIDTH * i, lanes)
    for axis in range(3):
        store(rows, 3 * i + axis, correction[axis])
    set_term(rows, i, DENSITY_ERROR, formulas.density_error_of(density, sums.gradients, wall))
    set_term(rows, i, LEAST_IMPULSE, least)
    return Balance(stress, damping, q, least)


@helper
def _scatter(system: System, pairs: Pairs, before: Before, i: int, balance: Balance) -> None:
    """Add g_ij (S x_ij − κ·dt·u_ij) to u_j, and density_q·∇W_ij to Δx_j. i gets the opposite."""
    row, other, slope = pairs
    position, velocity = before.position, before.velocity
    projected = system.projected
    stress, damping, q, _ = balance
    density_q = before.density_impulse[i] * DENSITY_WARM_START
    wall = load(before.wall_gradient, i)
    by_x = halves(stress[0], 0.0, vec(density_q, 0.0, 0.0), 0.0)
    by_y = halves(stress[1], 0.0, vec(0.0, density_q, 0.0), 0.0)
    by_z = halves(stress[2], 0.0, vec(0.0, 0.0, density_q), 0.0)
    by_u = halves(vec(damping, damping, damping), 0.0, wall * 0.0, 0.0)
    x_i = load(position, i)
    own = by_x * x_i.x + by_y * x_i.y + by_z * x_i.z - by_u * load_twice(velocity, i)
    pushes = zero_lanes()
    for k in row_of(row, i):
        g = load_lanes(slope, k)
        for lane in range(WIDTH):
            j = other[np.uint64(k + lane)]
            x_j = load_row(position, j)
            push = own - by_x * x_j.x - by_y * x_j.y - by_z * x_j.z + by_u * load_twice(velocity, j)
            push *= lane_of(g, lane)
            pushes += push
            at = lanes_at(j)
            store_lanes(projected, at, load_lanes(projected, at) + push)
    by_walls = halves(wall * -q, q, wall * -density_q, density_q)
    store_lanes(projected, WIDTH * i, load_lanes(projected, WIDTH * i) - pushes + by_walls)
