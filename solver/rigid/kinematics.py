"""Moving the solids that follow their animation: obstacles, and bodies before their release."""

from ..definitions.arrays import Floats
from ..definitions.parameters import RESHAPE_DISTANCE
from ..parts import on_frame
from ..solids.bvhs import SolidBvhs
from ..solids.listing import Solid
from .poses import Poses
from .rapier_world import RigidWorld


class Kinematics:
    def __init__(
        self,
        solids: list[Solid],
        poses: Poses,
        rigid: RigidWorld,
        bvhs: SolidBvhs,
        intervals: Floats,
    ) -> None:
        self._solids, self._poses, self._rigid = solids, poses, rigid
        self._bvhs, self._intervals = bvhs, intervals
        self._deformers = {k: each.deformer for k, each in enumerate(solids) if each.deformer}
        self._has_bodies = any(each.mass for each in solids)
        self.tracks = {k: each.track for k, each in enumerate(solids) if each.track}
        self._frame, self._seconds = 0, 0.0

    @property
    def deforming_speeds(self) -> list[float]:
        return [each.deformer.top_speed if each.deformer else 0.0 for each in self._solids]

    def begin_frame(self, frame: int) -> None:
        self._frame, self._seconds = frame, 0.0
        for solid, track in list(self.tracks.items()):
            if self._solids[solid].mass and frame >= self._solids[solid].release:
                del self.tracks[solid]
            else:
                self._poses.velocity[solid] = track.velocity(frame, 0.0)
        interval = float(on_frame(self._intervals, frame))
        for solid, deformer in self._deformers.items():
            self._poses.bounds[solid] = deformer.begin_frame(frame, interval, self._bvhs, solid)
            deformer.deform(0.0, self._bvhs, solid)

    def begin_step(self, dt: float) -> None:
        """Take the velocities half way through it."""
        for solid, track in self.tracks.items():
            self._poses.velocity[solid] = track.velocity(self._frame, self._seconds + dt / 2)

    def finish_step(self, dt: float) -> None:
        self._seconds = seconds = self._seconds + dt
        for solid, track in self.tracks.items():
            self._poses.put(solid, pose := track.pose(self._frame, seconds))
            self._rigid.move(solid, pose)
        for solid, deformer in self._deformers.items():
            mesh = deformer.deform(seconds, self._bvhs, solid)
            rate = deformer.top_speed / RESHAPE_DISTANCE
            is_due = seconds == dt or int(seconds * rate) > (seconds - dt) * rate
            if self._has_bodies and rate and is_due:
                self._rigid.reshape(solid, mesh)
