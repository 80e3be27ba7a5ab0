"""Where the open outflows are, at any time."""

from collections.abc import Iterator

import numpy as np

from ..backend.conditions import Outlet
from ..geometry.bvh import build_bvh
from ..model.units import Units
from ..parts import on_frame
from ..rigid.bodies import Bodies
from ..scene import Scene
from ..solids.tracks import placed_track
from .carriage import Carriage


class Outflows:
    def __init__(self, scene: Scene, units: Units, bodies: Bodies) -> None:
        self._outflows = []
        for each in scene.outflows:
            first = units.poses(np.eye(4) if each.poses is None else each.poses[0])
            mesh = units.mesh(each.mesh).transformed(np.linalg.inv(first))
            own = placed_track(each.poses, each.subframes, first, scene.intervals, units)
            track = Carriage(own, each.carrier, bodies)
            self._outflows.append((each.is_open, mesh, build_bvh(mesh), track))

    @property
    def tracks(self) -> list[Carriage]:
        return [track for *_, track in self._outflows]

    def outlets(self, frame: int, seconds: float) -> Iterator[Outlet]:
        """Some seconds after a frame, counted from 0."""
        for is_open, mesh, bvh, track in self._outflows:
            if on_frame(is_open, frame):
                yield Outlet(mesh, bvh, track.pose(frame, seconds))
