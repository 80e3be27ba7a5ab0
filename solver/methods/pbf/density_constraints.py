"""PBF's density constraints, projected one after another (Müller et al. 2007).

A particle moves its neighbours as soon as it knows its multiplier. That carries pressure much
further in one iteration than if all waited for each other.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import POLY6_SUM, SUPPORT
from ...devices.cpu.boundaries.coupling import (
    BodyContacts,
    add_response,
    inverse_effective_mass,
    separation_rate,
)
from ...devices.cpu.neighbourhood import Neighbourhood
from ...numerics.neighbours.kernel import poly6, spiky
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span, tiles_of
from ...numerics.simd.access import gather, load, load_lanes, scatter_towards, store, store_lanes
from ...numerics.simd.compiler import helper, parallel, prange, routine, serial, signed
from ...numerics.simd.vectors import dot, minimum, total, zero_lanes, zero_vecs
from .parameters import (
    PBF_BOUNDARY_SCALE,
    PBF_CONSTRAINT_FORCE_MIXING,
    PBF_OVER_RELAXATION,
    PBF_REST_DENSITY,
)


class Constraints(NamedTuple):
    position: Floats  # (n, 4)
    impulse: Floats  # (n,) −Λ, summed so far
    rest: Floats  # (n,) the target density
    probe: Floats  # (n, 4) where the solids were evaluated
    boundary_density: Floats  # (n,) λ at the probe
    boundary_gradient: Floats  # (n, 4) ∇λ at the probe


def project_constraints(
    constraints: Constraints,
    near: Neighbourhood,
    longest: int,
    bodies: BodyContacts,
    iterations: int,
) -> None:
    """Move the particles in place. No row of pairs is longer than `longest`."""
    runs, starts = tiles_of(near.cells, near.pairs.row)
    wet = np.zeros(len(constraints.rest), np.bool_)
    wet[bodies.particle] = True
    for _ in range(iterations):
        if len(bodies.particle):
            _iterate_wet(constraints, near.pairs, bodies, longest)
        _iterate(constraints, near.pairs, runs, starts, wet, longest)


@helper
def _project(
    constraints: Constraints,
    pairs: Pairs,
    i: int,
    separating: float,
    bodies_term: float,
    slopes: Floats,
) -> float:
    """Λ_i = −ω·C_i / (Σ_k |∇_k C_i|² + ξ), and Δx_k = Λ_i ∇_k C_i, for i and its neighbours.

    Bodies take `separating` off C, and add their inverse effective mass to the divisor. `slopes` is
    room for a row's g. Returns the change of the impulse, whose sum never pulls.
    """
    position, impulse, rest, probe, boundary_density, boundary_gradient = constraints
    row, other, _ = pairs
    x_i, weights, gradients, squares = load(position, i), zero_lanes(), zero_vecs(), zero_lanes()
    first = signed(row[i, 0])
    for k in row_of(row, i):
        x_ij = x_i - gather(position, other, k)[0]
        r2 = dot(x_ij, x_ij)
        slope = spiky(r2)
        weights += minimum(poly6(r2), r2 * 1e9)  # Rows are padded with the particle itself.
        gradients += x_ij * slope
        squares += slope * slope * r2
        store_lanes(slopes, k - first, slope)
    inward = load(boundary_gradient, i)
    lambda_i = max(boundary_density[i] + dot(inward, x_i - load(probe, i)), 0.0)
    density = total(weights) + SUPPORT**6 / POLY6_SUM + PBF_BOUNDARY_SCALE * lambda_i
    violation = density - PBF_REST_DENSITY * rest[i] - separating
    gradient_sum = total(gradients) + inward
    norms = dot(gradient_sum, gradient_sum) + total(squares)
    divisor = norms + PBF_CONSTRAINT_FORCE_MIXING + bodies_term
    change = max(PBF_OVER_RELAXATION * violation / divisor, -impulse[i])
    if change:
        for k in row_of(row, i):
            scatter_towards(position, other, k, i, load_lanes(slopes, k - first) * change)
        store(position, i, x_i - gradient_sum * change)
        impulse[i] += change
    return change


@parallel
def _iterate(
    constraints: Constraints, pairs: Pairs, runs: Ints, starts: Ints, wet: Flags, longest: int
) -> None:
    """Project all that touch no body."""
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
            _iterate_runs(constraints, pairs, mine, wet, np.empty(longest, np.float32))


@routine
def _iterate_runs(
    constraints: Constraints, pairs: Pairs, runs: Ints, wet: Flags, slopes: Floats
) -> None:
    for run in range(len(runs)):
        for i in span(runs, run):
            if not wet[i]:
                _project(constraints, pairs, i, 0.0, 0.0, slopes)


@serial
def _iterate_wet(
    constraints: Constraints, pairs: Pairs, bodies: BodyContacts, longest: int
) -> None:
    """Project those that touch bodies, forwards and back. The bodies respond to each at once."""
    count = len(bodies.particle)
    body_change, slopes = np.zeros((bodies.solid.max() + 1, 6)), np.empty(longest, np.float32)
    for wet in range(count):
        add_response(bodies, wet, constraints.impulse[bodies.particle[wet]], body_change)
    for turn in range(2 * count):
        wet = min(turn, 2 * count - 1 - turn)
        separating = separation_rate(bodies, wet, body_change)
        bodies_term = inverse_effective_mass(bodies, wet)
        change = _project(constraints, pairs, bodies.particle[wet], separating, bodies_term, slopes)
        add_response(bodies, wet, change, body_change)
