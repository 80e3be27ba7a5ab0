"""Stepping the solids of one simulation."""

import copy

import numpy as np

from ..cpu.boundaries.collisions import SKIN, Barrier, hold_back, swept_boxes
from ..cpu.boundaries.contacts import Contacts, ContactSearch
from ..cpu.boundaries.coupling import Motion
from ..cpu.forces.gap_pressure import Seepage
from ..definitions.arrays import Flags, Floats
from ..geometry.bvh import Interior
from ..geometry.rotations import pose_of
from ..model.particles import State
from ..model.units import Units
from ..neighbours.search import Pairs
from ..parts import on_frame
from ..scene import Scene
from ..solids.bvhs import Forest
from ..solids.listing import build_rigid_world, list_solids
from ..solids.placement import Placement
from ..solids.samples import sample_solids
from ..solids.tracks import Track

_RESHAPE_STRIDE = 0.25  # How far a deforming obstacle moves before bodies meet its new shape.


class Solids:
    """A method couples through three calls: `contacts`, `begin_step` and `finish_step`."""

    def __init__(self, scene: Scene, units: Units) -> None:
        self._units, self._intervals, solids = units, scene.intervals, list_solids(scene, units)
        count, poses = len(solids), np.array([each.pose for each in solids])
        self._roster, self._rigid = solids, build_rigid_world(solids, scene, units)
        self.bodies = slice(count - len(scene.bodies), count)
        self.centre, self.rotation = poses[:, :3, 3].copy(), poses[:, :3, :3].copy()
        self.velocity = np.zeros((count, 6))
        self.finish = np.array([(s.settings.liquid_friction, s.settings.clinging) for s in solids])
        self.finish[:, 1] = np.maximum(self.finish[:, 1], scene.settings.clinging)
        self._lightness, self._local_spin = np.zeros(count), np.zeros((count, 3, 3))
        self._late_impulse = np.zeros((count, 6))
        self._reactions = np.zeros((2, len(scene.bodies), 6))
        self._tracks = {index: each.track for index, each in enumerate(solids) if each.track}
        self._morphs = {index: each.morph for index, each in enumerate(solids) if each.morph}
        self._interiors: dict[int, Interior] = {}
        self._room = units.half_tank[None] - SKIN
        self._frame, self._seconds = 0, 0.0
        meshes = [each.mesh for each in solids]
        self._bounds = np.array([mesh.bounds if mesh else np.full((2, 3), 1e9) for mesh in meshes])
        self._forest = Forest.of(meshes, list(self._morphs))
        samples = sample_solids([None if each.morph else each.mesh for each in solids])
        self._search = ContactSearch(samples, self._forest, units.half_tank)
        self._place()
        self._seepage = Seepage(samples, self._barrier(self.placement), self.bodies, units.gravity)

    @property
    def has_bodies(self) -> bool:
        return self.bodies.stop > self.bodies.start

    def begin_frame(self, frame: int) -> None:
        """Set off from a frame, counted from 0, towards the next."""
        self._frame, self._seconds = frame, 0.0
        for index, solid in enumerate(self._roster):
            if solid.bulk and solid.track and frame >= solid.release:
                self._tracks.pop(index, None)
                if frame == solid.release:
                    self.velocity[index] = solid.track.velocity(max(frame - 1, 0), 0) + solid.throw
                    self._rigid.release(index, self.velocity[index])
                    self._lightness[index] = 1 / (solid.density * solid.bulk.volume)
                    self._local_spin[index] = np.linalg.inv(solid.density * solid.bulk.inertia)
        for index, track in self._tracks.items():
            self.velocity[index] = track.velocity(frame, 0.0)
        interval = float(on_frame(self._intervals, frame))
        for index, morph in self._morphs.items():
            self._bounds[index] = morph.begin_frame(frame, interval, self._forest, index)
            morph.bend(0.0, self._forest, index)
        self._place()

    def top_speed(self) -> float:
        """A bound on the speed of any solid's surface within the tank."""
        bending = max((morph.top_speed for morph in self._morphs.values()), default=0.0)
        if not np.count_nonzero(self.velocity):
            return bending
        half = self._units.half_tank
        boxes = self.placement.boxes.reshape(-1, 2, 3)
        gone = ((boxes[:, 0] > half) | (boxes[:, 1] < -half)).any(axis=1)
        gone &= self._lightness > 0  # Out of an open side. An obstacle may be on its way in.
        arms = np.linalg.norm(np.abs(boxes.clip(-half, half) - self.centre[:, None]).max(1), axis=1)
        linear, angular = np.linalg.norm(self.velocity.reshape(-1, 2, 3), axis=2).T
        return float((linear + angular * arms)[~gone].max(initial=bending))

    def contacts(self, position: Floats, active: Flags) -> Contacts:
        return self._search.find(position, self.placement, active)

    def covers(self, points: Floats) -> Flags:
        """Which points (n, 3) lie inside a solid, as it stands now."""
        covered, low, high = np.zeros(len(points), np.bool_), points.min(0), points.max(0)
        boxes = self.placement.boxes
        for index in np.flatnonzero(((boxes[::2] < high) & (boxes[1::2] > low)).all(axis=1)):
            solid, rotation = self._roster[index], self.rotation[index]
            mesh = solid.morph.on_frame(self._frame) if solid.morph else solid.mesh
            if mesh and not mesh.is_vessel(self._units.up @ rotation):
                if solid.morph or index not in self._interiors:
                    self._interiors[index] = Interior(mesh)
                covered |= self._interiors[index].holds((points - self.centre[index]) @ rotation)
        return covered

    def seep(self, pairs: Pairs, contacts: Contacts, position: Floats, pressure: Floats) -> None:
        """Find anew what the liquid does in gaps. All particles must have their contacts."""
        if self.has_bodies:
            self._seepage.update(self._barrier(self.placement), pairs, contacts, position, pressure)

    def nudge(self, change: Floats) -> None:
        """Add to the free bodies' linear velocities; `change` is (s, 3)."""
        free = self._lightness > 0
        self.velocity[free, :3] += change[free]
        self._late_impulse[free, :3] += change[free] / self._lightness[free, None]

    def begin_step(self, dt: float) -> Motion:
        """The velocities that the solids would reach without the liquid.

        A body that lies on the floor must not seem to fall, so its contacts are expected to push as
        they did in the last two steps. A blow, which lasts one step, is not expected again.
        """
        for solid, track in self._tracks.items():
            self.velocity[solid] = track.velocity(self._frame, self._seconds + dt / 2)
        motion = self._motion(self.velocity.copy(), self._late_impulse.copy())
        if self.has_bodies:
            motion.velocity[self._lightness > 0, :3] += dt * self._units.gravity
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
            self._rigid.move(solid, pose)
        for solid, morph in self._morphs.items():
            mesh, rate = (
                morph.bend(self._seconds, self._forest, solid),
                morph.top_speed / _RESHAPE_STRIDE,
            )
            is_due = self._seconds == dt or int(self._seconds * rate) > (self._seconds - dt) * rate
            if self.has_bodies and rate and is_due:
                self._rigid.reshape(solid, mesh)
        if self.has_bodies:
            self._move_bodies(dt, motion)
        if self._tracks or self.has_bodies:
            self._place()
        # Rapier gets the impulses of these hits with the next step's.
        self._late_impulse.fill(0)
        hits = self._motion(self.velocity, self._late_impulse)
        hold_back(self._barrier(before, dt), position, target, velocity, hits)

    def held_still(self) -> "Solids":
        """The solids before the first frame, as if none could move."""
        held = copy.copy(self)
        held.bodies, held._tracks, held._morphs = slice(0, 0), {}, {}
        return held

    def body_moves(self) -> Floats:
        """(b, 4, 4): what takes each body from its first place to its present one, in the world."""
        moves = [
            pose_of(self.centre[k], self.rotation[k]) @ np.linalg.inv(self._roster[k].pose)
            for k in range(self.bodies.start, self.bodies.stop)
        ]
        return self._units.to_world @ np.reshape(moves, (-1, 4, 4)) @ self._units.from_world

    def place_bodies(self, earlier: Floats, moves: Floats, seconds: float) -> None:
        """Put the free bodies where `body_moves` (b, 4, 4) had them, `seconds` after `earlier`."""
        both = self._units.from_world @ np.stack([earlier, moves], axis=1) @ self._units.to_world
        for solid, pair in zip(range(self.bodies.start, self.bodies.stop), both, strict=True):
            if self._lightness[solid]:
                poses = pair @ self._roster[solid].pose
                self.centre[solid], self.rotation[solid] = poses[1, :3, 3], poses[1, :3, :3]
                self.velocity[solid] = Track(poses, np.array([seconds])).velocity(0, seconds)
                self._rigid.place(solid, poses[1], self.velocity[solid])
        self._place()

    def state(self) -> State:
        copies = {name: array.copy() for name, array in self._changing().items()}
        return copies | self._rigid.state()

    def restore(self, state: State) -> None:
        """Go back to the end of a frame."""
        for name, array in self._changing().items():
            array[:] = state[name]
        self._rigid.restore(state)
        self._place()

    def _changing(self) -> State:
        names = ("centre", "rotation", "velocity", "_lightness", "_local_spin")
        arrays = {
            name.strip("_"): getattr(self, name) for name in (*names, "_late_impulse", "_reactions")
        }
        return arrays | {"seepage": self._seepage.loads}

    def _place(self) -> None:
        self.placement = Placement.of(self.centre, self.rotation, self._bounds)
        self._spin = (self.rotation @ self._local_spin @ self.rotation.swapaxes(1, 2)).reshape(
            -1, 3
        )

    def _motion(self, velocity: Floats, impulse: Floats) -> Motion:
        return Motion(self.placement.frames, velocity, impulse, self._lightness, self._spin)

    def _steady_reaction(self) -> Floats:
        last, earlier = self._reactions
        return np.asarray(np.clip(last, np.minimum(earlier, 0), np.maximum(earlier, 0)))

    def _move_bodies(self, dt: float, motion: Motion) -> None:
        bodies = self.bodies
        unhindered = motion.velocity[bodies] - dt * self._steady_reaction()
        moved = self._rigid.step(dt, motion.impulse[bodies])
        self.centre[bodies], self.rotation[bodies], self.velocity[bodies] = moved
        reaction = (self.velocity[bodies] - unhindered) / dt * (self._lightness[bodies, None] > 0)
        self._reactions = np.stack([reaction, self._reactions[0]])

    def _barrier(self, before: Placement, dt: float = 0.0) -> Barrier:
        after = self.placement
        swept = swept_boxes(before.boxes, after.boxes)
        return Barrier(*self._forest, dt, before.frames, after.frames, swept, self._room)
