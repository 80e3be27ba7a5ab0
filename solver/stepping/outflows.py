"""Where the open outflows are, at any time."""

from collections.abc import Iterator

import numpy as np

from ..backend.conditions import Outlet
from ..geometry.bvh import build_bvh
from ..model.units import Units
from ..parts import on_frame
from ..scene import Scene
from ..solids.tracks import Track


class Outflows:
    def __init__(self, scene: Scene, units: Units) -> None:
        self._outflows = []
        for each in scene.outflows:
            poses = units.poses(np.eye(4)[None] if each.poses is None else each.poses)
            mesh = units.mesh(each.mesh).transformed(np.linalg.inv(poses[0]))
            track = Track(poses, scene.intervals)
            self._outflows.append((each.is_open, mesh, build_bvh(mesh), track))

    def outlets(self, frame: int, seconds: float) -> Iterator[Outlet]:
        """Some seconds after a frame, counted from 0."""
        for is_open, mesh, bvh, track in self._outflows:
            if on_frame(is_open, frame):
                yield Outlet(mesh, bvh, track.pose(frame, seconds))
