"""Moving the solids that follow their animation: obstacles, and bodies before their release."""

from ..definitions.arrays import Floats
from ..parts import jumps_on
from ..solids.bvhs import SolidBvhs
from ..solids.listing import Solid
from .parameters import RESHAPE_DISTANCE
from .poses import Poses
from .rapier_world import RigidWorld


class Kinematics:
    def __init__(
        self, solids: list[Solid], poses: Poses, rigid: RigidWorld, bvhs: SolidBvhs
    ) -> None:
        self._solids = solids
        self._poses = poses
        self._rigid = rigid
        self._bvhs = bvhs
        self._deformers = {k: each.deformer for k, each in enumerate(solids) if each.deformer}
        self._has_bodies = any(each.mass for each in solids)
        self.tracks = {k: each.track for k, each in enumerate(solids) if each.track}
        self.frame = 0  # counted from 0
        self.seconds = self._begun = 0.0  # since that frame: now, and at the last `begin`

    def begin(self, frame: int, shares: Floats, interval: float) -> None:
        """Begin the part between two `shares` of a frame that lasts `interval` seconds."""
        self.frame = frame
        self.seconds = self._begun = shares[0] * interval
        self._poses.is_present[:] = self._presence(frame)
        for solid, track in list(self.tracks.items()):
            if self._solids[solid].mass and frame >= self._solids[solid].release:
                del self.tracks[solid]
            else:
                self._poses.velocity[solid] = track.velocity(frame, self.seconds)
        for solid, deformer in self._deformers.items():
            self._poses.bounds[solid] = deformer.begin(frame, shares, interval, self._bvhs, solid)
            deformer.deform(self.seconds, self._bvhs, solid)

    def arrive(self, frame: int) -> list[int]:
        """Make the jumps that are due on a frame. Returns the solids that are suddenly there."""
        before, now = self._presence(frame - 1), self._presence(frame)
        sudden = []
        self._poses.is_present[:] = now
        for index, solid in enumerate(self._solids):
            has_jumped = jumps_on(solid.subframes, frame)
            if has_jumped and index in self.tracks:
                self._poses.put(index, pose := self.tracks[index].pose(frame, 0.0))
                self._rigid.teleport(index, pose)
            if now[index] != before[index]:
                self._rigid.set_present(index, now[index])
            if now[index] and (has_jumped or not before[index]):
                sudden.append(index)
        return sudden

    def _presence(self, frame: int) -> list[bool]:
        return [each.is_present(frame) for each in self._solids]

    def begin_step(self, dt: float) -> None:
        """Take the velocities that the tracks have half way through the step."""
        for solid, track in self.tracks.items():
            self._poses.velocity[solid] = track.velocity(self.frame, self.seconds + dt / 2)

    def finish_step(self, dt: float) -> None:
        is_first = self.seconds == self._begun
        self.seconds = seconds = self.seconds + dt
        for solid, track in self.tracks.items():
            self._poses.put(solid, pose := track.pose(self.frame, seconds))
            self._rigid.move(solid, pose)
        for solid, deformer in self._deformers.items():
            mesh = deformer.deform(seconds, self._bvhs, solid)
            rate = deformer.top_speed / RESHAPE_DISTANCE
            is_due = is_first or int(seconds * rate) > (seconds - dt) * rate
            if self._has_bodies and (rate or deformer.is_reordered) and is_due:
                self._rigid.reshape(solid, mesh)
