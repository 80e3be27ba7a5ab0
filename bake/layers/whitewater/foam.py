"""Foam as a surface: the lace that it thins into, and how white it makes each vertex."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.neighbours.points import PointGrid, key_at, nearest_points, wide_run
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import dot, length
from ..liquid import FrameLiquid, draws, ramps
from .free_surface import FreeSurface
from .potentials import Surroundings

_RARE = 1.65  # Deviations. One particle in twenty draws more, and opens a hole in foam above it.
_HOLES = (1.8, 3.8)  # Their radii, in spacings.
_RADIUS = 3  # A hole's position has its radius in this lane.
_OPENING = 0.3  # A hole takes this share of foam's lifetime to open.
_COVER = 0.085  # Square spacings that a foam point whitens.
_CLOUD = 0.25  # The share of the light that a bubble in each cubic spacing scatters.
_FRESH = 1.8  # How white a full potential is by itself, as an optical depth.
_FADING = 0.4  # s before its end in which a point thins out.


def lace_drift(around: Surroundings) -> Floats:
    """Return foam's velocity (f, 3) over the liquid's. It leaves holes that go with the flow."""
    liquid = around.liquid
    luck = draws(liquid.id, 1)[:, 0]
    holes = liquid.position[luck > _RARE]
    holes[:, _RADIUS] = np.interp(luck[luck > _RARE], (_RARE, _RARE + 1), _HOLES)
    drift = np.empty_like(around.surface.position)
    grid = PointGrid.of(holes, liquid.units.half_tank)[1]
    _leave_holes(grid, around.surface.position, around.surface.fans.normal, drift)
    return drift / max(_OPENING * around.settings.whitewater_lifetime, 2 * around.dt)


def foam_cover(
    surface: FreeSurface, vertex: Ints, life: Floats, fresh: Floats, up: Floats
) -> Floats:
    """Return how white each free vertex is, from the foam points at each and its `fresh` foam."""
    points = np.bincount(vertex, (life / _FADING).clip(0, 1), len(surface.area)).astype(float)
    depth = _COVER * surface.blurred(points) / surface.blurred(surface.area)
    level = 0.3 + 0.7 * ramps(surface.fans.normal @ up, 0.2, 0.8)  # It runs off a splash.
    return 1 - np.exp(-level * (depth + _FRESH * fresh))


def aeration(liquid: FrameLiquid, bubbles: Floats, vertices: Floats) -> Floats:
    """Return how milky each vertex is, from 0 to 1, by the bubbles within some spacings of it."""
    nearest = nearest_points(liquid.grid, bubbles)
    counts = np.bincount(nearest + 1, minlength=len(liquid.position) + 1)[1:].astype(float)
    return 1 - np.exp(-_CLOUD * liquid.grid.interpolated([counts], vertices)[0])


@parallel
def _leave_holes(holes: PointGrid, position: Floats, normal: Floats, drift: Floats) -> None:
    """Write Σ_j (R_j − |x − x_j|)₊, along the surface and away from x_j, to `drift` (f, 3)."""
    for i in prange(len(position)):
        at = load(position, i)
        facing = load(normal, i)
        key = key_at(holes, at)
        push = at * 0.0
        for run in range(25):
            for j in wide_run(holes, key, run):
                away = at - load(holes.position, j)
                along = away - facing * dot(away, facing)
                depth = max(holes.position[j, _RADIUS] - length(away), 0)
                push += along * (depth / (length(along) + 0.1))
        store(drift, i, push)
