"""The action that gives a body its keyframes. An action of the artist's is never touched.

It is the body's active action if there is none, and else lies on an NLA track of its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...solver.errors import Problem
from ..data.objects import Object, all_objects, suffixed, temporarily, warning
from . import baked_keys, rest_poses
from .animation import action_holders
from .baked_keys import curves_of, has_artists_work, has_baked_keys

SUFFIX = " Flotsam"


def add_action(obj: Object, paths: list[str], frames: range, was_keyed_over: bool) -> None:
    """Give a body empty curves, or use the last bake's again if the artist has keyed those."""
    original = obj.flotsam.original
    original.had_animation = bool(obj.animation_data)
    animation = obj.animation_data_create()
    for action in _used_by(obj):  # One may be a take that was kept from an earlier bake.
        baked_keys.unmark(action)
    mixing = animation.action_blend_type, animation.action_extrapolation, animation.action_influence
    if mixing != ("REPLACE", "HOLD", 1):  # Then a track would change what the artist's keys mean.
        rest_poses.remember(obj, [])
        return
    rest_poses.remember(obj, paths)
    if was_keyed_over and animation.action.users == 1:
        original.baked_action = animation.action
        baked_keys.add_curves(baked_keys.channelbags(animation.action)[0], obj, paths)
        return
    original.baked_action = action = baked_keys.new_action(suffixed(obj.name, SUFFIX), obj, paths)
    if not (animation.action or obj.override_library):  # Its library may yet give it an action.
        animation.action, animation.action_slot = action, action.slots[0]
        return
    active = animation.nla_tracks.active
    track = animation.nla_tracks.new()
    strip = track.strips.new(action.name, frames.start, action)
    track.name = SUFFIX.strip()
    track.select = strip.select = False
    strip.action_slot = action.slots[0]
    strip.action_frame_end = max(frames[-1], 1)  # Blender keeps the start before the end.
    strip.action_frame_start, strip.action_frame_end = frames.start, max(frames[-1], frames[0] + 1)
    if active:
        animation.nla_tracks.active = active


def is_keyed_over(obj: Object) -> bool:
    """Tell whether its active action has the artist's keys and baked ones on one curve."""
    action = obj.flotsam.original.baked_action
    animation = obj.animation_data
    is_active = obj.flotsam.original.rest and action and animation and animation.action == action
    return bool(is_active and not animation.use_tweak_mode and _keyed_over(action))


@contextmanager
def at_rest(bodies: list[Object]) -> Iterator[None]:
    """Put bodies in their rest poses, and take away their baked keys for a while.

    A curve that the artist has keyed keeps its first, so the body starts where they saw it start.
    """
    for obj in bodies:
        rest_poses.take(obj)
    actions = {action for obj in bodies for action in _baked_actions(obj)}
    baked = [c for each in actions for c in curves_of(each) if not baked_keys.is_artists(c)]
    taken = [(c, baked_keys.take_keys(c)) for each in actions for c in _keyed_over(each)]
    for curve, keys in taken:
        if curve.keyframe_points and curve.keyframe_points[0].co.x > keys[0, 0]:
            baked_keys.add_keys(curve, keys[:1])
            curve.update()
    try:
        with temporarily(baked, "mute", True):
            yield
    finally:
        for curve, keys in taken:
            baked_keys.add_keys(curve, keys)
            curve.update()
        for action in actions:
            action.update_tag()


def remove_actions(bodies: list[Object]) -> list[Problem]:
    """Remove the baked actions. One that the artist has keyed stays, less the baked keys."""
    owners: dict[Any, list[Object]] = {}
    for obj in bodies:
        rest_poses.take(obj)
        for action in _baked_actions(obj):
            owners.setdefault(action, []).append(obj)
        obj.flotsam.original.baked_action = None
    of_duplicates = {obj.flotsam.original.baked_action for obj in all_objects()}
    remarks: list[Problem] = []
    for action, users in owners.items():
        remarks += _remove(action, users, action in of_duplicates or not action.is_editable)
    for obj in bodies:
        clear_unused_animation(obj)
    unused = [each for each in bpy.data.actions if not each.users and SUFFIX in each.name]
    of_deleted = [each for each in unused if has_baked_keys(each) and not has_artists_work(each)]
    bpy.data.batch_remove(of_deleted)
    return remarks


def replace_action(obj: Object, action: Any, other: Any) -> None:
    """Replace every use of an action. With no other, remove its strips and any emptied track."""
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


def clear_unused_animation(obj: Object) -> None:
    """Clear animation data that the bake added. In an override it would hide the library's."""
    animation = obj.animation_data
    override = obj.override_library
    if obj.flotsam.original.had_animation or not animation or animation.action:
        return
    if override and (theirs := override.reference.animation_data) and theirs.action:
        animation.action, animation.action_slot = theirs.action, theirs.action_slot
    elif not (animation.drivers or animation.nla_tracks):
        obj.animation_data_clear()


def _used_by(obj: Object) -> list[Any]:
    stored = obj.animation_data and obj.animation_data.action_tweak_storage
    return list(filter(None, [stored, *(each.action for each in action_holders(obj))]))


def _baked_actions(obj: Object) -> set[Any]:
    """Return the action that a body was given, and any copies of it that the body plays."""
    return {obj.flotsam.original.baked_action, *filter(has_baked_keys, _used_by(obj))} - {None}


def _keyed_over(action: Any) -> list[Any]:
    curves = filter(baked_keys.is_artists, curves_of(action))
    return [curve for curve in curves if baked_keys.are_baked(curve).any()]


def _remove(action: Any, owners: list[Object], must_stay: bool) -> Iterator[Problem]:
    first = owners[0]
    is_renamed = SUFFIX not in action.name
    if has_artists_work(action):
        if _keyed_over(action):
            yield warning(first, "was keyed among its baked keys; those keys of yours are kept")
        own = action.copy() if must_stay else action
        own.name = own.name if is_renamed else f"{first.name}Action"
        baked_keys.leave_to_artist(own)
        for obj in owners if must_stay else ():
            replace_action(obj, action, own)
        return
    for obj in owners:
        replace_action(obj, action, None)
    if must_stay:
        return
    if action.users or is_renamed:
        action.use_fake_user = True
        baked_keys.unmark(action)
        yield warning(first, f'has let go of "{action.name}", which stays as you named or used it')
    else:
        bpy.data.actions.remove(action)
