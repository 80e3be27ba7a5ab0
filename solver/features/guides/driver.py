"""A scene's guides at any time, as a back end takes them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import STANDARD_GRAVITY
from ...geometry.mesh import box_corners, transform
from ...parts import Guide, on_frame
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver, Run
from . import shapes
from .nodes import GuideNodes
from .parameters import GUIDE_PULL, GUIDE_RATE

_SKIN = 3.0  # Spacings round a filled shape in which it acts, however short its reach.


class GuideSpeeds(NamedTuple):
    flow: float  # the speeds that the nodes' directions stand for
    pull: float
    rate: float  # σ, at which the liquid takes them on, in 1/s


class ActiveGuide(NamedTuple):
    """A guide that acts, as it stands at the step's start."""

    nodes: GuideNodes
    speeds: GuideSpeeds
    pose: Floats  # (4, 3)
    velocity: Floats  # (1, 6) its own
    lift: Floats  # (1, 3) an acceleration, against gravity


class Guidance(Driver):
    """One guide's grid of velocities, and where that stands at any time of a run."""

    @classmethod
    def all_for(cls, run: Run) -> list[Driver]:
        return [cls(run, guide) for guide in run.scene.guides]

    def __init__(self, run: Run, guide: Guide) -> None:
        super().__init__(run)
        self._index = run.scene.guides.index(guide)
        units = run.units
        first = units.poses(np.eye(4) if guide.poses is None else guide.poses[0])
        self._mount = run.mount(guide, first)
        placed = units.mesh(guide.mesh)
        mesh = placed.transformed(np.linalg.inv(first))
        # A reach past the whole scene would only coarsen the grid.
        farthest = np.abs(placed.vertices).max(axis=0) + np.abs(units.reach).max(axis=0)
        reach = min(guide.reach / units.spacing, 2 * float(np.linalg.norm(farthest)))
        if guide.kind == "FLOW" and guide.edges is not None:
            self._shape = shapes.curve(mesh.vertices, guide.edges, reach)
        else:
            self._shape = (shapes.volume if guide.kind == "FILL" else shapes.surface)(mesh, reach)
        self._drawn: GuideNodes | None = None
        self._margin = guide.reach / units.spacing + _SKIN
        self._corners = box_corners(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0))

    def begin_frame(self) -> None:
        """Find out which liquid a shape that is being filled still has to draw in."""
        self._drawn = None
        if self._shape.drawing and self._strength:
            inverse = np.linalg.inv(self._motion()[0])
            position = transform(inverse, self.run.backend.read().position[:, :3])
            self._drawn = self._shape.drawing.nodes(position)

    def top_speed(self) -> float:
        """Return the speed that the time step must follow. A guide far from the tank has none."""
        if not (self._strength and self._may_act()):
            return 0.0
        flow, pull, _ = self._speeds()
        return max(abs(flow), pull) + float(np.linalg.norm(self._motion()[1][:3]))

    def conditions(self, dt: float, solids: Motion) -> Iterator[ActiveGuide]:
        if strength := self._strength:
            pose, velocity = self._motion()
            lift = -self.run.units.gravity.vector[None] * min(strength, 1.0)
            for nodes in filter(None, (self._shape.nodes, self._drawn)):
                yield ActiveGuide(nodes, self._speeds(), pose_rows(pose), velocity[None], lift)

    @property
    def _strength(self) -> float:
        return float(on_frame(self.run.edited.guides[self._index].strengths, self.run.frame))

    def _motion(self) -> tuple[Floats, Floats]:
        """Return its present pose (4, 4) and velocity (6,)."""
        now = self.run.frame, self.run.seconds
        return self._mount.pose(*now), self._mount.velocity(*now)

    def _may_act(self) -> bool:
        """Tell whether the tank comes within its reach before the next frame."""
        pose, velocity = self._motion()
        corners = transform(pose, self._corners)
        linear, angular = np.linalg.norm(velocity.reshape(2, 3), axis=1)
        arm = np.linalg.norm(corners - pose[:3, 3], axis=1).max()
        low, high = self.run.units.reach
        gap = np.maximum(corners.min(axis=0) - high, low - corners.max(axis=0)).max()
        return bool(gap < self._margin + (linear + angular * arm) * self.run.interval)

    def _speeds(self) -> GuideSpeeds:
        units = self.run.units
        size = self._shape.size
        speeds = self.run.edited.guides[self._index].speeds
        flow = float(on_frame(speeds, self.run.frame)) / units.spacing
        scale = abs(flow) + math.sqrt(max(units.gravity.g, STANDARD_GRAVITY / units.spacing) * size)
        return GuideSpeeds(flow, GUIDE_PULL * scale, self._strength * (GUIDE_RATE * scale / size))
