"""Where liquid comes from and goes to: inflows, outflows and the tank's open sides."""

import math

import numpy as np

from ..cpu.boundaries.collisions import SKIN
from ..definitions.arrays import Flags, Floats
from ..errors import FlotsamError
from ..geometry.bvh import build_tree, contains, nearest
from ..geometry.mesh import Mesh, transform
from ..model.particles import Particles
from ..model.units import Units
from ..neighbours.kernel import SUPPORT
from ..parts import Inflow, Outflow, on_frame
from ..rigid.system import Solids
from ..scene import Scene
from ..simd.access import load, store
from ..simd.compiler import parallel, prange
from ..simd.vectors import dot, double, vec
from ..solids.placement import to_local, turned, velocity_at
from ..solids.tracks import Track
from .fill import filled_solids

_NOZZLE = 1.3  # How far ahead of an inflow the liquid is held to its speed,
_BACK, _CLEARED = -0.4, -0.9  # and between where it is kept from flowing in from behind.
_TOUCH = 0.7  # Of an outflow. No step carries a particle through twice this.
_EVEN_STRIDE = 1.32471796 ** -np.arange(1, 3)  # Gives neighbours on a lattice unlike phases.
_FULL = 0.97  # Of the room in the tank. Inflows pause there, as nothing more would fit.


class Tap:
    """Lets out columns of particles, at the pitch that gives the exact flow.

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
        self.phases = self.points[:, :2] @ _EVEN_STRIDE % 1
        for name, solid in filled_solids(scene, units):
            if contains(solid, transform(poses[0], self.points + (0, 0, 0.5))).all():
                cure = "move it out, or hollow the solid"
                message = f'Inflow "{inflow.name}" lies inside the solid "{name}"; {cure}'
                raise FlotsamError(message, inflow.name)


class Drain:
    def __init__(self, outflow: Outflow, scene: Scene, units: Units) -> None:
        poses = units.poses(np.eye(4)[None] if outflow.poses is None else outflow.poses)
        self.mesh = units.mesh(outflow.mesh).transformed(np.linalg.inv(poses[0]))
        self.track, self.is_open = Track(poses, scene.intervals), outflow.is_open
        self.tree = build_tree(self.mesh)


class Flows:
    def __init__(self, scene: Scene, units: Units, solids: Solids, first_id: int) -> None:
        self._solids = solids
        self._units, self._has_open_sides = units, scene.settings.open_sides.any()
        self._taps = [Tap(each, scene, units) for each in scene.inflows]
        self._drains = [Drain(each, scene, units) for each in scene.outflows]
        self._room = _FULL * (
            np.ptp(units.inside, axis=0).prod() - _solid_volume(scene) / units.spacing**3
        )
        self._frame, self._seconds, self.top_speed = 0, 0.0, 0.0
        self.travel = np.zeros(len(self._taps))  # in pitches, from 0 to 1
        self.counts = np.array([first_id, 0, 0])  # the next id, and all emitted and removed

    def begin_frame(self, frame: int, particles: Particles) -> None:
        self._frame, self._seconds = frame, 0.0
        speeds = (on_frame(tap.speeds, frame) for tap in self._taps)
        moves = (np.linalg.norm(tap.track.velocity(frame, 0)[:3]) for tap in self._taps)
        self.top_speed = float(max(speeds, default=0) + max(moves, default=0))
        for drain in self._open_drains():
            inverse = np.linalg.inv(drain.track.pose(frame, 0))
            if not drain.mesh.is_vessel(inverse[:3, :3] @ self._units.up):
                self._remove(
                    particles, contains(drain.mesh, transform(inverse, particles.position[:, :3]))
                )

    def steer(self, particles: Particles, dt: float) -> None:
        """Keep room for the next layers, which under water would close at once."""
        for tap in self._taps:
            if speed := self._speed(tap, particles):
                frames, own = self._placement(tap.track)
                nozzle = frames, own, tap.mask, tap.size, speed
                _steer(particles.position, *nozzle, dt, particles.velocity)

    def ease(self, particles: Particles, density: Floats, most: float) -> None:
        """Cap the density round each inflow, where a new layer would strike as a shock."""
        for tap in self._taps:
            if self._speed(tap, particles):
                _ease(particles.position, self._placement(tap.track)[0], tap.size, most, density)

    def finish_step(self, particles: Particles, dt: float) -> None:
        self._seconds += dt
        if self._drains or self._has_open_sides:
            gone = np.zeros(len(particles), np.bool_)
            _mark_outside(particles.position, self._units.inside, gone)
            for drain in self._open_drains():
                _mark_touching(
                    *drain.tree, self._placement(drain.track)[0], particles.position, gone
                )
            self._remove(particles, gone)
        for index, tap in enumerate(self._taps):
            speed = self._speed(tap, particles)
            before = self.travel[index]
            after = before + speed * dt / tap.pitch
            marks = tap.phases + np.arange(int(after) + 1)[:, None]
            turn, column = np.nonzero((before <= marks) & (marks < after))
            if len(column):
                ahead = np.outer(after - marks[turn, column], (0, 0, tap.pitch))
                self._emit(particles, tap, tap.points[column] + ahead, speed)
            self.travel[index] = after % 1

    def _speed(self, tap: Tap, particles: Particles) -> float:
        return float(on_frame(tap.speeds, self._frame)) if len(particles) < self._room else 0.0

    def _open_drains(self) -> list[Drain]:
        return [each for each in self._drains if on_frame(each.is_open, self._frame)]

    def _placement(self, track: Track) -> tuple[Floats, Floats]:
        pose = track.pose(self._frame, self._seconds)
        return np.vstack([pose[:3, :3], pose[:3, 3]]), track.velocity(self._frame, 0)[None]

    def _emit(self, particles: Particles, tap: Tap, local: Floats, speed: float) -> None:
        pose, own = tap.track.pose(self._frame, self._seconds), tap.track.velocity(self._frame, 0)
        points, (low, high) = transform(pose, local), self._units.inside
        points = points[((points > low - SKIN) & (points < high + SKIN)).all(axis=1)]
        # A perfect lattice would fall as a crystal, and stack up where it lands.
        points += np.random.default_rng(int(self.counts[0])).uniform(-0.03, 0.03, points.shape)
        points = points.clip(low + SKIN, high - SKIN)
        points = points[~self._solids.covers(points)] if len(points) else points
        velocity = pose[:3, 2] * speed + own[:3] + np.cross(own[3:], points - pose[:3, 3])
        layer = Particles.at(points, velocity)
        layer.id = (layer.id + self.counts[:1]).astype(np.uint32)
        particles.extend(layer)
        self.counts[:2] += len(layer)

    def _remove(self, particles: Particles, gone: Flags) -> None:
        if count := np.count_nonzero(gone):
            particles.reorder(np.flatnonzero(~gone).astype(np.uint32))
            self.counts[2] += count


def _solid_volume(scene: Scene) -> float:
    meshes: list[Mesh] = [each.mesh for each in scene.obstacles] + [
        each.mesh for each in scene.bodies
    ]
    closed = (scene.tank.volume_of(mesh) for mesh in meshes if scene.inflows and mesh.is_closed)
    return min(sum(closed), 0.9 * float(scene.tank.size.prod()))  # They may overlap.


@parallel
def _steer(
    position: Floats,
    frames: Floats,
    own: Floats,
    mask: Flags,
    size: Floats,
    speed: float,
    dt: float,
    velocity: Floats,
) -> None:
    for i in prange(len(position)):
        x_i = double(load(position, i))
        at = to_local(frames, 0, x_i)
        if not (_CLEARED < at.z < _NOZZLE and 0 <= at.x < size[0] and 0 <= at.y < size[1]):
            continue
        if mask[int(at.x / size[0] * len(mask)), int(at.y / size[1] * len(mask))]:
            along, v_i = turned(frames, 0, vec(0.0, 0.0, 1.0)), double(load(velocity, i))
            carried = velocity_at(frames, own, 0, x_i)
            excess = dot(v_i - carried, along) + min((at.z - _CLEARED) / dt, speed)
            held = carried + along * speed if at.z > _BACK else v_i - along * max(excess, 0.0)
            store(velocity, i, held)


@parallel
def _ease(position: Floats, frames: Floats, size: Floats, most: float, density: Floats) -> None:
    for i in prange(len(position)):
        at = to_local(frames, 0, double(load(position, i)))
        if max(abs(at.z), -at.x, -at.y, at.x - size[0], at.y - size[1]) < SUPPORT:
            density[i] = min(density[i], most)


@parallel
def _mark_outside(position: Floats, inside: Floats, gone: Flags) -> None:
    for i in prange(len(position)):
        for axis in range(3):
            gone[i] |= not inside[0, axis] <= position[i, axis] <= inside[1, axis]


@parallel
def _mark_touching(
    corners: Floats, boxes: Floats, frames: Floats, position: Floats, gone: Flags
) -> None:
    for i in prange(len(position)):
        local = to_local(frames, 0, double(load(position, i)))
        gone[i] |= nearest(corners, boxes, local, _TOUCH)[0] < math.inf
