"""A frame's whitewater, step by step."""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints, rows_of
from ....solver.geometry.mesh import transform
from ....solver.parts import on_frame
from ....solver.scene import Scene
from ...cache import Surface, Whitewater
from ..colliders import clip_segments, stop_at
from ..liquid import FrameLiquid, grid_of
from ..scales import Scales
from . import BUBBLE, FOAM, SPRAY
from .births import Points, amounts_of, median_radius, new_points
from .cover import Cover
from .foam import aeration, foam_cover, lace_drift
from .free_surface import FreeSurface
from .motion import Interval, predict, settle
from .sources import Solids, mist_sources, surface_sources

_AGEING = np.array([1.5, 1.0, 0.5])  # By kind.
# The share that lives on, of those that turn from a row's kind into a column's.
_SURVIVAL = np.array([[1, 0.1, 0.03], [0.5, 1, 1], [0.1, 1, 1]])
_DUCKED = 0.2  # Spacings by which liquid from above beats foam under, from where it rises again.
_GAP = 0.02  # Spacings that a point keeps from a wall.


def advance_whitewater(
    earlier: Whitewater | None,
    liquid: FrameLiquid,
    mesh: Surface,
    amounts: Floats,
    solids: Solids,
    scene: Scene,
    index: int,
) -> tuple[Whitewater, Surface]:
    """The points on a frame counted from 0, and its mesh with their foam and aeration.

    `amounts` says for each particle how much it makes.
    """
    units, settings, random = liquid.units, scene.settings, np.random.default_rng(index)
    foam, milky = np.zeros((2, len(mesh.vertices)), np.float32)
    if earlier is None:
        none = np.empty((0, 3), np.float32)
        points = Whitewater(none, none, np.empty(0, np.uint32), none[:, 0], none[:, 0])
        return points, replace(mesh, foam=foam, aeration=milky)
    dt, scales = float(on_frame(scene.intervals, index - 1)), Scales(settings, units)
    surface, own = FreeSurface(mesh, units), amounts_of(settings)
    interval = Interval(units.up[None], units.g, dt, scales.bubble_speed, units.spacing)
    median = median_radius(scales) * units.spacing
    drift = surface.velocity + lace_drift(surface, liquid, settings.whitewater_lifetime, dt)

    def settled(points: Points, interval: Interval) -> tuple[Points, Ints]:
        """Those that live on as what they now are, and the foam's vertices."""
        start, kind = points.position.copy(), points.kind.copy()
        vertex, moving = np.zeros(len(kind), np.int64), points[:2]
        around = liquid.grid, liquid.velocity, surface.grid, surface.fans, drift
        settle(interval, *around, points.size / median, kind, *moving, vertex)
        start[kind == FOAM] = surface.position[vertex[kind == FOAM]]
        clip_segments(solids.now, units.half_tank, start, points.position, _GAP)
        chances = _SURVIVAL * (own / own[:, None].clip(1e-9)).clip(0, 1)
        is_kept = random.random(len(kind)) < chances[points.kind, kind]
        is_kept &= (np.abs(points.position - units.inside.mean(axis=0)) <= half).all(axis=1)
        return _chosen(points._replace(kind=kind), is_kept), vertex[is_kept & (kind == FOAM)]

    half = np.ptp(units.inside, axis=0) / 2
    old, old_vertices = settled(_flown(earlier, liquid, solids, interval, median), interval)
    source = surface_sources(surface, liquid, amounts, solids, scales, dt)
    sources, room = (source, mist_sources(liquid, amounts, scales)), settings.whitewater_cap
    origin, new = new_points(
        surface, liquid, sources, settings, scales, dt, max(room - len(old.life), 0), random
    )
    clip_segments(solids.now, units.half_tank, origin, new.position, _GAP)
    new, new_vertices = settled(new, interval._replace(dt=0.0))

    position, velocity, kind, life, size = map(np.concatenate, zip(old, new, strict=True))
    vertices = np.append(old_vertices, new_vertices)
    fresh = source * own[FOAM] * scales.breakup
    afloat = np.flatnonzero(kind == FOAM)
    white = foam_cover(surface, vertices, life[afloat], fresh, units.up)
    foam[surface.fans.rims[:, 0]] = white.repeat(np.diff(surface.fans.start))  # To the waterline.
    foam[surface.rows] = white
    ducked = afloat[Cover(mesh, units).hides(position[afloat])]
    under = position[ducked] - _DUCKED * units.up
    clip_segments(solids.now, units.half_tank, position[ducked], under, _GAP)
    position[ducked], kind[ducked] = under, BUBBLE
    body = surface.fans.vertices
    milky[: len(body)] = aeration(liquid, position[kind == BUBBLE], body)
    milky[surface.rows] = np.maximum(milky[surface.rows], fresh.clip(0, 1))
    # A drop that stands for many is as white as they would be.
    milky[len(body) :] = (1 - scales.drop_width**3) * min(own[SPRAY], 1)
    kept = _chosen(Points(position, velocity, kind, life, size), own[kind] > 0)
    return Whitewater(*liquid.in_world(*kept[:2]), *kept[2:]), replace(
        mesh, foam=foam, aeration=milky
    )


def _flown(
    earlier: Whitewater, liquid: FrameLiquid, solids: Solids, interval: Interval, median: float
) -> Points:
    """Moved as far as their own velocities take them. Spray ends where it meets a wall."""
    units, half = liquid.units, liquid.units.half_tank - _GAP
    life = earlier.life - interval.dt * _AGEING[earlier.kind]
    start = transform(units.from_world, earlier.position).clip(-half, half)
    order = grid_of(rows_of(start), units)[0]  # Neighbours in memory then read the same cells.
    order = order[life[order] > 0]
    start, velocity = start[order], earlier.velocity[order] @ units.from_world[:3, :3].T
    points = Points(start.copy(), velocity, earlier.kind[order], life[order], earlier.size[order])
    predict(interval, points.size / median, points.kind, *points[:2])
    is_stopped = (np.abs(points.position) > half).any(axis=1)
    points.position.clip(-half, half, out=points.position)
    for now, before in zip(solids.now, solids.before, strict=True):
        stop_at(now, before.frames, start, points.position, _GAP, is_stopped)
    return _chosen(points, ~is_stopped | (points.kind != SPRAY))


def _chosen(points: Points, is_chosen: Flags) -> Points:
    rows = np.flatnonzero(is_chosen)
    return Points(*(each.take(rows, axis=0) for each in points))
