"""Where liquid comes from: the inflows' nozzles, and the particles that they emit."""

from collections.abc import Iterator

import numpy as np

from ..backend.conditions import Nozzle
from ..definitions.arrays import Floats
from ..definitions.parameters import EMISSION_JITTER, FULL_TANK, MAX_SOLID_SHARE, SKIN
from ..errors import FlotsamError
from ..geometry.bvh import contains
from ..geometry.mesh import Mesh, transform
from ..model.particles import Particles
from ..model.units import Units
from ..parts import Inflow, on_frame
from ..rigid.interiors import Interiors
from ..scene import Scene
from ..solids.placement import frame_of
from ..solids.tracks import Track
from .fill import filled_solids

_R2_SEQUENCE = 1.32471796 ** -np.arange(1, 3)  # Gives neighbours on a lattice unlike phases.


class Emitter:
    """Lets out columns of particles, at the pitch that gives the exact flow rate.

    Each column has its own phase. In step, they would part into plates as the stream falls.
    """

    def __init__(self, inflow: Inflow, scene: Scene, units: Units) -> None:
        aperture, self.speeds = inflow.aperture, inflow.speeds / units.spacing
        poses = np.eye(4)[None] if inflow.poses is None else inflow.poses
        poses = units.poses(poses @ np.linalg.inv(poses[0]) @ aperture.pose)
        self.track, self.mask = Track(poses, scene.intervals), aperture.mask
        self.size = aperture.size / units.spacing
        self.points = np.pad(aperture.lattice(units.spacing) / units.spacing, ((0, 0), (0, 1)))
        self.pitch = len(self.points) * units.spacing**2 / aperture.area
        self.phases = self.points[:, :2] @ _R2_SEQUENCE % 1
        for name, solid in filled_solids(scene, units):
            if contains(solid, transform(poses[0], self.points + (0, 0, 0.5))).all():
                cure = "move it out, or hollow the solid"
                message = f'Inflow "{inflow.name}" lies inside the solid "{name}"; {cure}'
                raise FlotsamError(message, inflow.name)

    def points_between(self, before: float, after: float) -> Floats:
        """Those (n, 3) that come out as the columns travel between these pitches, in its frame."""
        marks = self.phases + np.arange(int(after) + 1)[:, None]
        layer, column = np.nonzero((before <= marks) & (marks < after))
        return self.points[column] + np.outer(after - marks[layer, column], (0, 0, self.pitch))


class Inflows:
    """A time is a frame counted from 0, and seconds after it. `count` is the liquid's particles."""

    def __init__(self, scene: Scene, units: Units, interiors: Interiors) -> None:
        self._inside, self._interiors = units.inside, interiors
        self._emitters = [Emitter(each, scene, units) for each in scene.inflows]
        room = np.ptp(units.inside, axis=0).prod() - _solid_volume(scene) / units.spacing**3
        self._capacity = FULL_TANK * room
        self.travel = np.zeros(len(self._emitters))  # in pitches, from 0 to 1
        self.next_id = self.emitted = 0

    def top_speed(self, frame: int) -> float:
        speeds = (on_frame(each.speeds, frame) for each in self._emitters)
        moves = (np.linalg.norm(each.track.velocity(frame, 0)[:3]) for each in self._emitters)
        return float(max(speeds, default=0) + max(moves, default=0))

    def nozzles(self, frame: int, seconds: float, count: int) -> Iterator[Nozzle]:
        for each in self._emitters:
            if speed := self._speed(each, frame, count):
                pose, velocity = each.track.pose(frame, seconds), each.track.velocity(frame, 0)
                yield Nozzle(frame_of(pose), velocity[None], each.mask, each.size, speed)

    def emit(self, frame: int, seconds: float, dt: float, count: int) -> Iterator[Particles]:
        """What has come out in the step that ends at this time."""
        for index, each in enumerate(self._emitters):
            speed, before = self._speed(each, frame, count), self.travel[index]
            after = before + speed * dt / each.pitch
            self.travel[index] = after % 1
            if len(local := each.points_between(before, after)):
                new = self._particles(each, local, speed, frame, seconds)
                new.id[:] = self.next_id + np.arange(len(new))
                self.next_id, self.emitted = self.next_id + len(new), self.emitted + len(new)
                count += len(new)
                yield new

    def _speed(self, emitter: Emitter, frame: int, count: int) -> float:
        return float(on_frame(emitter.speeds, frame)) if count < self._capacity else 0.0

    def _particles(
        self, emitter: Emitter, local: Floats, speed: float, frame: int, seconds: float
    ) -> Particles:
        pose, moving = emitter.track.pose(frame, seconds), emitter.track.velocity(frame, 0)
        points, (low, high) = transform(pose, local), self._inside
        points = points[((points > low - SKIN) & (points < high + SKIN)).all(axis=1)]
        random = np.random.default_rng(self.next_id)
        points += random.uniform(-EMISSION_JITTER, EMISSION_JITTER, points.shape)
        points = points.clip(low + SKIN, high - SKIN)
        points = points[~self._interiors.contain(points, frame)] if len(points) else points
        velocity = pose[:3, 2] * speed + moving[:3] + np.cross(moving[3:], points - pose[:3, 3])
        return Particles.at(points, velocity)


def _solid_volume(scene: Scene) -> float:
    meshes: list[Mesh] = [each.mesh for each in scene.obstacles]
    meshes += [each.mesh for each in scene.bodies]
    closed = (scene.tank.volume_of(mesh) for mesh in meshes if scene.inflows and mesh.is_closed)
    return min(sum(closed), MAX_SOLID_SHARE * float(scene.tank.size.prod()))
