"""Spray flies through the air, foam rides on the mesh, and bubbles rise through the liquid."""

import math
from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.numerics.neighbours.points import PointGrid, key_at, nearest_point, run_beside
from ....solver.numerics.simd.access import load, load_lanes, load_rows, store
from ....solver.numerics.simd.compiler import chunk, chunks, parallel, prange, routine
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    dot,
    double,
    length,
    maximum,
    single,
    total,
    zero_lanes,
    zero_vecs,
)
from ...formats.layers import BUBBLE, FOAM, SPRAY
from ..surface.fans import Fans
from .free_surface import Footing, foot_on_fan

_TERMINAL = 5.0  # m/s in air, of spray of the median size. A raindrop 1.3 mm wide has that.
_UPWARD = 0.2  # The least cosine of a slope that foam stays on.
_GRIP = 1.2  # Spacings from the mesh within which foam is still on it.
_LONGEST_RISE = 1.8  # Spacings in a frame, so that no bubble jumps the surface.
_SUBMERGED = 0.5  # Far from the mesh, a point is in the liquid if the density is above this.
_LIFT = 0.04  # Spacings: how high foam floats.
_FIRST_LANES = np.tri(WIDTH + 1, WIDTH, -1, np.float32)  # Row k has 1 in the first k lanes.


class Interval(NamedTuple):
    """What holds from one frame to the next, in solver units."""

    up: Floats  # (1, 3)
    g: float
    dt: float
    rise: float  # the speed of a bubble of the median size
    spacing: float  # m


@parallel
def predict(
    interval: Interval, sizes: Floats, kind: Ints, position: Floats, velocity: Floats
) -> None:
    """Move points (w, 3) on at their velocities. `sizes` (w,) are their radii over the median.

    Spray has dv/dt = g − g |v| v / v_t², taken implicitly, with a terminal speed v_t ∝ its size.
    """
    up, g, dt, _, spacing = interval
    for i in prange(len(position)):
        old = new = load(velocity, i)
        if kind[i] == SPRAY:
            terminal = _TERMINAL * sizes[i] / spacing
            drag = 9.81 / spacing * length(old) / (terminal * terminal)
            new = (old - load(up, 0) * (g * dt)) / (1 + drag * dt)
        store(position, i, load(position, i) + (old + new) * (dt / 2))
        store(velocity, i, new)


@parallel
def hold_within(half: Floats, position: Floats) -> Flags:
    """Bring points (w, 3) back into a box that is `half` (3,) to each side, and tell which left."""
    has_left = np.zeros(len(position), np.bool_)
    for i in prange(len(position)):
        for axis in range(3):
            if abs(position[i, axis]) > half[axis]:
                position[i, axis] = math.copysign(half[axis], position[i, axis])
                has_left[i] = True
    return has_left


@parallel
def settle(
    interval: Interval,
    liquid: PointGrid,
    surface: PointGrid,
    fans: Fans,
    footing: Footing,
    flows: Any,
    points: Any,
) -> Ints:
    """Find what each point now is, and finish its move by the trapezoid rule.

    Returns the free vertex that is nearest to each foam point.
    """
    vertex = np.zeros(len(points[0]), np.int64)
    for turn in prange(chunks(len(vertex))):
        _settle_chunk(turn, interval, liquid, surface, fans, footing, flows, points, vertex)
    return vertex


@routine
def _settle_chunk(
    turn: int,
    interval: Interval,
    liquid: PointGrid,
    surface: PointGrid,
    fans: Fans,
    footing: Footing,
    flows: Any,
    points: Any,
    vertex: Ints,
) -> None:
    flow, drift = flows  # the particles' velocity (n, 4), and foam's on the free vertices (f, 3)
    sizes, kind, position, velocity = points  # as `predict` takes them
    first, end = chunk(turn, len(position))
    for i in range(first, end):
        at = load(position, i)
        old = load(velocity, i)
        up = load(interval.up, 0)
        rise = interval.rise * math.sqrt(sizes[i])
        step = min(rise * interval.dt, _LONGEST_RISE)
        near = nearest_point(surface, at)
        now = _kind_at(surface, footing.normal, near, at, kind[i], up, step)
        if now == FOAM:
            new = load(drift, near)
            at += (new - old) * (interval.dt / 2 * (kind[i] == FOAM))
            nearer = nearest_point(surface, at)
            is_better = nearer >= 0 and dot(load(footing.normal, nearer), up) > _UPWARD
            vertex[i] = nearer if is_better else near
            at = foot_on_fan(surface, fans, footing, vertex[i], at) + up * _LIFT
            store(velocity, i, new)
        elif now == BUBBLE or near < 0:
            density, new = _liquid_at(liquid, flow, at)
            now = BUBBLE if density > (_SUBMERGED if near < 0 else 0.1) else SPRAY
            if now == BUBBLE:
                at += up * step if near < 0 or kind[i] == BUBBLE else up * 0.0
                store(velocity, i, new)
        kind[i] = now
        store(position, i, at)


@routine
def _kind_at(
    surface: PointGrid, normals: Floats, near: int, at: Vec, kind: int, up: Vec, rise: float
) -> int:
    """Tell what a point has become by the mesh alone. Far from the mesh, the answer is spray."""
    if near < 0:
        return SPRAY
    normal = load(normals, near)
    arm = at - load(surface.position, near)
    slope = dot(normal, up)
    height = dot(arm, normal)
    if slope > _UPWARD:
        if kind == FOAM and abs(height) < _GRIP and length(arm) < 1.5 * _GRIP:
            return FOAM
        if (kind == SPRAY and height < 0) or (kind == BUBBLE and height + rise * slope > 0):
            return FOAM
    return BUBBLE if height < 0 else SPRAY


@routine
def _liquid_at(grid: PointGrid, velocity: Floats, at: Vec) -> tuple[float, Vec]:
    """Return the density Σ_j W_j and the mean velocity, by W ∝ (4 − r²)³, which needs no root."""
    key = key_at(grid, at)
    rounded = single(at)
    weights = zero_lanes()
    sums = zero_vecs()
    for run in range(9):
        points = run_beside(grid, key, run)
        for j in range(points.start, points.stop, WIDTH):
            away = rounded - load_rows(grid.position, j)
            left = maximum(4.0 - dot(away, away), 0.0)
            weight = left * left * left * load_lanes(_FIRST_LANES, min(points.stop - j, WIDTH))
            weights += weight
            sums += load_rows(velocity, j) * weight
    summed = total(weights) + 1e-12
    return summed * (315 / (64 * math.pi * 512)), double(total(sums)) / summed
