"""Where an inflow, an outflow or a field is: on its own track, and on the body that carries it."""

import numpy as np

from ..definitions.arrays import Floats
from ..solids.tracks import Dragged, Track
from .bodies import Bodies


class Mount:
    def __init__(self, track: Track, carrier: str, bodies: Bodies) -> None:
        self._track = track
        self._carrier = carrier
        self._bodies = bodies

    def drag(self) -> Dragged:
        """Take it off its own track, and return the track that Live moves it by."""
        self._track = dragged = Dragged(self._track.pose(0, 0.0))
        return dragged

    def pose(self, frame: int, seconds: float) -> Floats:
        """Return its pose some seconds after a frame counted from 0, on the body as it now is."""
        own = self._track.pose(frame, seconds)
        return self._bodies.move_of(self._carrier)[0] @ own if self._carrier else own

    def velocity(self, frame: int, seconds: float) -> Floats:
        """Return its linear and angular velocity (6,)."""
        own = self._track.velocity(frame, seconds)
        if not self._carrier:
            return own
        move, carried = self._bodies.move_of(self._carrier)
        swept = np.cross(carried[3:], self.pose(frame, seconds)[:3, 3])
        turned = (own.reshape(2, 3) @ move[:3, :3].T).ravel()
        return turned + carried + np.pad(swept, (0, 3))
