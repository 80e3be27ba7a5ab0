"""A frame's whitewater, step by step."""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.geometry.mesh import transform
from ....solver.parts import Start, on_frame
from ....solver.scene import Scene
from ...cache import Surface, Whitewater
from ..colliders import clip_segments, stop_at
from ..liquid import FrameLiquid, grid_of
from ..scales import Scales
from . import BUBBLE, FOAM, SPRAY
from .births import median_radius, new_points
from .carrying import carried_points
from .cover import Cover
from .foam import aeration, foam_cover, lace_drift
from .free_surface import FreeSurface
from .motion import Interval, predict, settle
from .points import Points, chosen, joined
from .sources import Solids, mist_sources, surface_sources

_AGEING = np.array([1.5, 1.0, 0.5])  # By kind.
# The share that lives on, of those that turn from a row's kind into a column's.
_SURVIVAL = np.array([[1, 0.1, 0.03], [0.5, 1, 1], [0.1, 1, 1]])
_DUCKED = 0.2  # Spacings.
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
    if earlier is None:
        return _no_whitewater(mesh)
    step = _Step(liquid, mesh, solids, scene, index)
    old, old_vertices = step.settled(step.flown(earlier), step.interval)
    source = surface_sources(step.surface, liquid, amounts, solids, step.scales, step.interval.dt)
    born = step.born(source, amounts, max(scene.settings.whitewater_cap - len(old.life), 0))
    new, new_vertices = step.settled(born, step.interval._replace(dt=0.0))
    points = joined(old, new)
    mesh = step.whitened(points, np.append(old_vertices, new_vertices), source)
    return _in_world(chosen(points, step.amounts[points.kind] > 0), liquid), mesh


def carry_whitewater(
    start: Start | None,
    liquid: FrameLiquid,
    mesh: Surface,
    amounts: Floats,
    solids: Solids,
    scene: Scene,
) -> tuple[Whitewater, Surface]:
    """The same for the first frame, which has the points of its start where they were."""
    if not (start and start.whitewater):
        return _no_whitewater(mesh)
    step = _Step(liquid, mesh, solids, scene, 0)
    points = carried_points(start.whitewater, start.spacing, liquid.units, scene.settings)
    carried = _in_world(points, liquid)
    source = surface_sources(step.surface, liquid, amounts, solids, step.scales, step.interval.dt)
    return carried, step.whitened(*step.settled(points, step.interval._replace(dt=0.0)), source)


def _no_whitewater(mesh: Surface) -> tuple[Whitewater, Surface]:
    none, zeros = np.empty((0, 3), np.float32), np.zeros(len(mesh.vertices), np.float32)
    points = Whitewater(none, none, np.empty(0, np.uint32), none[:, 0], none[:, 0])
    return points, replace(mesh, foam=zeros, aeration=zeros)


def _in_world(points: Points, liquid: FrameLiquid) -> Whitewater:
    position, velocity = liquid.in_world(points.position, points.velocity)
    return Whitewater(position, velocity, points.kind, points.life, points.size)


class _Step:
    """From the frame before to this one."""

    def __init__(
        self, liquid: FrameLiquid, mesh: Surface, solids: Solids, scene: Scene, index: int
    ) -> None:
        self._liquid, self._mesh, self._solids = liquid, mesh, solids
        self._units, self._settings = units, settings = liquid.units, scene.settings
        self._random, self.scales = np.random.default_rng(index), Scales(units)
        self.surface, self.amounts = FreeSurface(mesh, units), np.array(settings.whitewater_amounts)
        dt, rise = float(on_frame(scene.intervals, max(index - 1, 0))), self.scales.bubble_speed
        self.interval = Interval(units.gravity.up[None], units.gravity.g, dt, rise, units.spacing)
        self._median = median_radius(self.scales) * units.spacing
        lace = lace_drift(self.surface, liquid, settings.whitewater_lifetime, dt)
        self._drift = self.surface.velocity + lace

    def flown(self, earlier: Whitewater) -> Points:
        """Moved as far as their own velocities take them. Spray ends where it meets a wall."""
        units, half = self._units, self._units.half_tank - _GAP
        life = earlier.life - self.interval.dt * _AGEING[earlier.kind]
        start = transform(units.from_world, earlier.position).clip(-half, half)
        order = grid_of(rows_of(start), units)[0]  # Neighbours in memory then read the same cells.
        order = order[life[order] > 0]
        start, velocity = start[order], earlier.velocity[order] @ units.from_world[:3, :3].T
        end, kind, size = start.copy(), earlier.kind[order], earlier.size[order]
        predict(self.interval, size / self._median, kind, end, velocity)
        is_stopped = (np.abs(end) > half).any(axis=1)
        end = end.clip(-half, half)
        for now, before in zip(self._solids.now, self._solids.before, strict=True):
            stop_at(now, before.frames, start, end, _GAP, is_stopped)
        return chosen(Points(end, velocity, kind, life[order], size), ~is_stopped | (kind != SPRAY))

    def born(self, source: Floats, amounts: Floats, room: int) -> Points:
        sources = source, mist_sources(self._liquid, amounts, self.scales)
        around = self.surface, self._liquid, sources, self._settings, self.scales
        origin, points = new_points(*around, self.interval.dt, room, self._random)
        self._clip(origin, points.position)
        return points

    def settled(self, points: Points, interval: Interval) -> tuple[Points, Ints]:
        """Those that live on, as what they now are; and the vertices that the foam is at."""
        liquid, surface, (low, high) = self._liquid, self.surface, self._units.inside
        position, start, kind = points.position, points.position.copy(), points.kind.copy()
        vertex, sizes = np.zeros(len(kind), np.int64), points.size / self._median
        around = liquid.grid, liquid.velocity, surface.grid, surface.fans, self._drift
        settle(interval, *around, sizes, kind, position, points.velocity, vertex)
        start[kind == FOAM] = surface.position[vertex[kind == FOAM]]
        self._clip(start, position)
        chances = _SURVIVAL * (self.amounts / self.amounts[:, None].clip(1e-9)).clip(0, 1)
        is_kept = self._random.random(len(kind)) < chances[points.kind, kind]
        is_kept &= ((position >= low) & (position <= high)).all(axis=1)
        return chosen(points._replace(kind=kind), is_kept), vertex[is_kept & (kind == FOAM)]

    def whitened(self, points: Points, vertices: Ints, source: Floats) -> Surface:
        """The mesh with its foam and aeration. Foam that is beaten under turns into bubbles."""
        fresh = source * self.scales.breakup
        foam = self.foam(points, vertices, fresh * self.amounts[FOAM])
        self.duck(points)
        milky = self.aeration(points, fresh * self.amounts[BUBBLE])
        return replace(self._mesh, foam=foam, aeration=milky)

    def foam(self, points: Points, vertices: Ints, fresh: Floats) -> Floats:
        """At all the mesh's vertices. `fresh` is the source of it at the free ones."""
        surface, foam = self.surface, np.zeros(len(self._mesh.vertices), np.float32)
        life = points.life[points.kind == FOAM]
        white = foam_cover(surface, vertices, life, fresh, self._units.gravity.up)
        foam[surface.fans.rims[:, 0]] = white.repeat(np.diff(surface.fans.start))  # The waterline.
        foam[surface.rows] = white
        return foam

    def duck(self, points: Points) -> None:
        """Liquid from above beats foam under, from where it rises again."""
        afloat = np.flatnonzero(points.kind == FOAM)
        ducked = afloat[Cover(self._mesh, self._units).hides(points.position[afloat])]
        under = points.position[ducked] - _DUCKED * self._units.gravity.up
        self._clip(points.position[ducked], under)
        points.position[ducked], points.kind[ducked] = under, BUBBLE

    def aeration(self, points: Points, fresh: Floats) -> Floats:
        """At all the mesh's vertices. A drop that stands for many is as white as they would be."""
        of_drops = (1 - self.scales.drop_width**3) * min(self.amounts[SPRAY], 1)
        milky, rows = np.full(len(self._mesh.vertices), of_drops, np.float32), self.surface.rows
        body = self.surface.fans.vertices
        bubbles = points.position[(points.kind == BUBBLE) & (self.amounts[BUBBLE] > 0)]
        milky[: len(body)] = aeration(self._liquid, bubbles, body)
        milky[rows] = np.maximum(milky[rows], fresh.clip(0, 1))
        return milky

    def _clip(self, start: Floats, end: Floats) -> None:
        clip_segments(self._solids.now, self._units.half_tank, start, end, _GAP)
