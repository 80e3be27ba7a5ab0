"""The solids of one simulation: the tank first, then obstacles, any wave maker, and bodies."""

import copy

import numpy as np

from ..arrays import Flags, Floats
from ..errors import FlotsamError
from ..geometry.mass import Bulk, bulk_of
from ..geometry.mesh import Mesh, box_corners, transform
from ..geometry.rotations import pose_of
from ..scene import LIQUID_DENSITY, Body, Scene
from ..settings import SolidSettings
from ..units import Units
from .barrier import SKIN, Barrier, Forest, hold_back
from .contacts import Contacts, ContactSearch
from .coupling import Motion
from .placement import Placement
from .rigid import RigidWorld
from .samples import RADIUS, REACH, sample_solids
from .seepage import Seepage
from .track import Piston, Track

MOST_SAMPLES = 30_000_000


class Solids:
    """A method couples through three calls: `contacts`, `begin_step` and `finish_step`."""

    def __init__(self, scene: Scene, units: Units) -> None:
        settings: list[SolidSettings] = [
            SolidSettings(),
            *(each.settings for each in scene.obstacles),
        ]
        settings += [SolidSettings()] * bool(scene.waves) + [body.settings for body in scene.bodies]
        count = len(settings)
        self.bodies = slice(count - len(scene.bodies), count)
        self.centre, self.rotation = np.zeros((count, 3)), np.tile(np.eye(3), (count, 1, 1))
        self.velocity = np.zeros((count, 6))
        self.finish = np.array([(each.liquid_friction, each.clinging) for each in settings])
        self._units = units
        self._lightness, self._local_spin = np.zeros(count), np.zeros((count, 3, 3))
        self._late_impulse = np.zeros((count, 6))
        self._reactions = np.zeros((2, len(scene.bodies), 6))
        self._rigid = RigidWorld(units.half_tank, units.gravity, SolidSettings())
        self._tracks: dict[int, Track | Piston] = {}
        self._handles = {}
        self._frame, self._seconds = 0, 0.0
        meshes: list[Mesh | None] = [None]
        for solid, obstacle in enumerate(scene.obstacles, 1):
            poses = np.eye(4)[None] if obstacle.poses is None else units.poses(obstacle.poses)
            mesh = units.mesh(obstacle.mesh).transformed(np.linalg.inv(poses[0]))
            near = _within_tank(mesh, poses, units.half_tank)
            meshes.append(near)
            self.centre[solid], self.rotation[solid] = poses[0, :3, 3], poses[0, :3, :3]
            if near:
                _check_area(obstacle.name, near, units)
                self._handles[solid] = self._rigid.add_obstacle(near, poses[0], obstacle.settings)
                if obstacle.poses is not None:
                    self._tracks[solid] = Track(poses, scene.frame_seconds)
        if scene.waves:
            solid, piston = len(meshes), Piston(scene.waves, units, scene.frame_seconds)
            self._handles[solid] = self._rigid.add_obstacle(piston.mesh, np.eye(4), settings[solid])
            self._tracks[solid] = piston
            meshes.append(piston.mesh)
        for solid, body in enumerate(scene.bodies, self.bodies.start):
            meshes.append(self._add_body(solid, body))
        self._first_centre = self.centre[self.bodies].copy()
        self._bounds = np.array([mesh.bounds if mesh else np.full((2, 3), 1e9) for mesh in meshes])
        self._forest = Forest.of(meshes)
        samples = sample_solids(meshes)
        self._search = ContactSearch(samples, units.half_tank)
        self.placement = Placement.of(self.centre, self.rotation, self._bounds)
        self._seepage = Seepage(samples, self._barrier(self.placement), self.bodies, units.gravity)

    def _add_body(self, solid: int, body: Body) -> Mesh:
        placed = self._units.mesh(body.mesh)
        _check_area(body.name, placed, self._units)
        bulk = _weigh(body.name, placed)
        density = body.settings.density / LIQUID_DENSITY
        mesh = Mesh(placed.vertices - bulk.centre, placed.triangles)
        self._rigid.add_body(mesh, bulk, density, body.settings)
        self.centre[solid] = bulk.centre
        self._lightness[solid] = 1 / (density * bulk.volume)
        self._local_spin[solid] = np.linalg.inv(density * bulk.inertia)
        return mesh

    def begin_frame(self, frame: int) -> None:
        """Set the obstacles off from a frame, counted from 0, towards the next."""
        self._frame, self._seconds = frame, 0.0
        for solid, track in self._tracks.items():
            self.velocity[solid] = track.velocity(frame, 0.0)

    def top_speed(self) -> float:
        """A bound on the speed of any solid's surface within the tank."""
        if not self.velocity.any():
            return 0.0
        half = self._units.half_tank
        boxes = self.placement.boxes.reshape(-1, 2, 3).clip(-half, half)
        arms = np.linalg.norm(np.abs(boxes - self.centre[:, None]).max(axis=1), axis=1)
        linear, angular = np.linalg.norm(self.velocity.reshape(-1, 2, 3), axis=2).T
        return float((linear + angular * arms).max())

    def contacts(self, position: Floats, active: Flags) -> Contacts:
        return self._search.find(position, self.placement, active)

    def seep(self, contacts: Contacts, position: Floats, pressure: Floats) -> None:
        """Find anew what the liquid does in gaps. All particles must have their contacts."""
        if len(self._first_centre):
            self._seepage.update(self._barrier(self.placement), contacts, position, pressure)

    def begin_step(self, dt: float) -> Motion:
        """The velocities that the solids would reach without the liquid.

        A body that lies on the floor must not seem to fall, so its contacts are expected to push as
        they did in the last two steps. A blow, which lasts one step, is not expected again.
        """
        for solid, track in self._tracks.items():
            self.velocity[solid] = track.velocity(self._frame, self._seconds + dt / 2)
        motion = self._motion(self.velocity.copy(), self._late_impulse.copy())
        motion.velocity[self.bodies, :3] += dt * self._units.gravity
        motion.velocity[self.bodies] += dt * self._steady_reaction()
        seeped, spin = dt * self._seepage.loads, motion.spin.reshape(-1, 3, 3)
        motion.impulse[:] += seeped
        motion.velocity[:, :3] += seeped[:, :3] * self._lightness[:, None]
        motion.velocity[:, 3:] += np.einsum("sab,sb->sa", spin, seeped[:, 3:])
        return motion

    def finish_step(
        self, dt: float, motion: Motion, position: Floats, target: Floats, velocity: Floats
    ) -> None:
        """Move the solids under the liquid's impulses, and keep the particles' `target` out."""
        before = self.placement
        self._seconds += dt
        for solid, track in self._tracks.items():
            pose = track.pose(self._frame, self._seconds)
            self.centre[solid], self.rotation[solid] = pose[:3, 3], pose[:3, :3]
            self._rigid.move_obstacle(self._handles[solid], pose)
        if len(self._first_centre):
            self._move_bodies(dt, motion)
        if self._tracks or len(self._first_centre):
            self.placement = Placement.of(self.centre, self.rotation, self._bounds)
        # Rapier gets the impulses of these hits with the next step's.
        self._late_impulse.fill(0)
        hits = self._motion(self.velocity, self._late_impulse)
        hold_back(self._barrier(before), position, target, velocity, hits)

    def held_still(self) -> "Solids":
        """The solids before the first frame, as if none could move."""
        held = copy.copy(self)
        held.bodies, held._first_centre = slice(0, 0), self._first_centre[:0]
        held._reactions, held._tracks = self._reactions[:, :0], {}
        held._lightness = np.zeros_like(self._lightness)
        held._local_spin = np.zeros_like(self._local_spin)
        return held

    def body_moves(self) -> Floats:
        """(b, 4, 4): what takes each body from its first place to its present one, in the world."""
        now = zip(self.centre[self.bodies], self.rotation[self.bodies], strict=True)
        moves = [
            pose_of(centre - rotation @ first, rotation)
            for (centre, rotation), first in zip(now, self._first_centre, strict=True)
        ]
        return np.asarray(
            self._units.to_world @ np.reshape(moves, (-1, 4, 4)) @ self._units.from_world
        )

    def _motion(self, velocity: Floats, impulse: Floats) -> Motion:
        spin = self.rotation @ self._local_spin @ self.rotation.swapaxes(1, 2)
        return Motion(
            self.placement.frames, velocity, impulse, self._lightness, spin.reshape(-1, 3)
        )

    def _steady_reaction(self) -> Floats:
        last, earlier = self._reactions
        return np.asarray(np.clip(last, np.minimum(earlier, 0), np.maximum(earlier, 0)))

    def _move_bodies(self, dt: float, motion: Motion) -> None:
        bodies = self.bodies
        unhindered = motion.velocity[bodies] - dt * self._steady_reaction()
        moved = self._rigid.step(dt, motion.impulse[bodies])
        self.centre[bodies], self.rotation[bodies], self.velocity[bodies] = moved
        self._reactions = np.stack([(self.velocity[bodies] - unhindered) / dt, self._reactions[0]])

    def _barrier(self, before: Placement) -> Barrier:
        after, swept = self.placement, np.empty_like(before.boxes)
        swept[::2] = np.minimum(before.boxes[::2], after.boxes[::2]) - SKIN
        swept[1::2] = np.maximum(before.boxes[1::2], after.boxes[1::2]) + SKIN
        room = self._units.half_tank[None] - SKIN
        return Barrier(*self._forest, before.frames, after.frames, swept, room)


def _weigh(name: str, mesh: Mesh) -> Bulk:
    bulk = bulk_of(mesh)
    if bulk is None:
        raise FlotsamError(
            f'Body "{name}" has no volume to weigh; close it or add a Solidify modifier'
        )
    return bulk


def _check_area(name: str, mesh: Mesh, units: Units) -> None:
    excess = mesh.area / RADIUS**2 / MOST_SAMPLES
    if excess > 1:
        raise FlotsamError(
            f'"{name}" has too much surface for this spacing; '
            f"raise the spacing to {1.05 * units.spacing * excess**0.5:.2g} m or more"
        )


def _within_tank(mesh: Mesh, poses: Floats, half_tank: Floats) -> Mesh | None:
    """The faces that can ever matter, so that a ground plane a mile wide costs nothing."""
    tank = box_corners(-half_tank - 2 * REACH, half_tank + 2 * REACH)
    seen = np.concatenate([transform(inverse, tank) for inverse in np.linalg.inv(poses)])
    low, high = seen.min(axis=0), seen.max(axis=0)
    corners, kept = mesh.corners, []
    while len(corners):
        corners = corners[
            ((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1)
        ]
        overhang = np.maximum(corners - high, low - corners).max(axis=(1, 2), initial=0)
        split = overhang > 0.1 * np.linalg.norm(high - low)
        kept.append(corners[~split])
        points = np.concatenate([corners, (corners + np.roll(corners, -1, 1)) / 2], axis=1)[split]
        corners = points[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    vertices = np.concatenate(kept).reshape(-1, 3)
    near = Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3))
    return near if near.area else None
