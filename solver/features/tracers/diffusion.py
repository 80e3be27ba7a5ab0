"""Diffusion of what particles carry, such as pigment. It keeps the sum, and crosses no solid."""

import math

import numpy as np

from ...definitions.arrays import Floats
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, load_lanes, store
from ...numerics.simd.compiler import parallel, prange, routine, signed
from ...numerics.simd.vectors import total, zero_lanes, zero_vecs
from ...stepping.surroundings import Among, Surroundings, is_parted


def diffused(values: Floats, found: Surroundings, amount: float) -> Floats:
    """Solve ∂c/∂t = D∇²c for values (n, 4) in the rows' order. `amount` is D·t, in spacings².

    s stages of Runge-Kutta-Legendre go as far as (s² + s)/2 explicit steps (Meyer et al. 2014).
    """
    stiffness = np.empty(len(values))
    _part_at_solids(found.among, found.pairs, stiffness)
    stages = math.ceil(math.sqrt(2 * amount * stiffness.max() + 0.25) - 0.5)
    now, before = values.copy(), values.copy()
    for stage in range(1, stages + 1):
        length = amount * 2 / (stages**2 + stages) * (2 * stage - 1) / stage
        _advance(found.pairs, now, length, (stage - 1) / stage, before)
        before, now = now, before
    return now


@parallel
def _part_at_solids(among: Among, pairs: Pairs, stiffness: Floats) -> None:
    for i in prange(len(stiffness)):
        stiffness[i] = _part_row(among, pairs, signed(i))


@routine
def _part_row(among: Among, pairs: Pairs, i: int) -> float:
    """Clear the slopes of pairs with a solid between them. Returns 2 Σ_j |g_ij| of the others."""
    summed = 0.0
    for k in range(pairs.row[i, 0], pairs.row[i, 1]):
        j = signed(pairs.other[k])
        if is_parted(among, i, j):
            pairs.slope[k] = 0
        summed -= pairs.slope[k] * (i != j)
    return 2 * summed / 2**15


@parallel
def _advance(pairs: Pairs, now: Floats, length: float, momentum: float, before: Floats) -> None:
    """Overwrite `before` with c + momentum·(c − c_before) + length·∇²c, for the values c `now`.

    The Laplacian is ∇²c = 2 Σ_j g_ij (c_i − c_j) (Brookshaw 1985).
    """
    row, other, slope = pairs
    for i in prange(len(now)):
        own, last = load(now, i), now[i, 3]
        sums, last_sums = zero_vecs(), zero_lanes()
        for k in row_of(row, i):
            theirs, their_last = gather(now, other, k)
            g = load_lanes(slope, k)
            sums += (own - theirs) * g
            last_sums += (last - their_last) * g
        store(before, i, own + ((own - load(before, i)) * momentum + total(sums) * (2 * length)))
        before[i, 3] = last + (last - before[i, 3]) * momentum + total(last_sums) * (2 * length)
