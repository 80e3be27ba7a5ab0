"""What a bake replaces on the artist's objects, kept in the .blend so that Free can put it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy_extras import anim_utils

from .objects import Object, channels_of

KEYED = ("location", "rotation_quaternion")  # What a bake writes curves for.
_OF_A_KEY = (
    *("co", "interpolation", "easing", "type"),
    *("handle_left_type", "handle_right_type", "handle_left", "handle_right"),
)


def replace(obj: Object, bake: str, values: dict[str, Any]) -> None:
    """Set properties by data path, and remember what they were."""
    original = obj.flotsam.original
    earlier = json.loads(original.replaced or "{}")
    original.bake, original.replaced = bake, json.dumps(_exchange(obj, values) | earlier)


def replace_action(obj: Object, bake: str) -> None:
    """Give an object an action of its own to write to, which starts as a copy of the artist's."""
    original = obj.flotsam.original
    original.bake, original.is_keyed = bake, True
    original.had_animation = obj.animation_data is not None
    animation = obj.animation_data_create()
    animation.use_tweak_mode = False
    action: Any = animation.action.copy() if animation.action else bpy.data.actions.new("")
    action.name, action.use_fake_user = f"{obj.name} Flotsam", False
    slot = animation.action_slot or action.slots.new("OBJECT", obj.name)
    original.action, original.slot = action, slot.identifier
    _swap_action(obj)


def restore(obj: Object) -> None:
    original = obj.flotsam.original
    _swap(obj)
    if original.is_keyed:
        baked, original.action = original.action, None
        if baked and (slot := baked.slots.get(original.slot)):
            _keep_new_keys(obj, anim_utils.action_get_channelbag_for_slot(baked, slot))
        if baked and not baked.users:
            bpy.data.actions.remove(baked)
        animation = obj.animation_data
        is_used = animation.action or animation.drivers or animation.nla_tracks
        if not (original.had_animation or is_used):
            obj.animation_data_clear()
    obj.flotsam.property_unset("original")


def changed_by(bake: str) -> list[Object]:
    objects: list[Object] = list(bpy.data.objects)
    return [obj for obj in objects if bake and obj.flotsam.original.bake == bake]


@contextmanager
def unbaked(objects: list[Object]) -> Iterator[None]:
    """The objects as the artist left them, for a while: a bake never starts from baked keys."""
    changed = [obj for obj in objects if obj.flotsam.original.bake]
    for obj in changed:
        _swap(obj)
    try:
        yield
    finally:
        for obj in changed:
            _swap(obj)


def _keep_new_keys(obj: Object, baked: Any) -> None:
    """What the artist has keyed since the bake went into its action, and must outlive it."""
    for curve in baked.fcurves if baked else ():
        path, index, animation = curve.data_path, curve.array_index, obj.animation_data
        channels = channels_of(animation)
        own = channels and channels.fcurves.find(path, index=index)
        if path in KEYED or (own and _keys_of(own) == _keys_of(curve)):
            continue
        animation.action = animation.action or bpy.data.actions.new(f"{obj.name}Action")
        own = animation.action.fcurve_ensure_for_datablock(obj, path, index=index)
        own.keyframe_points.clear()
        own.keyframe_points.add(len(curve.keyframe_points))
        for point, values in zip(own.keyframe_points, _keys_of(curve), strict=True):
            for name, value in zip(_OF_A_KEY, values, strict=True):
                setattr(point, name, value)


def _keys_of(curve: Any) -> list[list[Any]]:
    return [[getattr(point, name) for name in _OF_A_KEY] for point in curve.keyframe_points]


def _swap(obj: Object) -> None:
    """Trade what the object has for what is remembered. Twice changes nothing."""
    original = obj.flotsam.original
    if original.is_keyed:
        _swap_action(obj)
    original.replaced = json.dumps(_exchange(obj, json.loads(original.replaced or "{}")))


def _swap_action(obj: Object) -> None:
    original, animation = obj.flotsam.original, obj.animation_data_create()
    animation.use_tweak_mode = False
    action, slot = original.action, original.slot
    original.action = animation.action
    original.slot = animation.action_slot.identifier if animation.action_slot else ""
    animation.action = action
    if action:
        animation.action_slot = action.slots.get(slot)


def _exchange(obj: Object, values: dict[str, Any]) -> dict[str, Any]:
    """Set values in order, and return the earlier ones. A path that has since gone is skipped."""
    places, earlier = {}, {}
    for path in values:
        owner_path, _, name = path.rpartition(".")
        try:
            owner = obj.path_resolve(owner_path) if owner_path else obj
            value = getattr(owner, name)
        except (ValueError, AttributeError):
            continue
        places[path] = owner, name
        earlier[path] = value if isinstance(value, str | int | float) else list(value)
    for path, (owner, name) in places.items():
        setattr(owner, name, values[path])
    return earlier
