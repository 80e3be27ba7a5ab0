"""Where the liquid is a sheet or a thread, by the covariance of each particle's surroundings.

As in Yu & Turk 2013, its axes shape the particle's kernel. A sheet thinner than the grid would
tear, so the kernel is only stretched here, and it is the mesh that is flattened afterwards.
"""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.neighbours.points import PointGrid, wide_run
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import (
    chunk,
    chunks,
    helper,
    parallel,
    prange,
    routine,
    widened,
)
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    dot,
    double,
    maximum,
    minimum,
    total,
    vec,
    zero_lanes,
    zero_vecs,
)
from ..liquid import FrameLiquid, ramp
from .axes import principal_axes
from .nearby import group_from, list_nearby, listed_at, room_in

REACH = 4.0  # Spacings.
_BULK = 340  # Particles in the 125 cells round one. Beside a flat surface there are 450 or more.
_MESHED = 1.4  # Spacings: how thick the density field makes a sheet, however sparse it is.
_THINNEST = 0.2  # A sheet keeps at least this share of that.
_FINEST = 0.25  # Spacings: a thread's least radius.


class Form(NamedTuple):
    """The sheet or the round stream that each of m particles lies in."""

    normal: Floats  # (m, 3) the axis of the least variance, which lies across a sheet
    axis: Floats  # (m, 3) the axis of the most variance, which lies along a stream
    mean: Floats  # (m, 3) of its surroundings
    flattening: Floats  # (m,) the share of a sheet's thickness to take off
    tube: Floats  # (m,) how far it is in a round stream
    radius: Floats  # (m,) of that stream


class Anisotropy(NamedTuple):
    """The shapes round the m particles that are not in the bulk. Shares are from 0 to 1."""

    particle: Ints  # (m,)
    form: Form
    centre: Floats  # (m, 3) the particle, drawn towards its sheet or thread
    thin: Floats  # (m,) how far it is in a sheet or a thread
    stretch: Floats  # (m,) of its kernel, along the form's axis
    attached: Floats  # (m,) 0 for one that has become drops
    smoothable: Floats  # (m,) 0 where smoothing would eat the shape away
    areal: Floats  # (m,) the particles in a square spacing, if it is in a sheet


def find_anisotropy(liquid: FrameLiquid, breakup: float) -> Anisotropy:
    """Find the sheets and threads. `breakup`, from 0 to 1, is how readily clusters become drops."""
    whole = liquid.whole.grid
    is_sparse = _sparse_cells(whole, liquid.grid, liquid.shell.is_lining)
    index = np.flatnonzero(is_sparse.repeat(np.diff(liquid.grid.start)))
    vectors = np.empty((4, len(index), 3))
    shares = np.empty((8, len(index)))
    position = liquid.position.take(index, axis=0)
    _find_shapes(whole, position, liquid.density[index], breakup, vectors, shares)
    return Anisotropy(index, Form(*vectors[:3], *shares[:3]), vectors[3], *shares[3:])


@parallel
def _sparse_cells(whole: PointGrid, shell: PointGrid, is_lining: Flags) -> Flags:
    """Tell which of the shell's cells have fewer than _BULK particles in the 125 round them."""
    is_sparse = np.empty(len(shell.key) - 1, np.bool_)
    for cell in prange(len(is_sparse)):
        count = _BULK * is_lining[shell.start[cell]]
        run = 0
        while run < 25 and count < _BULK:
            count += len(wide_run(whole, shell.key[cell], run))
            run += 1
        is_sparse[cell] = count < _BULK
    return is_sparse


@parallel
def _find_shapes(
    grid: PointGrid,
    position: Floats,
    density: Floats,
    breakup: float,
    vectors: Floats,
    shares: Floats,
) -> None:
    """Write the members of `Anisotropy`, in order, to `vectors` (4, m, 3) and `shares` (8, m)."""
    for turn in prange(chunks(len(position))):
        listed = np.empty((3, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = chunk(turn, len(position))
        while first < end:
            stop, low, high = group_from(position, first, end)
            count = list_nearby(grid, low, high, REACH, listed, others)
            for i in range(first, stop):
                x_i = load(position, i)
                _write_shape(listed, count, x_i, density[i], breakup, vectors[:, i], shares[:, i])
            first = stop


@helper
def _moments(listed: Floats, count: int, x_i: Vec) -> tuple[float, float, Vec, Vec, Vec]:
    """Return Σ_j w_j with w = (1 − r²/R²)², a soft count of neighbours, and three vectors.

    Those are the mean of x_j − x_i, and the covariance about it (Yu & Turk 2013, eq. 9 to 11):
    first its diagonal, and then its entries yz, zx and xy.
    """
    weights = neighbours = zero_lanes()
    sums = squares = products = zero_vecs()
    for k in range(0, count, WIDTH):
        away = listed_at(listed, 0, k) - x_i
        left = maximum(1.0 - dot(away, away) * (1 / REACH**2), 0.0)
        weighted = away * (left * left)
        weights += left * left
        neighbours += minimum(left * (1 / 0.6), 1.0)
        sums += weighted
        squares += weighted * away
        products += vec(weighted.y * away.z, weighted.z * away.x, weighted.x * away.y)
    weight = widened(total(weights))
    mean = double(total(sums)) / weight
    diagonal = double(total(squares)) / weight - mean * mean
    mixed = double(total(products)) / weight - vec(
        mean.y * mean.z, mean.z * mean.x, mean.x * mean.y
    )
    return weight, widened(total(neighbours)) - 1, mean, diagonal, mixed


@routine
def _write_shape(
    listed: Floats,
    count: int,
    x_i: Vec,
    density: float,
    breakup: float,
    vectors: Floats,
    shares: Floats,
) -> None:
    """Judge one particle's surroundings, and write its `vectors` (4, 3) and its `shares` (8,)."""
    weight, neighbours, mean, diagonal, mixed = _moments(listed, count, x_i)
    variance, normal, sideways, axis = principal_axes(diagonal, mixed)
    least, middle, most = max(variance.x, 1e-6), max(variance.y, 1e-6), max(variance.z, 1e-6)
    offset = vec(dot(normal, mean), dot(sideways, mean), dot(axis, mean))
    # Particles in a square spacing of a sheet, and in a spacing of a thread.
    areal, linear = weight / (math.pi * REACH**2 / 3), weight / (16 * REACH / 15)

    is_long = ramp(most, 0.4, 0.8)
    is_flat = ramp(least / middle, 0.4, 0.2)
    is_narrow = ramp(middle / most, 0.3, 0.12)
    is_round = 1 - ramp(middle, 0.3, 0.5) * is_flat  # A sheet's rim is narrow, but not round.
    thread = is_narrow * ramp(linear, 4.0, 2.0) * ramp(neighbours, 1.5, 3.0) * is_long * is_round
    sheet = is_flat * ramp(areal, 2.2, 1.4) * ramp(neighbours, 2.5, 4.2) * is_long * (1 - thread)
    thin = sheet + thread
    centre = double(x_i) + (normal * (thin * offset.x) + sideways * (thread * offset.y)) * 0.75

    # At an edge the mean lies inwards. A rim gathers there, and a thread ends in a bulb.
    rim = ramp(math.sqrt(offset.y**2 + offset.z**2), 0.35, 1.0)
    tip = ramp(abs(offset.z), 0.5, 1.0)
    thickness = min(max((areal + rim * (2 * areal + 0.9)) / _MESHED, _THINNEST), 1.0)
    tube = ramp(middle / most, 0.4, 0.2) * ramp(neighbours, 1.5, 3.0) * is_long * (1 - tip)
    tube *= is_round
    # The weights fall off across a stream too, as (1 − r²/R²)^2.5.
    left = 1 - min(least + middle + offset.x**2 + offset.y**2, 4.0) / REACH**2
    radius = max(math.sqrt(linear / (left * left * math.sqrt(left) * math.pi)), _FINEST)

    attached = max(ramp(widened(density), 0.36, 0.48), ramp(thin, 0.0, 0.7))
    attached *= ramp(neighbours, 2.5 * breakup, 0.5 + 5 * breakup)
    stretch = ramp(most / middle, 1.25, 1.8) * (1 - tip) * is_long * attached
    is_thick = ramp(weight, 8.0, 28.0) * ramp(widened(density), 0.5, 0.7)
    smoothable = max(sheet * (1 - 0.4 * rim), is_thick, 0.3 * tube)
    flattening = sheet * (1 - thickness)
    for row, each in enumerate((normal, axis, double(x_i) + mean, centre)):
        vectors[row, 0], vectors[row, 1], vectors[row, 2] = each.x, each.y, each.z
    members = flattening, tube, radius, thin, stretch, attached, smoothable, areal
    for row, share in enumerate(members):
        shares[row] = share
