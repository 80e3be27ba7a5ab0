"""Keying the bodies of a bake as its frames arrive."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...bake.store.body_moves import BodyMoves
from ..data.objects import Object
from . import body_actions, originals, targets
from .baked_keys import add_keys, curves_of, first_slots_curves, just_off
from .rigs import Pose, Rig


def take_over(obj: Object, rig: Rig, bake: str, frames: range, was_keyed_over: bool) -> None:
    """Give a body empty curves and a target."""
    # Blender's own simulation overrules constraints. The type holds even if Animated is keyed.
    originals.replace(obj, bake, ["rigid_body.kinematic", "rigid_body.type"])
    obj.flotsam.original.is_keyed = True
    body_actions.add_action(obj, list(rig.first), frames, was_keyed_over)
    targets.add_target(obj, rig.target_paths)


@dataclass(eq=False)
class BodyKeys:
    """This keys a bake's bodies, and keeps their poses in case an undo takes the keys back."""

    bake: str
    moves: BodyMoves
    rigs: list[Rig]  # one for each body that the bake moves
    first: int  # the first frame to key
    captured: int  # the frame from which the rigs were read
    _poses: list[list[tuple[Pose, Pose]]] = field(default_factory=list)  # by frame, then by body

    def add(self, frames: range) -> None:
        """Key some frames, which must follow those that are keyed already."""
        if not (self.rigs and frames):
            return
        for frame in range(self.first + len(self._poses), frames.stop):
            moves = self.moves.on(frame)
            index = max(frame - self.captured, 0)
            before = self._poses[-1] if self._poses else [None] * len(self.rigs)
            pairs = zip(self.rigs, before, strict=True)
            self._poses.append([rig.poses(index, moves, last) for rig, last in pairs])
        bodies = {obj.session_uid: obj for obj in originals.changed_by(self.bake)}
        new = self._poses[frames.start - self.first : frames.stop - self.first]
        for rig, poses in zip(self.rigs, zip(*new, strict=True), strict=True):
            if obj := bodies.get(rig.uid):
                _key(obj, frames, *zip(*poses, strict=True))


def finish_keys(bake: str) -> None:
    """Work out the handles, which takes longer the more keys there are."""
    for obj in originals.changed_by(bake):
        for curve in curves_of(obj.flotsam.original.baked_action):
            curve.update()


def _key(obj: Object, frames: range, own: tuple[Pose, ...], of_target: tuple[Pose, ...]) -> None:
    original = obj.flotsam.original
    # These have Blender's default interpolation, which a key that the artist adds will inherit.
    for curve, values in _channels(original.baked_action, own):
        add_keys(curve, np.column_stack([frames, just_off(values)]))
    obj.update_tag(refresh={"TIME"})
    if (target := original.guide) and target.animation_data:
        for curve, values in _channels(target.animation_data.action, of_target):
            add_keys(curve, np.column_stack([frames, values]), "LINEAR")
        target.update_tag(refresh={"TIME"})


def _channels(action: Any, poses: tuple[Pose, ...]) -> list[tuple[Any, Any]]:
    curves = (each for each in first_slots_curves(action) if each.data_path in poses[0])
    return [(e, np.array([pose[e.data_path][e.array_index] for pose in poses])) for e in curves]
