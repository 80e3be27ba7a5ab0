"""How much liquid a scene starts with, and how far it has to fall. In SI units.

The solver decides where liquid may start with compiled code (`solver/rigid/interiors.py`), which a
panel cannot wait for. This follows the same rules roughly, on a coarse lattice.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats
from ...solver.definitions.parameters import FILLED_SHARE, GROUND_COVER, GROUND_MIN_WET
from ...solver.geometry.crossings import crossings
from ...solver.geometry.mesh import Mesh, area_vectors, transform
from ...solver.rigid.parameters import HELD_SHARE
from ...solver.scene import Liquid, Scene
from .probes import SIDE, Probes
from .shapes import ObstacleShape, Shapes

_SLACK = 0.05  # The share of a vessel's size by which a liquid may miss its wall, and still fit it.
# A flood runs up a wall, and splashes this share of what it would among obstacles. Calibrated on a
# dam break in a closed tank.
_RUN_UP = 0.35


class Fall(NamedTuple):
    """Liquid or a body that comes down, once."""

    volume: float  # of the liquid that weighs as much
    height: float  # that its centre loses, with the head of its speed
    delay: float  # until it lands
    duration: float  # that a free fall from its top would take
    stopped: float = 1.0  # the share of it that is stopped abruptly


class Pool(NamedTuple):
    """One liquid, at the start."""

    volume: float
    footprint: float  # the area under it
    spread: float  # the area under it once it has settled
    fall: Fall


class _Placed(NamedTuple):
    """A liquid or an obstacle, along the survey's axes."""

    mesh: Mesh
    bounds: Floats
    inside: str = "AUTO"


class Survey:
    """Measures a scene along the tank's axes, of which Z is the one most nearly upright."""

    def __init__(self, scene: Scene, shapes: Shapes | None = None) -> None:
        self.scene = scene
        self.obstacles, self.guides = shapes or Shapes.of(scene)
        self.g = math.hypot(*scene.gravity) or 9.81
        up = -np.array(scene.gravity) @ scene.tank.pose[:3, :3] + (0, 0, 1e-9)
        axis = int(np.abs(up).argmax())
        order = np.roll(np.arange(3), 2 - axis)
        turn = np.eye(4)
        turn[:3, :3] = np.eye(3)[order] * np.sign(up[axis])
        self._from_world = turn @ np.linalg.inv(scene.tank.pose)
        self._tank = np.outer((-0.5, 0.5), scene.tank.size[order])
        self._has_open_side = bool(scene.settings.open_sides[:, order[:2]].any())
        self.floor = _plan_area(self._tank)

        self._solids = [
            self._placed(each.mesh)._replace(inside=each.inside)
            for each in self.obstacles
            if each.is_present and len(each.mesh.triangles)
        ]
        liquids = [each for each in scene.liquids if not each.is_in_start]
        self._liquids = {each: self._placed(each.mesh) for each in liquids}
        self.pools = [*filter(None, map(self._pool, liquids)), *self._started()]
        self.volume = sum(each.volume for each in self.pools)
        self.solid_areas = _solid_areas(scene, self.obstacles)

    def height_of(self, mesh: Mesh) -> float:
        """Return how high a part's middle is over the level at which the liquid would settle."""
        height = min(self._placed(mesh).bounds[:, 2].mean(), self._tank[1, 2]) - self._tank[0, 2]
        spread = min(sum(each.spread for each in self.pools), self.floor)
        return max(float(height) - (self.volume / spread if spread else 0), 0)

    def fall(self, volume: float, drop: float, velocity: Sequence[float]) -> Fall:
        """Describe the free fall of something that starts `drop` above where it lands."""
        head = drop + math.hypot(*velocity) ** 2 / (2 * self.g)
        downwards = -float(self._from_world[2, :3] @ velocity)
        delay = (math.sqrt(downwards**2 + 2 * self.g * drop) - downwards) / self.g
        return Fall(volume, head, delay, math.sqrt(2 * head / self.g))

    def _placed(self, mesh: Mesh) -> _Placed:
        mesh = mesh.transformed(self._from_world)
        return _Placed(mesh, np.stack([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)]))

    def _started(self) -> list[Pool]:
        if not (start := self.scene.start) or not len(start.position):
            return []
        points = transform(self._from_world, start.position)
        counts = np.histogram2d(points[:, 0], points[:, 1], SIDE, self._tank[:, :2].T)[0]
        footprint = self.floor * max(np.count_nonzero(counts), 1) / SIDE**2
        speed = math.sqrt(np.square(start.velocity).sum(axis=1).mean())
        return [Pool(start.volume, footprint, footprint, self.fall(start.volume, 0, (speed, 0, 0)))]

    def _pool(self, liquid: Liquid) -> Pool | None:
        placed = self._liquids[liquid]
        bounds = placed.bounds.clip(*self._tank)
        if (bounds[1] <= bounds[0]).any():
            return None
        probes = Probes(bounds)
        volume = self.scene.tank.volume_of(liquid.mesh)
        is_within = probes.cover(placed.mesh).is_enclosed
        if not is_within.any():  # It is open, or too thin for the lattice.
            is_within[:] = True
        is_filled = is_within.copy()
        if liquid.is_fill and liquid.name != self.scene.tank.name:
            volume *= FILLED_SHARE
        else:
            is_filled &= ~self._barred(probes, is_within)
        for other in list(self._liquids.values())[: list(self._liquids).index(liquid)]:
            if _overlap(other.bounds, bounds):
                is_filled &= ~probes.cover(other.mesh).is_enclosed
        if not is_filled.any():
            return None
        volume *= is_filled.sum() / is_within.sum()
        footprint = _plan_area(bounds) * float(is_filled.any(axis=2).mean())
        return self._settling(liquid, probes, is_filled, volume, footprint)

    def _barred(self, probes: Probes, is_liquid: Flags) -> Flags:
        """Say which points lie in an obstacle, outside their container, or under the ground."""
        barred, has_floor, has_roof = np.zeros((3, *is_liquid.shape), bool)
        for solid in self._solids:
            if solid.inside == "SHELL" or not _overlap(solid.bounds[:, :2], probes.bounds[:, :2]):
                continue
            cover = probes.cover(solid.mesh)
            share = cover.is_enclosed[is_liquid].mean()
            if solid.inside == "CONTAINER" and share > HELD_SHARE:
                barred |= ~cover.is_enclosed
            elif solid.inside == "SOLID":
                barred |= cover.over != 0
            elif share < 1 - GROUND_MIN_WET:  # Otherwise it holds the liquid.
                barred |= cover.is_enclosed
            # A column that passes through a sheet, and not through a solid, has a face left over.
            is_sheet = (cover.over + cover.under != 0) & (solid.inside == "AUTO")
            floor, roof = is_sheet & (cover.under != 0), is_sheet & (cover.over != 0)
            if roof[is_liquid].mean() < GROUND_COVER or floor[is_liquid].mean() > GROUND_MIN_WET:
                has_floor |= floor
                has_roof |= roof
        if (has_floor | has_roof)[is_liquid].mean() > GROUND_COVER:
            barred |= has_roof & ~has_floor
        return barred

    def _settling(
        self, liquid: Liquid, probes: Probes, is_filled: Flags, volume: float, footprint: float
    ) -> Pool:
        """Let a liquid fall onto what lies under it, and spread if nothing holds one side."""
        basin = self._basin(probes.bounds)
        drop = self._drop(liquid, probes, is_filled)
        gaps = np.abs(basin - probes.bounds)[:, :2] / np.ptp(basin, axis=0)[:2]
        is_bare = [[is_filled[end].any(), is_filled[:, end].any()] for end in (0, -1)]
        fall = self.fall(volume, drop, liquid.velocity)
        if not (drop or (is_bare & (gaps > _SLACK)).any()):
            return Pool(volume, footprint, footprint, fall)
        spread = footprint + max(_plan_area(basin) - _plan_area(probes.bounds), 0)
        depth = volume / footprint
        duration = math.sqrt(2 * (fall.height + depth) / self.g)
        height = fall.height + (depth - volume / spread) / 2
        stopped = 1.0 if drop else max(self._blocked(depth), _RUN_UP * (not self._has_open_side))
        fall = Fall(volume, height, fall.delay if drop else duration, duration, stopped)
        return Pool(volume, footprint, spread, fall)

    def _blocked(self, depth: float) -> float:
        """Return the share of the tank's width in which obstacles meet a flood so deep."""
        boxes = (each.bounds.clip(*self._tank) for each in self._solids)
        front = sum(math.sqrt(_plan_area(e)) * min(np.ptp(e[:, 2]), depth / 2) for e in boxes)
        return min(float(front / (np.ptp(self._tank, axis=0)[:2].min() * depth / 2)), 1)

    def _basin(self, bounds: Floats) -> Floats:
        """Return the box of the narrowest obstacle round a liquid's box, or else the tank's."""
        boxes = [self._tank]
        for solid in self._solids:
            low, high = solid.bounds + np.outer((-_SLACK, _SLACK), np.ptp(solid.bounds, axis=0))
            if (low <= bounds[0]).all() and (high >= bounds[1]).all():
                boxes.append(solid.bounds.clip(*self._tank))
        return min(boxes, key=_plan_area)

    def _drop(self, liquid: Liquid, probes: Probes, is_filled: Flags) -> float:
        """Return the gap under most of a liquid's columns, which is 0 if it lies on something."""
        is_filled = is_filled.reshape(-1, SIDE)
        step = probes.pitch[2]
        bottom = probes.heights[is_filled.argmax(axis=1)]
        ground = np.full(SIDE**2, self._tank[0, 2])
        others = (each for other, each in self._liquids.items() if other is not liquid)
        for each in (*self._solids, *others):
            if _overlap(each.bounds[:, :2], probes.bounds[:, :2]):
                column, height, _ = crossings(each.mesh, probes.bounds, (SIDE, SIDE))
                is_under = height < bottom[column] + step
                np.maximum.at(ground, column[is_under], height[is_under])
        gap = float(np.median((bottom - ground)[is_filled.any(axis=1)]))
        return gap if gap > 2 * step else 0.0


def _plan_area(bounds: Floats) -> float:
    return float((bounds[1] - bounds[0])[:2].prod())


def _overlap(first: Floats, second: Floats) -> bool:
    return bool(((first[0] <= second[1]) & (second[0] <= first[1])).all())


def _solid_areas(scene: Scene, obstacles: Sequence[ObstacleShape]) -> Floats:
    """Return the area of each body, and of each obstacle as far as the liquid can come to it."""
    areas = [body.mesh.area for body in scene.bodies]
    half = scene.reach.size / 2
    for obstacle in obstacles:
        vertices = transform(np.linalg.inv(scene.reach.pose), obstacle.mesh.vertices)
        vertices = vertices if obstacle.moves else vertices.clip(-half, half)
        areas.append(np.linalg.norm(area_vectors(vertices[obstacle.mesh.triangles]), axis=1).sum())
    return np.array(areas)
