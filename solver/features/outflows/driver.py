"""Where the open outflows are, at any time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...geometry.bvh import Bvh, build_bvh, contains
from ...geometry.mesh import Mesh, transform
from ...parts import on_frame
from ...solids.placement import Motion
from ...stepping.driver import Driver, Run


class Outlet(NamedTuple):
    """An open outflow, as it stands at the step's end."""

    mesh: Mesh  # about its pose
    bvh: Bvh
    pose: Floats  # (4, 4)


class Outflows(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._shapes = []
        for each in run.scene.outflows:
            first = run.units.poses(np.eye(4) if each.poses is None else each.poses[0])
            mesh = run.units.mesh(each.mesh).transformed(np.linalg.inv(first))
            self._shapes.append((mesh, build_bvh(mesh), run.mount(each, first)))

    def clear_frame(self) -> None:
        """Remove what lies within an outflow, unless that is a vessel for the liquid to fall in."""
        run = self.run
        for outlet in self._outlets(run.seconds):
            inverse = np.linalg.inv(outlet.pose)
            if not outlet.mesh.is_vessel(inverse[:3, :3] @ run.units.gravity.up):
                position = transform(inverse, run.backend.read().position[:, :3])
                run.remove(np.flatnonzero(contains(outlet.mesh, position)))

    def conditions(self, dt: float, solids: Motion) -> Iterator[Outlet]:
        return self._outlets(self.run.seconds + dt)

    def _outlets(self, seconds: float) -> Iterator[Outlet]:
        for each, (mesh, bvh, mount) in zip(self.run.edited.outflows, self._shapes, strict=True):
            if on_frame(each.is_open, self.run.frame):
                yield Outlet(mesh, bvh, mount.pose(self.run.frame, seconds))
