"""Sums and extremes over all particles."""

import math

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import DEPTH_COLUMN
from ..model.particles import Particles
from ..model.scales import Scales
from ..model.units import Units
from ..simd.access import load
from ..simd.compiler import parallel, prange, serial
from ..simd.vectors import dot, double, vec


def measure_scales(particles: Particles, units: Units) -> Scales:
    if not len(particles):
        return Scales.of(units, 0.0, 0.0, 0.0)
    axes = np.linalg.svd(units.up[None])[2]
    return Scales.of(units, *_moments(particles.position, particles.velocity, axes))


@parallel
def top_speed(velocity: Floats) -> float:
    """Infinite if any velocity (n, 4) is not a number."""
    top = 0.0
    for i in prange(len(velocity)):
        square = dot(load(velocity, i), load(velocity, i))
        top = max(top, math.inf if math.isnan(square) else square)
    return math.sqrt(top)


@serial
def _moments(position: Floats, velocity: Floats, axes: Floats) -> tuple[float, float, float]:
    """The depth round the average particle, and the RMS spread of heights and of velocities.

    `axes` (3, 3) has the vertical first. The depth is Σ n_c² / Σ n_c over the area of a column c,
    so spray adds none. Columns are hashed into a table that is far larger than their number.
    """
    count = len(position)
    columns, squared_counts, height, heights = np.zeros(4 * count + 1, np.int32), 0, 0.0, 0.0
    momentum, speeds = vec(0.0, 0.0, 0.0), 0.0
    for i in range(count):
        x_i, v_i = double(load(position, i)), double(load(velocity, i))
        a, b = dot(x_i, load(axes, 1)) / DEPTH_COLUMN, dot(x_i, load(axes, 2)) / DEPTH_COLUMN
        column = (math.floor(a) * 1_000_003 + math.floor(b)) % len(columns)
        squared_counts += 2 * columns[column] + 1
        columns[column] += 1
        z = dot(x_i, load(axes, 0))
        height, heights = height + z, heights + z * z
        momentum, speeds = momentum + v_i, speeds + dot(v_i, v_i)
    rms_height = math.sqrt(max(heights / count - (height / count) ** 2, 0.0))
    rms_velocity = math.sqrt(max(speeds / count - dot(momentum, momentum) / count**2, 0.0))
    return squared_counts / count / DEPTH_COLUMN**2, rms_height, rms_velocity
