"""What drives a free body: its engines, and a course that it follows loosely."""

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.rotations import move_between
from ..model.particles import State
from ..model.units import Units
from ..parts import on_frame
from ..solids.listing import Solid
from ..solids.placement import Motion
from .poses import Poses


class Steering:
    def __init__(self, solids: list[Solid], poses: Poses, units: Units) -> None:
        self._poses = poses
        self._units = units
        self._driven = {k: each.drive for k, each in enumerate(solids) if each.drive}
        self._errors = np.zeros((len(solids), 6))  # summed over time

    def push(self, frame: int, seconds: float, dt: float, motion: Motion) -> None:
        """Add the impulses of a step that starts so long after a frame, counted from 0."""
        if not self._driven:
            return
        poses = self._poses
        impulse = np.zeros_like(motion.impulse)
        for index, drive in self._driven.items():
            if poses.inverse_mass[index]:
                force, torque = on_frame(drive.loads, frame).reshape(2, 3) @ poses.rotation[index].T
                impulse[index] = dt * np.append(force, torque) / poses.mass_share[index]
                if drive.course:
                    aim = drive.course.pose(frame, seconds), drive.course.velocity(frame, seconds)
                    impulse[index] += self._towards(index, *aim, drive.lag, dt, motion)
        motion.take(impulse)

    def state(self) -> State:
        return {"course_errors": self._errors.copy()} if self._driven else {}

    def restore(self, state: State) -> None:
        self._errors[:] = state.get("course_errors", 0)

    def _towards(
        self, index: int, pose: Floats, velocity: Floats, lag: float, dt: float, motion: Motion
    ) -> Floats:
        """Steer the level position and the heading, by PID control with a triple pole at −1/lag.

        The integral term holds the course against drag. A lag of under a few steps would overshoot.
        """
        poses = self._poses
        up = self._units.gravity.up
        rate = 1 / max(lag, 5 * dt)
        error = move_between(poses.pose(index), pose)
        self._errors[index] += error * dt
        slip = velocity - poses.velocity[index]
        acceleration = 3 * rate * (slip + rate * error) + rate**3 * self._errors[index]
        linear, angular = acceleration.reshape(2, 3)
        inverse_inertia = motion.inverse_inertia[3 * index : 3 * index + 3]
        inertia = up @ np.linalg.inv(inverse_inertia) @ up
        level = (linear - up * (linear @ up)) / poses.inverse_mass[index]
        return dt * np.append(level, up * (inertia * (angular @ up)))
