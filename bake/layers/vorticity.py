"""The particles' density and vorticity, from their neighbours."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.definitions.parameters import SUPPORT
from ...solver.numerics.neighbours.kernel import cubic_spline
from ...solver.numerics.neighbours.points import PointGrid
from ...solver.numerics.simd.access import gather, load, store_lanes
from ...solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange
from ...solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    cross,
    dot,
    length,
    total,
    zero_lanes,
    zero_vecs,
)
from .surface.nearby import group_from, list_nearby, listed_at, room_in


@parallel
def density_and_vorticity(
    grid: PointGrid, flow: Floats, position: Floats, velocity: Floats
) -> tuple[Floats, Floats]:
    """Return Σ_j W_ij, and |ω_i| = |Σ_j v_ij × ∇W_ij| in 1/s, for some of the grid's particles.

    Those have a `position` and a `velocity` (m, 4), and `flow` (n, 4) is the velocity of all.
    """
    density = np.empty(len(position), np.float32)
    vorticity = np.empty(len(position), np.float32)
    for turn in prange(chunks(len(position))):
        listed = np.empty((6, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = chunk(turn, len(position))
        while first < end:
            stop, low, high = group_from(position, first, end)
            count = list_nearby(grid, low, high, SUPPORT, listed, others)
            for k in range(0, count, WIDTH):
                v_j = gather(flow, others, k)[0]
                store_lanes(listed[3], k, v_j.x)
                store_lanes(listed[4], k, v_j.y)
                store_lanes(listed[5], k, v_j.z)
            for i in range(first, stop):
                density[i], vorticity[i] = _sums(
                    listed, count, load(position, i), load(velocity, i)
                )
            first = stop
    return density, vorticity


@helper
def _sums(listed: Floats, count: int, x_i: Vec, v_i: Vec) -> tuple[float, float]:
    weights = zero_lanes()
    curl = zero_vecs()
    for k in range(0, count, WIDTH):
        x_ij = x_i - listed_at(listed, 0, k)
        weight, slope = cubic_spline(dot(x_ij, x_ij))
        weights += weight
        curl += cross(v_i - listed_at(listed, 3, k), x_ij) * slope
    return total(weights), length(total(curl))
