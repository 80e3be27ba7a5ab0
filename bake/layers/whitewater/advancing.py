"""A frame's whitewater, step by step."""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.numerics.neighbours.points import PointGrid
from ....solver.parts import DiffuseParticles, on_frame
from ....solver.scene import Scene
from ...formats.layers import BUBBLE, FOAM, SPRAY, Surface, Whitewater
from ...scales import Scales
from ..colliders import clip_segments, stop_at
from ..liquid import FrameLiquid, lengths
from ..surface.transforms import transformed, turned
from .births import carried_points, is_in_tank, median_radius, new_points
from .foam import aeration, foam_cover, lace_drift
from .free_surface import FreeSurface
from .motion import Interval, hold_within, predict, settle
from .overhang import is_overhung
from .potentials import Solids, Surroundings, surface_potential

_AGEING = np.array([1.5, 1.0, 0.5])  # Spray, foam and bubbles use up their lives at these rates.
# The share that lives on, of those that turn from a row's kind into a column's.
_SURVIVAL = np.array([[1, 0.1, 0.03], [0.5, 1, 1], [0.1, 1, 1]])
_SUBMERSION = 0.2  # Spacings by which foam is beaten under.
_GAP = 0.02  # Spacings that a point keeps from a wall.


def no_whitewater(mesh: Surface) -> tuple[Whitewater, Surface]:
    none = np.empty((0, 3), np.float32)
    zeros = np.zeros(len(mesh.vertices), np.float32)
    points = Whitewater(none, none, np.empty(0, np.uint32), none[:, 0], none[:, 0])
    return points, replace(mesh, foam=zeros, aeration=zeros)


class WhitewaterStep:
    """Takes whitewater to the frame `index`. `amounts` (n,) says how much each particle makes.

    Its public methods return the frame's points, and its mesh with their foam and aeration.
    """

    def __init__(
        self,
        liquid: FrameLiquid,
        mesh: Surface,
        amounts: Floats,
        solids: Solids,
        scene: Scene,
        index: int,
    ) -> None:
        self._liquid = liquid
        self._mesh = mesh
        self._solids = solids
        self._units = units = liquid.units
        self._scales = scales = Scales.of(units)
        self._surface = surface = FreeSurface(mesh, units)
        self._random = np.random.default_rng(index)
        self._amounts = np.array(scene.settings.whitewater_amounts)  # by kind
        dt = float(on_frame(scene.intervals, max(index - 1, 0)))
        self._around = Surroundings(liquid, surface, amounts, scene.settings, scales, dt)
        up = units.gravity.up[None]
        self._interval = Interval(up, units.gravity.g, dt, scales.bubble_speed, units.spacing)
        self._median = median_radius(scales) * units.spacing
        self._drift = surface.velocity + lace_drift(self._around)
        self._potential = surface_potential(self._around, solids)

    def advanced(self, earlier: Whitewater) -> tuple[Whitewater, Surface]:
        """Move the points of the frame before on, and add those that are born."""
        old, old_vertices = self._settled(self._flown(earlier), self._interval.dt)
        room = max(self._around.settings.whitewater_cap - len(old.life), 0)
        origin, born = new_points(self._around, self._potential, room, self._random)
        self._clip(origin, born.position)
        new, new_vertices = self._settled(born, 0.0)
        points = old.joined(new)
        mesh = self._whitened(points, np.append(old_vertices, new_vertices))
        return self._in_world(points.chosen(self._amounts[points.kind] > 0)), mesh

    def carried(self, stored: DiffuseParticles, spacing: float) -> tuple[Whitewater, Surface]:
        """Keep the points of a start, which were made at this `spacing`, where they were."""
        points = carried_points(stored, spacing, self._units, self._around.settings)
        return self._in_world(points), self._whitened(*self._settled(points, 0.0))

    def _flown(self, earlier: Whitewater) -> Whitewater:
        """Age the points, and move them at their own velocities. Spray ends at a wall."""
        units = self._units
        half = units.half_tank - _GAP
        life = earlier.life - self._interval.dt * _AGEING[earlier.kind]
        start = transformed(units.from_world, earlier.position, np.float64)
        hold_within(half, start)
        order = PointGrid.of(rows_of(start), half)[0]  # Points in a row then read the same cells.
        order = order[life[order] > 0]
        start = start.take(order, axis=0)
        velocity = turned(units.from_world, earlier.velocity.take(order, axis=0), np.float64)
        end = start.copy()
        kind = earlier.kind[order]
        size = earlier.size[order]
        predict(self._interval, size / self._median, kind, end, velocity)
        is_stopped = hold_within(half, end)
        walls = np.zeros_like(end)
        for now, before in zip(self._solids.now, self._solids.before, strict=True):
            stop_at(now, before.poses, start, end, _GAP, walls)
        if self._solids.now:
            is_stopped |= lengths(walls) > 0
        flown = Whitewater(end, velocity, kind, life[order], size)
        return flown.chosen(~is_stopped | (kind != SPRAY))

    def _settled(self, points: Whitewater, dt: float) -> tuple[Whitewater, Ints]:
        """Return the points that live on, with their new kinds, and the foam points' vertices."""
        surface = self._surface
        position = points.position
        start = position.copy()
        kind = points.kind.copy()
        moved = points.size.astype(float) / self._median, kind, position, points.velocity
        whole = self._liquid.whole
        flows = whole.velocity, self._drift
        interval = self._interval._replace(dt=dt)
        vertex = settle(
            interval, whole.grid, surface.grid, surface.fans, surface.footing, flows, moved
        )
        afloat = np.flatnonzero(kind == FOAM)
        start[afloat] = surface.position.take(vertex[afloat], axis=0)
        self._clip(start, position)
        chances = _SURVIVAL * (self._amounts / self._amounts[:, None].clip(1e-9)).clip(0, 1)
        is_kept = self._random.random(len(kind)) < chances[points.kind, kind]
        is_kept &= is_in_tank(position, self._units)
        return replace(points, kind=kind).chosen(is_kept), vertex[is_kept & (kind == FOAM)]

    def _whitened(self, points: Whitewater, vertices: Ints) -> Surface:
        """Return the mesh with its foam and aeration. The foam points are at these `vertices`."""
        surface = self._surface
        count = len(self._mesh.vertices)
        fresh = self._potential * self._scales.breakup
        life = points.life[points.kind == FOAM]
        up = self._units.gravity.up
        white = foam_cover(surface, vertices, life, fresh * self._amounts[FOAM], up)
        self._submerge_overhung_foam(points)
        # A drop that stands for many is as white as they would be.
        of_drops = (1 - self._scales.drop_width**3) * min(self._amounts[SPRAY], 1)
        milky = np.full(count, of_drops, np.float32)
        bubbles = points.position.compress((points.kind == BUBBLE) & (self._amounts[BUBBLE] > 0), 0)
        milky[: surface.body] = aeration(self._liquid, bubbles, surface.vertices[: surface.body])
        fresh_air = (fresh * self._amounts[BUBBLE]).clip(0, 1)
        milky[surface.rows] = np.maximum(milky[surface.rows], fresh_air)
        return replace(self._mesh, foam=surface.on_mesh(white), aeration=milky)

    def _submerge_overhung_foam(self, points: Whitewater) -> None:
        """Liquid that falls from above beats foam under, where it becomes bubbles."""
        afloat = np.flatnonzero(points.kind == FOAM)
        beaten = afloat[is_overhung(points.position.take(afloat, axis=0), self._mesh, self._units)]
        under = points.position[beaten] - _SUBMERSION * self._units.gravity.up
        self._clip(points.position[beaten], under)
        points.position[beaten] = under
        points.kind[beaten] = BUBBLE

    def _in_world(self, points: Whitewater) -> Whitewater:
        position, velocity = self._liquid.in_world(points.position, points.velocity)
        return replace(points, position=position, velocity=velocity)

    def _clip(self, start: Floats, end: Floats) -> None:
        clip_segments(self._solids.now, self._units.half_tank, start, end, _GAP)
