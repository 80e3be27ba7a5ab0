"""PBF's density constraints, projected one after another (Müller et al. 2007).

A particle moves its neighbours as soon as it knows its own multiplier. That carries pressure much
further in one iteration than if all waited for each other.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...neighbours.kernel import SUPPORT
from ...neighbours.search import Pairs, row_of
from ...neighbours.tiles import ROUNDS, tiles_of
from ...simd.access import draw_in, gather, load, load_lanes, store, store_lanes
from ...simd.compiler import helper, parallel, prange, routine, serial, signed
from ...simd.vectors import Lanes, dot, maximum, minimum, no_lanes, no_vecs, root, total
from ..backend import Neighbourhood
from ..boundaries.coupling import Links, give_way, softness, yielding

_RELAXATION = 0.15  # ξ
_OVERSHOOT = 1.3  # ω
_REST = 0.995  # Poly6 counts jostled particles lower than a lattice of the same volume.

POLY6_SUM = 330.0  # Σ (h² − r²)³ on the lattice, which is the rest density.
_WALL_SHARE = 63 / 330 / 0.15  # What a flat wall hides of Poly6, over what it hides of the spline.
_SPIKY_SUM = 4.2726  # −Σ x² g on the lattice, before scaling: pressure's gradient comes out true.


class Constraints(NamedTuple):
    position: Floats  # (n, 4)
    impulse: Floats  # (n,) −Λ, summed so far
    rest: Floats  # (n,) the density to come down to
    probe: Floats  # (n, 4) where the solids were felt,
    hidden: Floats  # (n,) their density λ there,
    wall: Floats  # (n, 4) and its gradient


@helper
def poly6(squared_distance: Lanes) -> Lanes:
    """W ∝ (h² − r²)³."""
    reach = maximum(SUPPORT**2 - squared_distance, 0.0)
    return reach * reach * reach * (1 / POLY6_SUM)


@helper
def spiky(squared_distance: Lanes) -> Lanes:
    """The slope g ∝ −(h − r)²/r, for which ∇W = g·x."""
    r = maximum(root(squared_distance), 1e-3)
    reach = maximum(SUPPORT - r, 0.0)
    return reach * reach * (-1 / _SPIKY_SUM) / r


def satisfy(
    constraints: Constraints, near: Neighbourhood, longest: int, links: Links, iterations: int
) -> None:
    """Move the particles in place. No row of pairs is longer than `longest`.

    Bodies yield to the impulses through their `links`.
    """
    runs, starts = tiles_of(near.cells, near.pairs.row)
    wet = np.zeros(len(constraints.rest), np.bool_)
    wet[links.particle] = True
    for _ in range(iterations):
        if len(links.particle):
            _iterate_wet(constraints, near.pairs, links, longest)
        _iterate(constraints, near.pairs, runs, starts, wet, longest)


@helper
def _project(
    constraints: Constraints, pairs: Pairs, i: int, relief: float, soft: float, slopes: Floats
) -> float:
    """Λ_i = −ω·C_i / (Σ_k |∇_k C_i|² + ξ), and Δx_k = Λ_i ∇_k C_i, for i and its neighbours.

    Bodies have already taken `relief` off C, and add `soft` to the divisor. `slopes` is room for a
    row's g. Returns the change of the impulse, which in sum never pulls.
    """
    (position, impulse, rest, probe, hidden, wall), (row, other, _) = constraints, pairs
    x_i, weights, gradients, squares = load(position, i), no_lanes(), no_vecs(), no_lanes()
    first = signed(row[i, 0])
    for k in row_of(row, i):
        x_ij = x_i - gather(position, other, k)[0]
        r2 = dot(x_ij, x_ij)
        slope = spiky(r2)
        weights += minimum(poly6(r2), r2 * 1e9)  # Rows are padded with the particle itself.
        gradients += x_ij * slope
        squares += slope * slope * r2
        store_lanes(slopes, k - first, slope)
    inward = load(wall, i)
    walls = _WALL_SHARE * max(hidden[i] + dot(inward, x_i - load(probe, i)), 0.0)
    excess = total(weights) + SUPPORT**6 / POLY6_SUM + walls - _REST * rest[i] - relief
    own = total(gradients) + inward
    stiffness = dot(own, own) + total(squares) + _RELAXATION + soft
    change = max(_OVERSHOOT * excess / stiffness, -impulse[i])
    if change:
        for k in row_of(row, i):
            draw_in(position, other, k, i, load_lanes(slopes, k - first) * change)
        store(position, i, x_i - own * change)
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
        for i in range(runs[run, 0], runs[run, 1]):
            if not wet[i]:
                _project(constraints, pairs, i, 0.0, 0.0, slopes)


@serial
def _iterate_wet(constraints: Constraints, pairs: Pairs, links: Links, longest: int) -> None:
    """Project those that touch bodies, there and back, and let the bodies answer each at once."""
    count = len(links.particle)
    yielded, slopes = np.zeros((links.solid.max() + 1, 6)), np.empty(longest, np.float32)
    for wet in range(count):
        give_way(links, wet, constraints.impulse[links.particle[wet]], yielded)
    for turn in range(2 * count):
        wet = min(turn, 2 * count - 1 - turn)
        relief, soft = yielding(links, wet, yielded), softness(links, wet)
        change = _project(constraints, pairs, links.particle[wet], relief, soft, slopes)
        give_way(links, wet, change, yielded)
