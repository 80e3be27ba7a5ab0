"""Kinematic motion: the poses and velocities of what nothing can push."""

import math

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.mesh import Mesh, box_corners
from ..geometry.rotations import pose_of, rotation_matrix, rotation_vector
from ..model.units import Units
from ..model.waves import Waves
from ..parts import on_frame


class Track:
    """An animated part's. Between two frames, the origin moves straight and the axes turn."""

    def __init__(self, poses: Floats, intervals: Floats) -> None:
        self.poses = poses
        turns = [
            rotation_vector(turn) for turn in poses[1:, :3, :3] @ poses[:-1, :3, :3].swapaxes(1, 2)
        ]
        moves = np.hstack([np.diff(poses[:, :3, 3], axis=0), np.reshape(turns, (-1, 3))])
        seconds = intervals.take(np.arange(len(moves)), mode="clip")
        # Once its poses end, it stands still.
        self._velocities = np.vstack([moves / seconds[:, None], np.zeros(6)])

    def velocity(self, frame: int, _seconds: float) -> Floats:
        """(6,) linear and angular."""
        return on_frame(self._velocities, frame)

    def pose(self, frame: int, seconds: float) -> Floats:
        """The pose some seconds after a frame, counted from 0."""
        start, move = on_frame(self.poses, frame), self.velocity(frame, seconds) * seconds
        return pose_of(start[:3, 3] + move[:3], rotation_matrix(move[3:]) @ start[:3, :3])


class Piston:
    """The wave maker: a sheet that leaves one wall by S/2·(1 − cos ωt)."""

    def __init__(self, waves: Waves, size: Floats, units: Units, intervals: Floats) -> None:
        self._frequency, self._clock = waves.frequency, np.cumsum([0, *intervals])
        stroke = waves.piston_stroke(units.spacing, size) / units.spacing
        self._amplitude = np.eye(3)[waves.axis] * waves.heading * stroke / 2
        corners = box_corners(-units.half_tank - 2, units.half_tank + 2)
        corners = corners[corners[:, waves.axis] * waves.heading < 0]
        corners[:, waves.axis] += 2 * waves.heading
        self.mesh = Mesh(corners, np.array([(0, 1, 3), (0, 3, 2)]))

    def velocity(self, frame: int, seconds: float) -> Floats:
        speed = self._frequency * math.sin(self._phase(frame, seconds))
        return np.append(self._amplitude * speed, np.zeros(3))

    def pose(self, frame: int, seconds: float) -> Floats:
        return pose_of(self._amplitude * (1 - math.cos(self._phase(frame, seconds))))

    def _phase(self, frame: int, seconds: float) -> float:
        return self._frequency * (float(on_frame(self._clock, frame)) + seconds)
