"""Foam as a surface: the lace that it thins into, and how white it makes each vertex."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.neighbours.points import PointGrid, nearest_points
from ....solver.numerics.simd.access import load, load_lanes, store
from ....solver.numerics.simd.compiler import chunk, chunks, parallel, prange
from ....solver.numerics.simd.vectors import WIDTH, dot, maximum, root, single, total, zero_vecs
from ..liquid import FrameLiquid, draws, ramps
from ..surface.nearby import (
    group_from,
    interpolated,
    list_nearby,
    list_weights,
    listed_at,
    room_in,
    table_of,
)
from .free_surface import FreeSurface
from .potentials import Surroundings

_RARE = 1.65  # Deviations. One particle in twenty draws more, and opens a hole in foam above it.
_HOLES = (1.8, 3.8)  # Their radii, in spacings.
_OPENING = 0.3  # A hole takes this share of foam's lifetime to open.
_COVER = 0.085  # Square spacings that a foam point whitens.
_CLOUD = 0.25  # The share of the light that a bubble in each cubic spacing scatters.
_FRESH = 1.8  # How white a full potential is by itself, as an optical depth.
_FADING = 0.4  # s before its end in which a point thins out.


def lace_drift(around: Surroundings) -> Floats:
    """Return foam's velocity (f, 3) over the liquid's. It leaves holes that go with the flow."""
    liquid = around.liquid
    rows = np.flatnonzero(~liquid.shell.is_lining)
    luck = draws(liquid.id.take(rows), 1)[:, 0]
    lucky = np.flatnonzero(luck > _RARE)
    order, holes = PointGrid.of(liquid.position.take(rows[lucky], axis=0), liquid.units.half_tank)
    radii = np.interp(luck[lucky[order]], (_RARE, _RARE + 1), _HOLES).astype(np.float32)
    drift = np.empty_like(around.surface.position)
    _leave_holes(holes, radii, around.surface.position, around.surface.normal, drift)
    return drift / max(_OPENING * around.settings.whitewater_lifetime, 2 * around.dt)


def foam_cover(
    surface: FreeSurface, vertex: Ints, life: Floats, fresh: Floats, up: Floats
) -> Floats:
    """Return how white each free vertex is, from the foam points at each and its `fresh` foam."""
    points = np.bincount(vertex, (life / _FADING).clip(0, 1), len(surface.area)).astype(float)
    depth = _COVER * surface.blurred(points) / surface.blurred(surface.area)
    level = 0.3 + 0.7 * ramps(surface.normal @ up, 0.2, 0.8)  # It runs off a splash.
    return 1 - np.exp(-level * (depth + _FRESH * fresh))


def aeration(liquid: FrameLiquid, bubbles: Floats, vertices: Floats) -> Floats:
    """Return how milky each vertex is, from 0 to 1, by the bubbles within some spacings of it."""
    if not len(bubbles):
        return np.zeros(len(vertices), np.float32)
    nearest = nearest_points(liquid.whole.grid, bubbles)
    counts = np.bincount(nearest + 1, minlength=len(liquid.whole.order) + 1)[1:]
    table = table_of([1.0 * counts.take(liquid.shell.rows)])
    return 1 - np.exp(-_CLOUD * interpolated(liquid.grid, table, vertices)[:, 0])


@parallel
def _leave_holes(
    holes: PointGrid, radii: Floats, position: Floats, normal: Floats, drift: Floats
) -> None:
    """Write Σ_j (R_j − |x − x_j|)₊, along the surface and away from x_j, to `drift` (f, 3)."""
    for turn in prange(chunks(len(position))):
        listed = np.empty((4, room_in(holes)), np.float32)
        others = np.empty(room_in(holes), np.uint32)
        first, end = chunk(turn, len(position))
        while first < end:
            stop, low, high = group_from(position, first, end)
            count = list_nearby(holes, low, high, _HOLES[1], listed, others)
            list_weights(radii, others, count, listed)
            for i in range(first, stop):
                at, facing = single(load(position, i)), single(load(normal, i))
                push = zero_vecs()
                for k in range(0, count, WIDTH):
                    away = at - listed_at(listed, 0, k)
                    along = away - facing * dot(away, facing)
                    depth = maximum(load_lanes(listed[3], k) - root(dot(away, away)), 0.0)
                    push += along * (depth / (root(dot(along, along)) + 0.1))
                store(drift, i, total(push))
            first = stop
