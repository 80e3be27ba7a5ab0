"""Diffusion of what particles carry, such as pigment. It keeps the sum, and crosses no solid."""

import math

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..geometry.bvh import first_hit
from ..model.particles import Particles
from ..neighbours.search import Pairs, row_of
from ..simd.access import gather, load, load_lanes, store
from ..simd.compiler import parallel, prange, routine, signed
from ..simd.vectors import double, total, zero_lanes, zero_vecs
from ..solids.boundaries import Boundaries
from ..solids.bvhs import bvh_of
from ..solids.placement import TANK, Motion, to_local
from .boundaries.collisions import SweptSolids, swept_between
from .neighbourhood import NeighbourUpdater


def diffused(
    values: Floats,
    position: Floats,
    amount: float,
    boundaries: Boundaries,
    solids: Motion,
    half_tank: Floats,
) -> Floats:
    """∂c/∂t = D∇²c, for values (n, 4) at positions (n, 3), and an `amount` D·t in square spacings.

    s stages of Runge-Kutta-Legendre go as far as (s² + s)/2 explicit steps (Meyer et al. 2014).
    """
    particles, neighbours = (
        Particles.at(position, 0 * position),
        NeighbourUpdater(boundaries, half_tank),
    )
    neighbours.sort(particles)
    near = neighbours.update(particles.position, np.ones(len(values), np.bool_), solids)
    still, stiffness = (
        swept_between(solids, solids, boundaries, half_tank, 0.0),
        np.empty(len(values)),
    )
    contacts = near.contacts.touched, near.contacts.solid
    _part_at_solids(particles.position, near.pairs, *contacts, still, stiffness)
    stages = math.ceil(math.sqrt(2 * amount * stiffness.max() + 0.25) - 0.5)
    now = values[particles.id]
    before = now.copy()
    for stage in range(1, stages + 1):
        length = amount * 2 / (stages**2 + stages) * (2 * stage - 1) / stage
        _advance(near.pairs, now, length, (stage - 1) / stage, before)
        before, now = now, before
    before[particles.id] = now
    return before


@parallel
def _part_at_solids(
    position: Floats,
    pairs: Pairs,
    touched: Ints,
    solid: Ints,
    still: SweptSolids,
    stiffness: Floats,
) -> None:
    for i in prange(len(position)):
        stiffness[i] = _part_row(position, pairs, touched, solid, still, signed(i))


@routine
def _part_row(
    position: Floats, pairs: Pairs, touched: Ints, solid: Ints, still: SweptSolids, i: int
) -> float:
    """Clear the slopes of pairs with a solid between them. Returns 2 Σ_j |g_ij| of the rest.

    Both rows of a pair test the same path against the same solids, so they agree.
    """
    summed = 0.0
    for k in range(pairs.row[i, 0], pairs.row[i, 1]):
        j = signed(pairs.other[k])
        for end in (i, j):
            for slot in range(touched[end] if i != j else 0):
                wall = solid[end, slot]
                if wall != TANK and pairs.slope[k]:
                    corners, boxes = bvh_of(still, wall)
                    first = to_local(still.after, wall, double(load(position, min(i, j))))
                    second = to_local(still.after, wall, double(load(position, max(i, j))))
                    pairs.slope[k] *= first_hit(corners, boxes, first, second)[0] > 1
        summed -= pairs.slope[k] * (i != j)
    return 2 * summed / 2**15


@parallel
def _advance(pairs: Pairs, now: Floats, length: float, momentum: float, before: Floats) -> None:
    """c + momentum·(c − c_before) + length·∇²c, into `before`.

    ∇²c = 2 Σ_j g_ij (c_i − c_j) (Brookshaw 1985).
    """
    row, other, slope = pairs
    for i in prange(len(now)):
        own, last, sums, last_sums = load(now, i), now[i, 3], zero_vecs(), zero_lanes()
        for k in row_of(row, i):
            (theirs, their_last), g = gather(now, other, k), load_lanes(slope, k)
            sums += (own - theirs) * g
            last_sums += (last - their_last) * g
        store(before, i, own + ((own - load(before, i)) * momentum + total(sums) * (2 * length)))
        before[i, 3] = last + (last - before[i, 3]) * momentum + total(last_sums) * (2 * length)
