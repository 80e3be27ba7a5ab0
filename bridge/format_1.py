"""Bodies that were baked in format 1, which left no marks.

Such a body plays a copy of the artist's action with baked curves in it, and points to the real one.
Its constraints and drivers are off, and remembered by name and by index.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..solver.errors import Problem
from .baked_keys import channelbags, column, curves_of
from .body_actions import clear_unused_animation
from .objects import Object, channels_of, owner_of, warning

_KEYED = {"location": 3, "rotation_quaternion": 4}
_PLACING = re.compile(r"(delta_)?(location|rotation_\w+|scale)")
_LINEAR = 1
_OF_A_KEY = (
    *("co", "interpolation", "easing", "type", "amplitude", "back", "period"),
    *("handle_left_type", "handle_right_type", "handle_left", "handle_right"),
)


def restore(obj: Object) -> list[Problem]:
    original, animation = obj.flotsam.original, obj.animation_data_create()
    animation.use_tweak_mode = False
    values, remarks = _remembered(obj)
    _exchange(obj, values)
    own, active, channels = original.action, animation.action, channels_of(animation)
    if _is_baked(channels):
        _assign(animation, own, original.slot)
        is_edited = _carry_over(obj, channels)
        if is_edited:
            active.use_fake_user = True
            remarks.append(warning(obj, f'has its own action back; "{active.name}" has your edits'))
        elif not active.users:
            bpy.data.actions.remove(active)
    elif not active:
        _assign(animation, own, original.slot)
    elif own and own != active:
        own.use_fake_user = True
        remarks.append(warning(obj, f'keeps "{active.name}"; it had "{own.name}" before the bake'))
    clear_unused_animation(obj)
    return remarks


@contextmanager
def unbaked(bodies: list[Object]) -> Iterator[None]:
    baked = []
    for obj in bodies:
        original, animation = obj.flotsam.original, obj.animation_data_create()
        animation.use_tweak_mode, slot = False, animation.action_slot
        action = animation.action, slot.identifier if slot else ""
        if not animation.action or _is_baked(channels_of(animation)):
            _assign(animation, original.action, original.slot)
        baked.append((obj, action, _exchange(obj, _remembered(obj)[0])))
    try:
        yield
    finally:
        for obj, action, values in baked:
            _assign(obj.animation_data, *action)
            _exchange(obj, values)


def _remembered(obj: Object) -> tuple[dict[str, Any], list[Problem]]:
    """The values to put back, under the paths that they have now."""
    stored: dict[str, Any] = json.loads(obj.flotsam.original.replaced or "{}")
    constraints = {f"{each.path_from_id()}.enabled": each for each in obj.constraints}
    drivers = enumerate(obj.animation_data.drivers)
    # What has been renamed or has moved up a list is still off, and in the same order.
    moved = {
        "constraint": (
            [path for path in stored if path.startswith("constraints") and path not in constraints],
            [path for path, each in constraints.items() if not each.enabled and path not in stored],
        ),
        "driver": (
            [path for path in stored if path.startswith("animation_data.drivers")],
            [
                f"animation_data.drivers[{index}].mute"
                for index, each in drivers
                if each.mute and _PLACING.fullmatch(each.data_path)
            ],
        ),
    }
    remarks = []
    for kind, (old, new) in moved.items():
        values = [stored.pop(path) for path in old]
        if len(old) == len(new) or (len(old) > len(new) and len(set(values)) == 1):
            stored |= zip(new, values, strict=False)
        elif old and new:
            remarks.append(
                warning(obj, f"has a {kind} that the bake may have turned off; check it")
            )
    return stored, remarks


def _is_baked(channels: Any) -> bool:
    """Whether all seven curves are there, and start with a run of linear keys, one a frame."""
    curves = [each for each in (channels.fcurves if channels else ()) if each.data_path in _KEYED]
    return len(curves) == sum(_KEYED.values()) and all(
        len(each.keyframe_points) > 1
        and each.keyframe_points[0].interpolation == "LINEAR"
        and np.median(np.diff(column(each.keyframe_points, "co", 2)[:, 0])) == 1
        for each in curves
    )


def _carry_over(obj: Object, baked: Any) -> bool:
    """Give the artist's action the curves that it lacks. Says if the copy holds other work."""
    animation, is_edited = obj.animation_data, False
    keyed = [curve for curve in baked.fcurves if curve.data_path in _KEYED]
    for curve in keyed:
        frames = column(curve.keyframe_points, "co", 2)[:, 0]
        is_linear = column(curve.keyframe_points, "interpolation", kind=np.int32) == _LINEAR
        is_edited |= bool(curve.modifiers) or (np.diff(frames) != 1).any() or not is_linear.all()
        is_edited |= len(frames) != len(keyed[0].keyframe_points)
    for curve in [each for each in baked.fcurves if each not in keyed]:
        path, index, channels = curve.data_path, curve.array_index, channels_of(animation)
        if own := channels and channels.fcurves.find(path, index=index):
            is_edited |= (_keys(own), len(own.modifiers)) != (_keys(curve), len(curve.modifiers))
            continue
        # Curves that placed the body were left out of the copy, so this one is new.
        animation.action = animation.action or bpy.data.actions.new(f"{obj.name}Action")
        own = animation.action.fcurve_ensure_for_datablock(obj, path, index=index)
        own.keyframe_points.add(len(curve.keyframe_points))
        for point, values in zip(own.keyframe_points, _keys(curve), strict=True):
            for name, value in zip(_OF_A_KEY, values, strict=True):
                setattr(point, name, value)
        own.extrapolation, is_edited = curve.extrapolation, is_edited or bool(curve.modifiers)
    others = [bag for bag in channelbags(baked.id_data) if bag != baked]
    known = [_keys(curve) for curve in curves_of(animation.action)]
    return is_edited or any(_keys(curve) not in known for bag in others for curve in bag.fcurves)


def _keys(curve: Any) -> list[list[Any]]:
    return [[getattr(point, name) for name in _OF_A_KEY] for point in curve.keyframe_points]


def _assign(animation: Any, action: Any, slot: str) -> None:
    animation.action = action
    if action and slot in action.slots:
        animation.action_slot = action.slots[slot]


def _exchange(obj: Object, values: dict[str, Any]) -> dict[str, Any]:
    """Set values in order, and return the earlier ones. A path that has since gone is skipped."""
    places = {path: place for path in values if (place := owner_of(obj, path))[0]}
    earlier = {path: getattr(*place) for path, place in places.items()}
    earlier = {k: v if isinstance(v, str | int | float) else list(v) for k, v in earlier.items()}
    for path, (owner, name) in places.items():
        setattr(owner, name, values[path])
    return earlier
