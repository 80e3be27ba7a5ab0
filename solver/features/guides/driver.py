"""A scene's guides at any time, as a back end takes them."""

import math
from collections.abc import Iterator

import numpy as np

from ...definitions.parameters import STANDARD_GRAVITY
from ...devices.interface import Backend
from ...geometry.mesh import box_corners, transform
from ...model.description import Description
from ...parts import Guide, on_frame
from ...solids.placement import Motion, pose_rows
from ...stepping.driver import Driver, Run
from . import shapes
from .conditions import GuideField, GuideNodes
from .parameters import GUIDE_PULL, GUIDE_RATE

_SKIN = 3.0  # Spacings round a filled shape in which it acts, however short its reach.


class Guidance:
    """One guide's. A time is a frame counted from 0, and seconds after it."""

    def __init__(self, guide: Guide, run: Run) -> None:
        self.guide = guide
        self._units = units = run.units
        first = units.poses(np.eye(4) if guide.poses is None else guide.poses[0])
        self._mount = run.mount(guide, first)
        mesh = units.mesh(guide.mesh).transformed(np.linalg.inv(first))
        # A reach past the whole scene would only coarsen the grid.
        farthest = np.abs(units.mesh(guide.mesh).vertices).max(axis=0) + np.abs(units.reach).max(
            axis=0
        )
        reach = min(guide.reach / units.spacing, 2 * float(np.linalg.norm(farthest)))
        if guide.kind == "FLOW" and guide.edges is not None:
            self._shape = shapes.curve(mesh.vertices, guide.edges, reach)
        else:
            self._shape = (shapes.volume if guide.kind == "FILL" else shapes.surface)(mesh, reach)
        self._drawn: GuideNodes | None = None
        self._intervals, self._margin = run.scene.intervals, guide.reach / units.spacing + _SKIN
        self._corners = box_corners(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0))

    def begin(self, frame: int, seconds: float, backend: Backend) -> None:
        """Once in a frame, or in each part of it."""
        self._drawn = None
        if self._shape.drawing and on_frame(self.guide.strengths, frame):
            inverse = np.linalg.inv(self._mount.pose(frame, seconds))
            position = transform(inverse, backend.read().position[:, :3])
            self._drawn = self._shape.drawing.nodes(position)

    def top_speed(self, frame: int, seconds: float) -> float:
        """The speed that the time step must follow. A guide far from the tank asks for none."""
        if not (on_frame(self.guide.strengths, frame) and self._may_act(frame, seconds)):
            return 0.0
        speed, pull, _ = self._speeds(frame)
        return max(abs(speed), pull) + float(
            np.linalg.norm(self._mount.velocity(frame, seconds)[:3])
        )

    def fields(self, frame: int, seconds: float) -> Iterator[GuideField]:
        if strength := float(on_frame(self.guide.strengths, frame)):
            speed, pull, rate = self._speeds(frame)
            motion = (
                pose_rows(self._mount.pose(frame, seconds)),
                self._mount.velocity(frame, seconds)[None],
            )
            lift = -self._units.gravity.vector[None] * min(strength, 1.0)
            for nodes in filter(None, (self._shape.nodes, self._drawn)):
                yield GuideField(nodes, *motion, lift, speed, pull, strength * rate)

    def _may_act(self, frame: int, seconds: float) -> bool:
        """Whether the tank comes within its reach, before the next frame."""
        corners = transform(pose := self._mount.pose(frame, seconds), self._corners)
        linear, angular = np.linalg.norm(self._mount.velocity(frame, seconds).reshape(2, 3), axis=1)
        arm = np.linalg.norm(corners - pose[:3, 3], axis=1).max()
        margin = self._margin + (linear + angular * arm) * on_frame(self._intervals, frame)
        low, high = self._units.reach
        return bool(
            np.maximum(corners.min(axis=0) - high, low - corners.max(axis=0)).max() < margin
        )

    def _speeds(self, frame: int) -> tuple[float, float, float]:
        """Of the flow and of the pull, and the rate at which the liquid takes them on."""
        units, size = self._units, self._shape.size
        speed = float(on_frame(self.guide.speeds, frame)) / units.spacing
        both = abs(speed) + math.sqrt(max(units.gravity.g, STANDARD_GRAVITY / units.spacing) * size)
        return speed, GUIDE_PULL * both, GUIDE_RATE * both / size


class Guides(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._guides = [Guidance(each, run) for each in run.scene.guides]

    def follow(self, edited: Description) -> None:
        for own, guide in zip(self._guides, edited.guides, strict=True):
            own.guide = guide

    def begin_frame(self) -> None:
        for guide in self._guides:
            guide.begin(self.run.frame, self.run.seconds, self.run.backend)

    def top_speed(self) -> float:
        return max(each.top_speed(self.run.frame, self.run.seconds) for each in self._guides)

    def conditions(self, dt: float, solids: Motion) -> Iterator[GuideField]:
        for guide in self._guides:
            yield from guide.fields(self.run.frame, self.run.seconds)


DRIVER = Guides
