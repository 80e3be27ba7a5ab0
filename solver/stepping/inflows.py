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
        self._units, self._has_solids = units, bool(scene.obstacles or scene.bodies)
        self._sources = np.arange(len(scene.liquids), len(scene.sources))
        self._gauged = 0  # `emitted`, when `gauge` last ran
        room = np.ptp(units.inside, axis=0).prod() - _solid_volume(scene) / units.spacing**3
        self._capacity = FULL_TANK * room
        self.travel = np.array([each.first_travel for each in self.emitters])  # in their pitches
        self.next_id = self.emitted = 0

    def gauge(self, frame: int, seconds: float) -> None:
        """Pause the openings whose liquid has no room left, as in a sealed flask."""
        self._gauged = self.emitted
        for each in self.emitters if self._has_solids else ():
            each.is_paused[:] = False
            if each.speed(frame) and not each.is_coat:
                self._pause_sealed(each, frame, seconds)

    def _pause_sealed(self, emitter: Emitter, frame: int, seconds: float) -> None:
        """Openings that see each other pour into one space, so one search serves them all."""
        mouth = emitter.mouth_at(emitter.track.pose(frame, seconds))
        rows = np.flatnonzero((np.abs(mouth) < self._units.half_tank).all(axis=1))
        rows = rows[~self._interiors.bars(emitter.access, mouth[rows], frame)[0]]
        _, first, counts = np.unique(emitter.openings[rows], return_index=True, return_counts=True)
        rows = rows[first + counts // 2]  # The middle column of each opening.
        around = self._positions(), self._interiors, self._units, frame
        while len(rows):
            start = mouth[rows[0]]
            is_hidden = np.zeros(len(rows), np.bool_)
            if len(others := mouth[rows[1:]]):
                is_hidden[1:] = self._interiors.stop(others, start - others, frame)[0]
            emitter.is_paused[emitter.openings[rows[~is_hidden]]] = is_full(start, *around)
            rows = rows[is_hidden]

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
                for local, size, mask in each.planes():
                    swept = np.cross(velocity[3:], pose[:3, :3] @ local[:3, 3])
                    own = np.append(velocity[:3] + swept, velocity[3:])
                    yield Nozzle(frame_of(pose @ local), own[None], mask, size, speed)

    def emit(self, frame: int, seconds: float, dt: float, count: int) -> Iterator[Particles]:
        """What has come out in the step that ends at this time."""
        if self.emitted - self._gauged > BLOCKED_GROWTH * count:
            self.gauge(frame, seconds)
        for index, each in enumerate(self.emitters):
            speed, before = self._speed(each, frame, count), self.travel[index]
            after = before + speed * dt / each.pitch
            self.travel[index] = after
            local, directions = each.poured_between(before, after)
            if len(local):
                new = self._particles(each, local, speed * directions, frame, seconds)
                new.id[:], new.source[:] = self.next_id + np.arange(len(new)), self._sources[index]
                self.next_id, self.emitted = self.next_id + len(new), self.emitted + len(new)
                count += len(new)
                yield new

    def _speed(self, emitter: Emitter, frame: int, count: int) -> float:
        has_room = count < self._capacity and not emitter.is_paused.all()
        return emitter.speed(frame) if has_room else 0.0

    def _particles(
        self, emitter: Emitter, local: Floats, flow: Floats, frame: int, seconds: float
    ) -> Particles:
        """Of the points (n, 3) and velocities (n, 3) in its frame, those that have room."""
        pose, moving = emitter.track.pose(frame, seconds), emitter.track.velocity(frame, seconds)
        points, (low, high) = transform(pose, local), self._inside
        is_kept = ((points > low - SKIN) & (points < high + SKIN)).all(axis=1)
        if emitter.is_coat:  # It only makes up what has run off.
            crowd = Crowd(self._positions(), np.stack([points.min(axis=0), points.max(axis=0)]))
            is_kept &= ~crowd.is_taken(points, COAT_ROOM)
        points, flow = points[is_kept], flow[is_kept] @ pose[:3, :3].T
        random = np.random.default_rng(self.next_id)
        points += random.uniform(-EMISSION_JITTER, EMISSION_JITTER, points.shape)
        points = points.clip(low + SKIN, high - SKIN)
        velocity = flow + moving[:3] + np.cross(moving[3:], points - pose[:3, 3])
        is_free = ~self._interiors.bars(emitter.access, points, frame)[0]
        return Particles.at(points[is_free], velocity[is_free])


def _solid_volume(scene: Scene) -> float:
    solids: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies) if scene.inflows else ()
    meshes = (each.mesh for each in solids if each.is_present.all() and not is_hollow(each, scene))
    closed = (scene.tank.volume_of(mesh) for mesh in meshes if mesh.is_closed)
    return min(sum(closed), MAX_SOLID_SHARE * float(scene.tank.size.prod()))
