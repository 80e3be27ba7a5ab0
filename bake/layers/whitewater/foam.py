"""Foam as a surface: the lace that it thins into, and how white it makes each vertex."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import dot, length
from ..liquid import (
    FrameLiquid,
    PointGrid,
    grid_of,
    interpolated,
    key_at,
    nearest_point,
    ramps,
    wide_run,
)
from ..scales import draws
from .free_surface import FreeSurface

_RARE = 1.65  # Deviations. One particle in twenty draws more, and opens a hole in foam above it.
_HOLES = (1.8, 3.8)  # Their radii, in spacings.
_OPENING = 0.3  # Of foam's lifetime: how long a hole takes.
_COVER = 0.085  # Square spacings that a foam point whitens.
_CLOUD = 0.25  # The share of the light that a bubble in each cubic spacing scatters.
_FRESH = 1.8  # How white a full source is by itself, as an optical depth.
_FADING = 0.4  # s before its end in which a point thins out.


def lace_drift(surface: FreeSurface, liquid: FrameLiquid, lifetime: float, dt: float) -> Floats:
    """Foam's velocity (f, 3) over the liquid's: away from the holes, which drift with the flow."""
    luck = draws(liquid.id, 1)[:, 0]
    holes = liquid.position[luck > _RARE]
    holes[:, 3] = np.interp(luck[luck > _RARE], (_RARE, _RARE + 1), _HOLES)
    drift = np.empty_like(surface.position)
    _leave_holes(grid_of(holes, liquid.units)[1], surface.position, surface.fans.normal, drift)
    return drift / max(_OPENING * lifetime, 2 * dt)


def foam_cover(
    surface: FreeSurface, vertex: Ints, life: Floats, source: Floats, up: Floats
) -> Floats:
    """From 0 to 1 on the free vertices, of the foam points at these, and of the sources."""
    points = np.bincount(vertex, (life / _FADING).clip(0, 1), len(surface.area)).astype(float)
    depth = _COVER * surface.blurred(points, 1) / surface.blurred(surface.area, 1)
    level = 0.3 + 0.7 * ramps(surface.fans.normal @ up, 0.2, 0.8)  # It runs off a splash.
    return np.asarray(1 - np.exp(-level * (depth + _FRESH * source)))


def aeration(liquid: FrameLiquid, bubbles: Floats, vertices: Floats) -> Floats:
    """From 0 to 1 at each vertex, by the bubbles within some spacings of it."""
    nearest = np.empty(len(bubbles), np.int64)
    _find_nearest(liquid.grid, bubbles, nearest)
    counts = np.bincount(nearest + 1, minlength=len(liquid.position) + 1)[1:].astype(float)
    return np.asarray(1 - np.exp(-_CLOUD * interpolated(liquid.grid, [counts], vertices)[0]))


@parallel
def _leave_holes(holes: PointGrid, position: Floats, normal: Floats, drift: Floats) -> None:
    """Σ_j (R_j − |x − x_j|)₊ along the surface and away from x_j, with R in the fourth lane."""
    for i in prange(len(position)):
        at, facing = load(position, i), load(normal, i)
        key, push = key_at(holes, at), at * 0.0
        for run in range(25):
            for j in wide_run(holes, key, run):
                away = at - load(holes.position, j)
                along = away - facing * dot(away, facing)
                push += along * (
                    max(holes.position[j, 3] - length(away), 0) / (length(along) + 0.1)
                )
        store(drift, i, push)


@parallel
def _find_nearest(grid: PointGrid, points: Floats, nearest: Ints) -> None:
    for i in prange(len(points)):
        nearest[i] = nearest_point(grid, load(points, i))
