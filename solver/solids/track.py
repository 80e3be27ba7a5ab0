"""The path of a keyframed obstacle."""

import numpy as np

from ..arrays import Floats
from ..geometry.rotations import pose_of, turn_of, turned_by


class Track:
    """Between two frames, the origin moves straight and the axes turn evenly."""

    def __init__(self, poses: Floats, frame_seconds: float) -> None:
        self.poses = poses
        turns = [turn_of(turn) for turn in poses[1:, :3, :3] @ poses[:-1, :3, :3].swapaxes(1, 2)]
        moves = np.hstack([np.diff(poses[:, :3, 3], axis=0), np.reshape(turns, (-1, 3))])
        self.velocities = moves / frame_seconds  # (frames − 1, 6) linear and angular

    def pose(self, frame: int, seconds: float) -> Floats:
        """The pose some seconds after a frame, counted from 0."""
        start, move = self.poses[frame], self.velocities[frame] * seconds
        return pose_of(start[:3, 3] + move[:3], turned_by(move[3:]) @ start[:3, :3])
