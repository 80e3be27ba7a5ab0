"""Where liquid comes from: the inflows' nozzles, and the particles that they emit."""

from collections.abc import Callable, Iterator

import numpy as np

from ..backend.conditions import Nozzle
from ..definitions.arrays import Floats
from ..definitions.parameters import (
    BLOCKED_GROWTH,
    COAT_ROOM,
    EMISSION_JITTER,
    FULL_TANK,
    MAX_SOLID_SHARE,
    SKIN,
)
from ..geometry.mesh import transform
from ..model.containers import is_hollow
from ..model.particles import Particles
from ..model.units import Units
from ..parts import Body, Obstacle
from ..rigid.system import SolidSystem
from ..scene import Scene
from ..solids.placement import frame_of
from .crowding import Crowd, is_full
from .emitters import Emitter
from .start.fill import buried


class Inflows:
    """A time is a frame counted from 0, and seconds after it. `count` is the liquid's particles."""

    def __init__(
        self, scene: Scene, units: Units, solids: SolidSystem, positions: Callable[[], Floats]
    ) -> None:
        self._inside, self._interiors, self._positions = units.inside, solids.interiors, positions
        self.emitters = [Emitter(each, scene, units, solids) for each in scene.inflows]
        for inflow, each in zip(scene.inflows, self.emitters, strict=True):
            barred, culprit = self._interiors.bars(each.access, each.mouth, 0)
            if barred.all():
                raise buried("Inflow", inflow.name, culprit)
        self._blocked: set[Emitter] = set()
        self._units, self._has_solids = units, bool(scene.obstacles or scene.bodies)
        self._sources = np.arange(len(scene.liquids), len(scene.sources)) * scene.is_traced
        self._gauged = 0  # `emitted`, when `gauge` last ran
        room = np.ptp(units.inside, axis=0).prod() - _solid_volume(scene) / units.spacing**3
        self._capacity = FULL_TANK * room
        self.travel = np.array([each.first_travel for each in self.emitters])  # from 0 to 1 pitch
        self.next_id = self.emitted = 0

    def gauge(self, frame: int, seconds: float) -> None:
        """Pause those whose liquid has no room left, as in a sealed flask."""
        self._gauged, self._blocked = self.emitted, set()
        for each in self.emitters if self._has_solids else ():
            if each.speed(frame) and not each.is_coat:
                mouth = transform(each.track.pose(frame, seconds), each.points + (0, 0, 0.5))
                mouth = mouth[(np.abs(mouth) < self._units.half_tank).all(axis=1)]
                mouth = mouth[~self._interiors.bars(each.access, mouth, frame)[0]]
                around = self._positions(), self._interiors, self._units, frame
                if len(mouth) and is_full(mouth[len(mouth) // 2], *around):
                    self._blocked.add(each)

    def top_speed(self, frame: int, seconds: float) -> float:
        speeds = (each.speed(frame) for each in self.emitters)
        moves = (np.linalg.norm(each.track.velocity(frame, seconds)[:3]) for each in self.emitters)
        return float(max(speeds, default=0) + max(moves, default=0))

    def nozzles(self, frame: int, seconds: float, count: int) -> Iterator[Nozzle]:
        for each in self.emitters:
            if (speed := self._speed(each, frame, count)) and not each.is_coat:
                pose, velocity = (
                    each.track.pose(frame, seconds),
                    each.track.velocity(frame, seconds),
                )
                yield Nozzle(frame_of(pose), velocity[None], each.mask, each.size, speed)

    def emit(self, frame: int, seconds: float, dt: float, count: int) -> Iterator[Particles]:
        """What has come out in the step that ends at this time."""
        if self.emitted - self._gauged > BLOCKED_GROWTH * count:
            self.gauge(frame, seconds)
        for index, each in enumerate(self.emitters):
            speed, before = self._speed(each, frame, count), self.travel[index]
            after = before + speed * dt / each.pitch
            self.travel[index] = after % 1
            if len(local := each.points_between(before, after)):
                new = self._particles(each, local, speed, frame, seconds)
                new.id[:], new.source[:] = self.next_id + np.arange(len(new)), self._sources[index]
                self.next_id, self.emitted = self.next_id + len(new), self.emitted + len(new)
                count += len(new)
                yield new

    def _speed(self, emitter: Emitter, frame: int, count: int) -> float:
        has_room = count < self._capacity and emitter not in self._blocked
        return emitter.speed(frame) if has_room else 0.0

    def _particles(
        self, emitter: Emitter, local: Floats, speed: float, frame: int, seconds: float
    ) -> Particles:
        pose, moving = emitter.track.pose(frame, seconds), emitter.track.velocity(frame, seconds)
        points, (low, high) = transform(pose, local), self._inside
        if emitter.is_coat:  # It only makes up what has run off.
            crowd = Crowd(self._positions(), np.stack([points.min(axis=0), points.max(axis=0)]))
            points, speed = points[~crowd.is_taken(points, COAT_ROOM)], 0.0
        points = points[((points > low - SKIN) & (points < high + SKIN)).all(axis=1)]
        random = np.random.default_rng(self.next_id)
        points += random.uniform(-EMISSION_JITTER, EMISSION_JITTER, points.shape)
        points = points.clip(low + SKIN, high - SKIN)
        points = points[~self._interiors.bars(emitter.access, points, frame)[0]]
        velocity = pose[:3, 2] * speed + moving[:3] + np.cross(moving[3:], points - pose[:3, 3])
        return Particles.at(points, velocity)


def _solid_volume(scene: Scene) -> float:
    solids: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies) if scene.inflows else ()
    meshes = (each.mesh for each in solids if each.is_present.all() and not is_hollow(each, scene))
    closed = (scene.tank.volume_of(mesh) for mesh in meshes if mesh.is_closed)
    return min(sum(closed), MAX_SOLID_SHARE * float(scene.tank.size.prod()))
