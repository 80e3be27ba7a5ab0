"""Sums and extremes over all particles."""

import math

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import DEPTH_COLUMN
from ...model.particles import Particles
from ...model.scales import Scales
from ...model.units import Units
from ...numerics.simd.access import load
from ...numerics.simd.compiler import CHUNK, chunk, parallel, prange, serial
from ...numerics.simd.vectors import dot, double, length, maximum, minimum, vec
from ..formulas import step_rate_of
from ..interface import Extremes


def measure_scales(particles: Particles, units: Units) -> Scales:
    if not len(particles):
        return Scales.of(units, 0.0, 0.0, 0.0)
    axes = np.linalg.svd(units.gravity.up[None])[2]
    return Scales.of(units, *_moments(particles.position, particles.velocity, axes))


def measure_extremes(particles: Particles) -> Extremes:
    rows = np.empty((-(-len(particles) // CHUNK), 8), np.float32)
    _find_extremes(particles.position, particles.velocity, particles.density, rows)
    speed, rate, *corners = rows.max(axis=0, initial=-np.inf).tolist()
    bounds = np.reshape(corners, (2, 3)) * [[-1], [1]]
    asked_rate = float(particles.step_rate.max(initial=0))
    return Extremes(max(speed, 0.0), max(rate, 0.0), bounds, asked_rate)


@parallel
def _find_extremes(position: Floats, velocity: Floats, density: Floats, rows: Floats) -> None:
    """Write each chunk's top speed, its step rate, its low corner negated, and its high one.

    The speed is infinite if any is not a number.
    """
    for turn in prange(len(rows)):
        first, last = chunk(turn, len(position))
        low = high = load(position, first)
        speed = rate = 0.0
        for i in range(first, last):
            own = length(load(velocity, i))
            speed = max(speed, math.inf if math.isnan(own) else own)
            rate = max(rate, step_rate_of(own, density[i]))
            low, high = minimum(low, load(position, i)), maximum(high, load(position, i))
        for column, value in enumerate((-low.x, -low.y, -low.z, high.x, high.y, high.z)):
            rows[turn, 2 + column] = value
        rows[turn, 0], rows[turn, 1] = speed, rate


@serial
def _moments(position: Floats, velocity: Floats, axes: Floats) -> tuple[float, float, float]:
    """Return the depth round the average particle, and the RMS spread of heights and velocities.

    `axes` (3, 3) has the vertical first. The depth is Σ n_c² / Σ n_c over the area of a column c,
    so spray adds none. Columns are hashed into a table that is far larger than their number.
    """
    count = len(position)
    columns = np.zeros(4 * count + 1, np.int32)
    squared_counts = 0
    height = heights = 0.0
    momentum = vec(0.0, 0.0, 0.0)
    speeds = 0.0
    for i in range(count):
        x_i, v_i = double(load(position, i)), double(load(velocity, i))
        a, b = dot(x_i, load(axes, 1)) / DEPTH_COLUMN, dot(x_i, load(axes, 2)) / DEPTH_COLUMN
        column = (math.floor(a) * 1_000_003 + math.floor(b)) % len(columns)
        squared_counts += 2 * columns[column] + 1
        columns[column] += 1
        z = dot(x_i, load(axes, 0))
        height += z
        heights += z * z
        momentum += v_i
        speeds += dot(v_i, v_i)
    rms_height = math.sqrt(max(heights / count - (height / count) ** 2, 0.0))
    rms_velocity = math.sqrt(max(speeds / count - dot(momentum, momentum) / count**2, 0.0))
    return squared_counts / count / DEPTH_COLUMN**2, rms_height, rms_velocity
