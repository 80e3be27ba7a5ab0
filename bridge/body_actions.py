"""The action that gives a body its keyframes. An action of the artist's is never touched.

It is the body's active action if there is none, and else lies on an NLA track of its own.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..solver.errors import Problem
from . import baked_keys
from .baked_keys import curves_of
from .objects import Object, channels_of, warning

_SUFFIX = " Flotsam"


def add_action(obj: Object, paths: list[str], frames: range, was_keyed_over: bool) -> None:
    """Keys overwrite the values of the properties, so those are remembered.

    If the artist keyed the curves of the last bake, the new keys go between theirs as the old did.
    """
    original = obj.flotsam.original
    values = {path: list(getattr(obj, path)) for path in paths}
    original.rest = json.dumps({"rotation_mode": obj.rotation_mode} | values)
    original.had_animation, animation = bool(obj.animation_data), obj.animation_data_create()
    if was_keyed_over and animation.action.users == 1:
        original.baked_action = animation.action
        baked_keys.add_curves(channels_of(animation), obj, paths)
        return
    original.baked_action = action = baked_keys.new_action(obj.name + _SUFFIX, obj, paths)
    if not animation.action:
        animation.action, animation.action_slot = action, action.slots[0]
        return
    active, track = animation.nla_tracks.active, animation.nla_tracks.new()
    strip = track.strips.new(action.name, frames.start, action)
    track.name, track.select, strip.select = _SUFFIX.strip(), False, False
    strip.action_slot = action.slots[0]
    strip.action_frame_end = max(frames[-1], 1)  # Blender keeps the start before the end.
    strip.action_frame_start, strip.action_frame_end = frames.start, max(frames[-1], frames[0] + 1)
    if active:
        animation.nla_tracks.active = active


def is_keyed_over(obj: Object) -> bool:
    """Whether its active action has the artist's keys and baked ones on one curve."""
    action, animation = obj.flotsam.original.baked_action, obj.animation_data
    is_active = action and channels_of(animation) and animation.action == action
    return bool(is_active and not animation.use_tweak_mode and _is_keyed_over(action))


def rest_pose(obj: Object) -> dict[str, Any]:
    """What the keyed properties would hold with no bake, by name; empty if there is none.

    A value that the keys cannot have given was set since the last change of frame, and counts.
    """
    original, now = obj.flotsam.original, bpy.context.scene
    rest: dict[str, Any] = json.loads(original.rest or "{}")
    for curve in () if _is_blended(obj) else curves_of(original.baked_action):
        if curve.data_path in rest and len(values := baked_keys.baked_values(curve)):
            value = getattr(obj, curve.data_path)[curve.array_index]
            played = np.append(values, curve.evaluate(now.frame_current_final if now else 0))
            if not np.isclose(played, value, rtol=1e-6, atol=1e-6).any():
                rest[curve.data_path][curve.array_index] = value
    return rest


def keep_rest_pose(obj: Object) -> None:
    """Before the keys are played again."""
    if obj.flotsam.original.rest:
        obj.flotsam.original.rest = json.dumps(rest_pose(obj))


@contextmanager
def at_rest(bodies: list[Object]) -> Iterator[None]:
    """Without their baked keys, for a while.

    A curve that the artist has keyed keeps its first, so the body starts where they saw it start.
    """
    _take_rest_poses(bodies)
    actions = {obj.flotsam.original.baked_action for obj in bodies}
    taken = [(curve, baked_keys.take_keys(curve)) for each in actions for curve in curves_of(each)]
    for curve, keys in taken:
        if len(keys) and curve.keyframe_points and curve.keyframe_points[0].co.x > keys[0, 0]:
            baked_keys.add_keys(curve, keys[:1])
            curve.update()
    try:
        yield
    finally:
        for curve, keys in taken:
            baked_keys.add_keys(curve, keys)
            curve.update()
        for action in filter(None, actions):
            action.update_tag()


def remove_actions(bodies: list[Object]) -> list[Problem]:
    """An action that the artist has keyed into becomes theirs, less the baked keys."""
    _take_rest_poses(bodies)
    owners: dict[Any, list[Object]] = {}
    for obj in bodies:
        if action := obj.flotsam.original.baked_action:
            owners.setdefault(action, []).append(obj)
            obj.flotsam.original.baked_action = None
    objects: list[Object] = list(bpy.data.objects)
    of_duplicates = {obj.flotsam.original.baked_action for obj in objects}
    remarks = [
        remark
        for action, each in owners.items()
        for remark in _remove(action, each, is_needed=action in of_duplicates)
    ]
    for obj in bodies:
        clear_unused_animation(obj)
    # Those of deleted bodies.
    unused = [each for each in bpy.data.actions if not each.users and each.name.endswith(_SUFFIX)]
    bpy.data.batch_remove(
        [each for each in unused if curves_of(each) and not _has_artists_work(each)]
    )
    return remarks


def clear_unused_animation(obj: Object) -> None:
    animation = obj.animation_data
    is_used = animation and (animation.action or animation.drivers or animation.nla_tracks)
    if not (is_used or obj.flotsam.original.had_animation):
        obj.animation_data_clear()


def _remove(action: Any, owners: list[Object], is_needed: bool) -> Iterator[Problem]:
    first = owners[0]
    if _has_artists_work(action):
        if _is_keyed_over(action):
            yield warning(first, "was keyed among its baked keys; those keys of yours are kept")
        own = action.copy() if is_needed else action
        if _SUFFIX in own.name:
            own.name = f"{first.name}Action"
        baked_keys.leave_to_artist(own)
        for obj in owners if is_needed else ():
            _replace(obj, action, own)
        return
    for obj in owners:
        _replace(obj, action, None)
    if not action.users:
        bpy.data.actions.remove(action)
    elif not is_needed:
        yield warning(first, f'has let go of "{action.name}", which stays as it is used elsewhere')


def _has_artists_work(action: Any) -> bool:
    return bool(action.pose_markers or any(map(baked_keys.is_artists, curves_of(action))))


def _is_keyed_over(action: Any) -> bool:
    curves = curves_of(action)
    return any(baked_keys.is_artists(each) and baked_keys.are_baked(each).any() for each in curves)


def _replace(obj: Object, action: Any, other: Any) -> None:
    if not (animation := obj.animation_data):
        return
    if animation.use_tweak_mode and action in (animation.action, animation.action_tweak_storage):
        animation.use_tweak_mode = False
    if animation.action == action:
        animation.action = other
    for track in list(animation.nla_tracks):
        strips = [strip for strip in track.strips if strip.action == action]
        for strip in strips:
            if other:
                strip.action = other
            else:
                track.strips.remove(strip)
        if strips and not track.strips:
            animation.nla_tracks.remove(track)


def _take_rest_poses(bodies: list[Object]) -> None:
    for obj in bodies:
        keep_rest_pose(obj)
        # The mode comes first. If the artist has changed it, Blender then converts the rotation.
        for name, value in [
            *json.loads(obj.flotsam.original.rest).items(),
            ("rotation_mode", obj.rotation_mode),
        ]:
            if getattr(obj, name) != value:
                setattr(obj, name, value)


def _is_blended(obj: Object) -> bool:
    """Whether the NLA may have mixed or retimed the keys, which can give any value."""
    if not (animation := obj.animation_data):
        return False
    mixing = animation.action_blend_type, animation.action_influence
    return any(
        strip.action != obj.flotsam.original.baked_action
        or (strip.frame_start, strip.scale, strip.influence) != (strip.action_frame_start, 1, 1)
        or mixing != ("REPLACE", 1)
        for track in animation.nla_tracks
        for strip in track.strips
    )
