"""The dynamics of free bodies: their release, their predicted velocities, and Rapier's step."""

import math

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.mesh import box_gaps
from ..model.particles import State
from ..model.units import Units
from ..solids.listing import Solid
from ..solids.placement import Motion
from ..solids.tracks import Track
from .parameters import WAKING_GAP, WAKING_SPEED
from .poses import Poses
from .rapier_world import RigidWorld


class Bodies:
    def __init__(self, solids: list[Solid], poses: Poses, rigid: RigidWorld, units: Units) -> None:
        self._bodies = {index: each for index, each in enumerate(solids) if each.mass}
        self._rows = slice(len(solids) - len(self._bodies), len(solids))
        self._poses = poses
        self._rigid = rigid
        self._units = units
        own = {index: each.rigid_body for index, each in self._bodies.items()}
        self._sleepers = [index for index, each in own.items() if each and each.starts_asleep]
        # Impulses that arrive after Rapier's step wait here for its next one.
        self._late_impulse = np.zeros((len(solids), 6))
        # The accelerations that contacts and joints gave in the last two steps.
        self._reactions = np.zeros((2, len(self._bodies), 6))

    def __len__(self) -> int:
        return len(self._bodies)

    def release(self, frame: int) -> None:
        """On a frame counted from 0, free those whose animation ends, and hold those that pause."""
        poses = self._poses
        for index, body in self._bodies.items():
            is_free, was_free = body.is_free(frame), bool(poses.inverse_mass[index])
            if body.mass and body.track and is_free and not was_free:
                if frame == body.release:
                    animated = body.track.velocity(max(frame - 1, 0), math.inf)
                    poses.velocity[index] = animated + body.added_velocity
                self._rigid.release(index, poses.velocity[index])
                poses.inverse_mass[index] = 1 / (body.density * body.mass.volume)
                poses.inverse_inertia[index] = np.linalg.inv(body.density * body.mass.inertia)
            elif was_free and not is_free:
                self._rigid.hold(index)
                poses.velocity[index] = poses.inverse_mass[index] = poses.inverse_inertia[index] = 0

    def put_at_start(self) -> None:
        """Put the bodies where a scene's start has them. They stay held until `launch`."""
        for index, (pose, _) in self._started().items():
            self._poses.put(index, pose)
        self._poses.refresh()

    def launch(self) -> None:
        if started := self._started():
            self.release(0)
            for index, (pose, velocity) in started.items():
                self._poses.velocity[index] = velocity
                self._rigid.place(index, pose, velocity)
            self._poses.refresh()

    def _started(self) -> dict[int, tuple[Floats, Floats]]:
        return {k: each.start for k, each in self._bodies.items() if each.start and each.is_free(0)}

    def move_of(self, name: str) -> tuple[Floats, Floats]:
        """Return a body's move (4, 4) from its first place, and its velocity (6,) at the origin."""
        index = next(index for index, body in self._bodies.items() if body.name == name)
        linear, angular = self._poses.velocity[index].reshape(2, 3)
        at_origin = linear - np.cross(angular, self._poses.centre[index])
        return self._move(index), np.append(at_origin, angular)

    def _move(self, index: int) -> Floats:
        return self._poses.pose(index) @ np.linalg.inv(self._bodies[index].pose)

    def predict(self, dt: float, motion: Motion) -> None:
        """Give `motion` the velocities that the bodies would reach without the liquid."""
        motion.impulse[:] = self._late_impulse
        is_falling = motion.inverse_mass > 0
        is_falling[self._asleep()] = False
        motion.velocity[is_falling, :3] += dt * self._units.gravity.vector
        motion.velocity[self._rows] += dt * self._steady_reaction()

    def step(self, dt: float, motion: Motion) -> None:
        """Move the bodies under the impulses that the liquid added to the predicted `motion`."""
        poses = self._poses
        rows = self._rows
        unhindered = motion.velocity[rows] - dt * self._steady_reaction()
        moved = self._rigid.step(dt, motion.impulse[rows] * poses.mass_share[rows, None])
        poses.centre[rows], poses.rotation[rows], poses.velocity[rows] = moved
        reaction = (poses.velocity[rows] - unhindered) / dt * (poses.inverse_mass[rows, None] > 0)
        self._reactions = np.array([reaction, self._reactions[0]])
        self._wake()

    def receive(self, motion: Motion) -> None:
        """Take the impulses that came after `step`, from collisions and force fields."""
        self._poses.velocity[:] = motion.velocity
        self._late_impulse[:] = motion.impulse

    def moves(self) -> Floats:
        """Return each body's move (b, 4, 4) from its first place, in the world's coordinates."""
        moves = np.reshape([*map(self._move, self._bodies)], (-1, 4, 4))
        return self._units.to_world @ moves @ self._units.from_world

    def place(self, earlier: Floats, moves: Floats, seconds: float) -> None:
        """Put the free bodies where `moves` (b, 4, 4) has them, `seconds` after `earlier`."""
        both = self._units.from_world @ np.stack([earlier, moves], axis=1) @ self._units.to_world
        for (index, body), pair in zip(self._bodies.items(), both, strict=True):
            if self._poses.inverse_mass[index]:
                path = pair @ body.pose
                self._poses.put(index, path[1])
                self._poses.velocity[index] = Track(path, np.array([seconds])).velocity(0, seconds)
                self._rigid.place(index, path[1], self._poses.velocity[index])
        self._poses.refresh()

    def arrays(self) -> State:
        """Return the arrays that a resume needs, without copying them."""
        return {"late_impulse": self._late_impulse, "reactions": self._reactions}

    def _asleep(self) -> list[int]:
        return [index for index in self._sleepers if self._rigid.is_asleep(index)]

    def _wake(self) -> None:
        """Wake each sleeping body that moves, or whose box touches a moving one's, as in Bullet."""
        if asleep := self._asleep():
            poses = self._poses
            units = self._units
            is_moving = poses.speeds(units.half_tank) > WAKING_SPEED * math.sqrt(units.gravity.g)
            moving = poses.boxes[is_moving & (poses.inverse_mass > 0)]
            for index in asleep:
                if (box_gaps(moving, poses.boxes[index]) < WAKING_GAP / units.spacing).any():
                    self._rigid.wake(index)

    def _steady_reaction(self) -> Floats:
        """Expect from contacts the lesser of their last two accelerations, if the signs agree.

        So a body on the floor is not predicted to fall, and an impact is not expected again.
        """
        last, earlier = self._reactions
        return np.clip(last, np.minimum(earlier, 0), np.maximum(earlier, 0))
