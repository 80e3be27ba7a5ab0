"""Keying the bodies of a bake as its frames arrive."""

import numpy as np

from ...bake.cache import Cache
from ..data.objects import Object
from . import body_actions, guides, originals
from .baked_keys import add_keys, curves_of, first_slots_curves, just_off
from .rigs import Pose, Rig


def take_over(obj: Object, rig: Rig, bake: str, frames: range, was_keyed_over: bool) -> None:
    """Give a body empty curves and a guide."""
    # Blender's own simulation overrules constraints. The type holds even if Animated is keyed.
    originals.replace(obj, bake, ["rigid_body.kinematic", "rigid_body.type"])
    obj.flotsam.original.is_keyed = True
    body_actions.add_action(obj, list(rig.first), frames, was_keyed_over)
    guides.add_guide(obj, rig.guide_paths)


class BodyKeys:
    def __init__(self, cache: Cache, rigs: list[Rig], first_frame: int) -> None:
        self._cache, self._rigs, self._first = cache, rigs, first_frame
        self._poses: list[list[tuple[Pose, Pose]]] = []  # by frame, then by body

    def add(self, frames: range) -> None:
        """These follow the frames that are keyed already."""
        if not (self._rigs and frames):
            return
        for index in range(len(self._poses), frames.stop - self._first):
            moves = self._cache.moves(self._first + index)
            before = self._poses[-1] if index else [None] * len(self._rigs)
            pairs = zip(self._rigs, before, strict=True)
            self._poses.append([rig.poses(index, moves, last) for rig, last in pairs])
        bodies = {obj.session_uid: obj for obj in originals.changed_by(self._cache.folder.name)}
        new = self._poses[frames.start - self._first : frames.stop - self._first]
        for rig, poses in zip(self._rigs, zip(*new, strict=True), strict=True):
            if obj := bodies.get(rig.uid):
                _key(obj, frames, *zip(*poses, strict=True))

    def finish(self) -> None:
        """Work out the handles, which takes longer the more keys there are."""
        for obj in originals.changed_by(self._cache.folder.name):
            for curve in curves_of(obj.flotsam.original.baked_action):
                curve.update()


def _key(obj: Object, frames: range, own: tuple[Pose, ...], guided: tuple[Pose, ...]) -> None:
    original = obj.flotsam.original
    # These have Blender's default interpolation, which a key that the artist adds will inherit.
    for curve in first_slots_curves(original.baked_action):
        if curve.data_path in own[0]:
            values = np.array([pose[curve.data_path][curve.array_index] for pose in own])
            add_keys(curve, np.column_stack([frames, just_off(values)]))
    obj.update_tag(refresh={"TIME"})
    if (guide := original.guide) and guide.animation_data:
        for curve in first_slots_curves(guide.animation_data.action):
            if curve.data_path in guided[0]:
                values = np.array([pose[curve.data_path][curve.array_index] for pose in guided])
                add_keys(curve, np.column_stack([frames, values]), "LINEAR")
        guide.update_tag(refresh={"TIME"})
