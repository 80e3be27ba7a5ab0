"""PBF's density constraints, projected one after another (Müller et al. 2007).

A particle moves its neighbours as soon as it knows its multiplier. That carries pressure much
further in one iteration than if all waited for each other.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...devices.cpu.boundaries import coupling
from ...devices.cpu.boundaries.coupling import BodyContacts
from ...devices.cpu.neighbourhood import Neighbourhood
from ...numerics.neighbours.kernel import poly6, spiky
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.neighbours.tiles import ROUNDS, span, tiles_of
from ...numerics.simd.access import gather, load, load_lanes, scatter_towards, store, store_lanes
from ...numerics.simd.compiler import helper, parallel, prange, routine, serial, signed
from ...numerics.simd.vectors import dot, minimum, total, zero_lanes, zero_vecs
from ..common.cpu import longest_row
from .formulas import poly6_density
from .parameters import PBF_CONSTRAINT_FORCE_MIXING, PBF_OVER_RELAXATION, PBF_REST_DENSITY


class Constraints(NamedTuple):
    position: Floats  # (n, 4)
    impulse: Floats  # (n,) −Λ, summed so far
    aim: Floats  # (n,) the density to aim at, over the rest density
    probe: Floats  # (n, 4) where the solids were evaluated
    boundary_density: Floats  # (n,) λ at the probe
    boundary_gradient: Floats  # (n, 4) ∇λ at the probe


def project_constraints(
    constraints: Constraints, near: Neighbourhood, bodies: BodyContacts, sweeps: int
) -> None:
    longest = longest_row(near.pairs.row)
    runs, starts = tiles_of(near.cells, near.pairs.row)
    coupled = np.zeros(len(constraints.aim), np.bool_)
    coupled[bodies.particle] = True
    for _ in range(sweeps):
        if len(bodies.particle):
            _iterate_coupled(constraints, near.pairs, bodies, longest)
        _iterate(constraints, near.pairs, runs, starts, coupled, longest)


@helper
def _project(
    system: Constraints, pairs: Pairs, i: int, separating: float, yielding: float, slopes: Floats
) -> float:
    """Λ_i = −ω·C_i / (Σ_k |∇_k C_i|² + ξ), and Δx_k = Λ_i ∇_k C_i, for i and its neighbours.

    Bodies take `separating` off C, and add their inverse effective mass, `yielding`, to the
    divisor. `slopes` is room for a row's g. Returns the change of the impulse, which never pulls.
    """
    position, impulse, aim, probe, boundary_density, boundary_gradient = system
    row, other, _ = pairs
    x_i = load(position, i)
    first = signed(row[i, 0])
    weights = squares = zero_lanes()
    gradients = zero_vecs()
    for k in row_of(row, i):
        x_ij = x_i - gather(position, other, k)[0]
        r2 = dot(x_ij, x_ij)
        slope = spiky(r2)
        weights += minimum(poly6(r2), r2 * 1e9)  # Rows are padded with the particle itself.
        gradients += x_ij * slope
        squares += slope * slope * r2
        store_lanes(slopes, k - first, slope)
    inward = load(boundary_gradient, i)
    density = poly6_density(total(weights), boundary_density[i], inward, x_i - load(probe, i))
    violation = density - PBF_REST_DENSITY * aim[i] - separating
    gradient_sum = total(gradients) + inward
    norms = dot(gradient_sum, gradient_sum) + total(squares)
    divisor = norms + PBF_CONSTRAINT_FORCE_MIXING + yielding
    change = max(PBF_OVER_RELAXATION * violation / divisor, -impulse[i])
    if change:
        for k in row_of(row, i):
            scatter_towards(position, other, k, i, load_lanes(slopes, k - first) * change)
        store(position, i, x_i - gradient_sum * change)
        impulse[i] += change
    return change


@parallel
def _iterate(
    constraints: Constraints, pairs: Pairs, runs: Ints, starts: Ints, coupled: Flags, longest: int
) -> None:
    """Project the constraints of the particles that touch no body."""
    for stage in range(ROUNDS):
        for thread in prange(starts.shape[1] - 1):
            mine = runs[starts[stage, thread] : starts[stage, signed(thread) + 1]]
            _iterate_runs(constraints, pairs, mine, coupled, np.empty(longest, np.float32))


@routine
def _iterate_runs(
    constraints: Constraints, pairs: Pairs, runs: Ints, coupled: Flags, slopes: Floats
) -> None:
    for run in range(len(runs)):
        for i in span(runs, run):
            if not coupled[i]:
                _project(constraints, pairs, i, 0.0, 0.0, slopes)


@serial
def _iterate_coupled(
    constraints: Constraints, pairs: Pairs, bodies: BodyContacts, longest: int
) -> None:
    """Project the constraints at bodies, forwards and back. Bodies respond to each at once."""
    count = len(bodies.particle)
    body_change = np.zeros((bodies.solid.max() + 1, 6))
    slopes = np.empty(longest, np.float32)
    for k in range(count):
        coupling.add_response(bodies, k, constraints.impulse[bodies.particle[k]], body_change)
    for turn in range(2 * count):
        k = min(turn, 2 * count - 1 - turn)
        separating = coupling.separation_rate(bodies, k, body_change)
        yielding = coupling.inverse_effective_mass(bodies, k)
        change = _project(constraints, pairs, bodies.particle[k], separating, yielding, slopes)
        coupling.add_response(bodies, k, change, body_change)
