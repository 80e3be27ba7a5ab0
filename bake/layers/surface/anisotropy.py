"""Where the liquid is a sheet or a thread, by the covariance of each particle's surroundings.

As in Yu & Turk 2013, its axes shape the particle's kernel. A sheet thinner than the grid would
tear, so the kernel is only stretched here, and it is the mesh that is flattened afterwards.
"""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.neighbours.points import PointGrid, key_at, wide_run
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange, shuffled
from ....solver.numerics.simd.vectors import dot, double
from ..liquid import FrameLiquid, ramp, ramps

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
    grid = liquid.grid
    index = np.flatnonzero(_sparse_cells(grid).repeat(np.diff(grid.start)))
    weight, neighbours, moments = _moments(grid, index)
    moments = moments.reshape(-1, 4, 3)
    variance, columns = np.linalg.eigh(moments[:, 1:])
    axes: Floats = columns.transpose(0, 2, 1)
    least, middle, most = variance.T.clip(1e-6)
    offset: Floats = np.einsum("mka,ma->mk", axes, moments[:, 0])
    # Particles in a square spacing of a sheet, and in a spacing of a thread.
    areal, linear = weight / (np.pi * REACH**2 / 3), weight / (16 * REACH / 15)

    is_long = ramps(most, 0.4, 0.8)
    is_flat = ramps(least / middle, 0.4, 0.2)
    is_narrow = ramps(middle / most, 0.3, 0.12)
    is_round = 1 - ramps(middle, 0.3, 0.5) * is_flat  # A sheet's rim is narrow, but not round.
    sheet: Floats = is_flat * ramps(areal, 2.2, 1.4) * ramps(neighbours, 2.5, 4.2)
    thread: Floats = is_narrow * ramps(linear, 4, 2) * ramps(neighbours, 1.5, 3)
    thread *= is_long * is_round
    sheet *= is_long * (1 - thread)
    thin: Floats = sheet + thread
    squeeze = 0.75 * np.stack([thin, thread, 0 * thin], axis=1)
    centre = liquid.position[index, :3] + np.einsum("mka,mk->ma", axes, squeeze * offset)

    # At an edge the mean lies inwards. A rim gathers there, and a thread ends in a bulb.
    rim = ramps(np.hypot(*offset[:, 1:].T), 0.35, 1.0)
    tip = ramps(np.abs(offset[:, 2]), 0.5, 1.0)
    thickness = ((areal + rim * (2 * areal + 0.9)) / _MESHED).clip(_THINNEST, 1)
    tube = ramps(middle / most, 0.4, 0.2) * ramps(neighbours, 1.5, 3) * is_long * (1 - tip)
    tube *= is_round
    # The weights fall off across a stream too, as (1 − r²/R²)^2.5.
    across = (least + middle + offset[:, 0] ** 2 + offset[:, 1] ** 2).clip(0, 4) / REACH**2
    radius = np.sqrt(linear / (1 - across) ** 2.5 / np.pi).clip(_FINEST)

    density: Floats = liquid.density[index]
    attached: Floats = np.maximum(ramps(density, 0.36, 0.48), ramps(thin, 0, 0.7))
    attached *= ramps(neighbours, 2.5 * breakup, 0.5 + 5 * breakup)
    stretch = ramps(most / middle, 1.25, 1.8) * (1 - tip) * is_long * attached
    is_thick = ramps(weight, 8, 28) * ramps(density, 0.5, 0.7)
    smoothable = np.maximum.reduce([sheet * (1 - 0.4 * rim), is_thick, 0.3 * tube])
    mean = liquid.position[index, :3] + moments[:, 0]
    form = Form(axes[:, 0].copy(), axes[:, 2].copy(), mean, sheet * (1 - thickness), tube, radius)
    return Anisotropy(index, form, centre, thin, stretch, attached, smoothable, areal)


@parallel
def _sparse_cells(grid: PointGrid) -> Flags:
    is_sparse = np.empty(len(grid.key) - 1, np.bool_)
    for cell in prange(len(is_sparse)):
        count = 0
        for run in range(25):
            count += len(wide_run(grid, grid.key[cell], run))
        is_sparse[cell] = count < _BULK
    return is_sparse


@parallel
def _moments(grid: PointGrid, index: Ints) -> tuple[Floats, Floats, Floats]:
    """Return Σ_j w_j (m,) with w = (1 − r²/R²)², a soft count of neighbours (m,), and (4m, 3).

    The last has the mean of x_j − x_i and the covariance about it (Yu & Turk 2013, eq. 9 to 11).
    """
    sums, counts = np.empty(len(index)), np.empty(len(index))
    moments = np.empty((4 * len(index), 3))
    for turn in prange(len(index)):
        k = shuffled(turn, len(index))
        x_i = double(load(grid.position, index[k]))
        key = key_at(grid, x_i)
        weights = 0.0
        neighbours = -1.0
        mean = by_x = by_y = by_z = x_i * 0.0
        for run in range(25):
            for j in wide_run(grid, key, run):
                away = load(grid.position, j) - x_i
                left = 1 - dot(away, away) / REACH**2
                if left > 0:
                    weighted = away * (left * left)
                    weights += left * left
                    neighbours += ramp(left, 0.0, 0.6)
                    mean += weighted
                    by_x += weighted * away.x
                    by_y += weighted * away.y
                    by_z += weighted * away.z
        mean /= weights
        sums[k], counts[k] = weights, neighbours
        store(moments, 4 * k, mean)
        store(moments, 4 * k + 1, by_x / weights - mean * mean.x)
        store(moments, 4 * k + 2, by_y / weights - mean * mean.y)
        store(moments, 4 * k + 3, by_z / weights - mean * mean.z)
    return sums, counts, moments
