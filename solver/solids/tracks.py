"""Kinematic motion: the poses and velocities of what nothing can push."""

import math
from itertools import pairwise

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.rotations import move_between, moved
from ..model.units import Units
from ..parts import Subframes, on_frame, pieces
from .parameters import MAX_DRAG


class Track:
    """An animated part's path. Between two poses, the origin moves straight and the axes turn."""

    def __init__(
        self, poses: Floats, intervals: Floats, subframes: Subframes | None = None
    ) -> None:
        self.poses = poses
        self._intervals = intervals
        self.subframes = subframes
        self._frame = -1
        self._pieces = (np.empty(0), np.empty(0), np.empty(0))

    def velocity(self, frame: int, seconds: float) -> Floats:
        """Return the linear and angular velocity (6,). Once its poses end, it stands still."""
        return self._piece(frame, seconds)[2]

    def pose(self, frame: int, seconds: float) -> Floats:
        """Return the pose some seconds after a frame, counted from 0."""
        begun, start, velocity = self._piece(frame, seconds)
        return moved(start, velocity * (seconds - begun))

    def _piece(self, frame: int, seconds: float) -> tuple[float, Floats, Floats]:
        """Return the starting time, first pose and velocity of the straight piece at a time."""
        if frame != self._frame:
            shares, poses = pieces(self.poses, self.subframes, frame)
            times = shares * on_frame(self._intervals, frame)
            moves = np.array([move_between(*pair) for pair in pairwise(poses)])
            self._frame = frame
            self._pieces = (times[:-1], poses, moves / np.diff(times)[:, None])
        times, poses, velocities = self._pieces
        piece = np.searchsorted(times, seconds, "right") - 1
        return times[piece], poses[piece], velocities[piece]


def placed_track(
    poses: Floats | None,
    subframes: Subframes | None,
    first: Floats,
    intervals: Floats,
    units: Units,
) -> Track:
    """Make a track in solver units that starts at `first`, and moves as the world's `poses` do."""
    world = np.eye(4)[None] if poses is None else poses
    own = np.linalg.inv(units.poses(world[0])) @ first
    if subframes:
        subframes = Subframes(subframes.times, units.poses(subframes.values) @ own)
    return Track(units.poses(world) @ own, intervals, subframes)


class Dragged(Track):
    """A track for Live, which goes where it is told, a frame at a time."""

    def __init__(self, first: Floats) -> None:
        super().__init__(first[None], np.ones(1))
        self._start = first
        self._end = first
        self._velocity = np.zeros(6)

    def head_for(self, move: Floats, seconds: float, radius: float) -> None:
        """In the next frame, go towards a `move` (4, 4) from its first pose, by up to MAX_DRAG."""
        way = move_between(self._end, move @ self.poses[0])
        swept = math.hypot(*way[:3]) + radius * math.hypot(*way[3:])
        way *= min(MAX_DRAG / swept, 1.0) if swept > 1e-6 else 0.0
        self._start = self._end
        self._end = moved(self._end, way)
        self._velocity = way / seconds

    def _piece(self, frame: int, seconds: float) -> tuple[float, Floats, Floats]:
        return 0.0, self._start, self._velocity
