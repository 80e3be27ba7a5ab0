"""Keyframes that can be told from the artist's, even on the same curve.

A baked key has the type Generated, and repeats its frame and value in two properties that only
Back and Elastic easing use. Blender keeps a key's type when it is keyed over, so the type alone
would not do: a key whose frame or value has changed is the artist's.
"""

from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Flags, Floats
from ..data.structs import column

_GENERATED = "GENERATED"
_FRAME, _VALUE = "period", "back"  # A baked key repeats its frame and value in these properties.
_GROUP = "Object Transforms"
_EASING_DEFAULTS: dict[str, Any] = {_FRAME: 4.1, _VALUE: 1.70158, "amplitude": 0.8}


def new_action(name: str, owner: Any, paths: list[str]) -> Any:
    action: Any = bpy.data.actions.new(name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    add_curves(strip.channelbag(action.slots.new("OBJECT", owner.name), ensure=True), owner, paths)
    return action


def add_curves(channels: Any, owner: Any, paths: list[str]) -> None:
    """Add an empty curve for each channel of an object's properties that has none."""
    group = channels.groups.get(_GROUP) or channels.groups.new(_GROUP)
    for path in paths:
        for index in range(len(getattr(owner, path))):
            if not channels.fcurves.find(path, index=index):
                channels.fcurves.new(path, index=index).group = group


def channelbags(action: Any) -> list[Any]:
    layers = action.layers if action else ()
    return [bag for layer in layers for strip in layer.strips for bag in strip.channelbags]


def curves_of(action: Any) -> list[Any]:
    return [curve for bag in channelbags(action) for curve in bag.fcurves]


def first_slots_curves(action: Any) -> list[Any]:
    """Return the first slot's curves. Other objects may have added slots since the bake."""
    return [curve for bag in channelbags(action)[:1] for curve in bag.fcurves]


def are_baked(curve: Any) -> Flags:
    points = curve.keyframe_points
    marks = np.hstack([column(points, _FRAME), column(points, _VALUE)])
    return _are_generated(curve) & (column(points, "co", 2) == marks).all(axis=1)


def is_artists(curve: Any) -> bool:
    """Tell whether any key or modifier of a curve is the artist's."""
    return bool(curve.modifiers or curve.sampled_points or not are_baked(curve).all())


def has_artists_work(action: Any) -> bool:
    return bool(action.pose_markers or any(map(is_artists, curves_of(action))))


def has_baked_keys(action: Any) -> bool:
    return any(are_baked(curve).any() for curve in curves_of(action))


def baked_values(curve: Any) -> Floats:
    return column(curve.keyframe_points, "co", 2)[are_baked(curve), 1]


def just_off(values: Floats) -> Floats:
    """Move values by one bit, so that a key still changes if the artist keys what they typed."""
    values = values.astype(np.float32)
    return values + np.maximum(np.abs(np.spacing(values)), np.float32(1e-12))


def add_keys(curve: Any, keys: Floats, interpolation: str = "BEZIER") -> None:
    """Add (n, 2) frames and values, but not where there is a key. The handles wait for `update`.

    The cost does not grow with the keys that are there.
    """
    points = curve.keyframe_points
    keys = keys.astype(np.float32)
    if not points:
        points.add(len(keys))
        points.foreach_set("co", keys.flatten())
        points.foreach_set("interpolation", [_number("interpolation", interpolation)] * len(keys))
        mark(curve, np.ones(len(keys), np.bool_))
        curve.update()
        return
    if len(keys) and points[-1].co.x > keys[0, 0] - 0.5:
        keys = keys[~np.isin(keys[:, 0], column(points, "co", 2)[:, 0].round(1))]
    for frame, value in keys.tolist():
        point = points.insert(frame, value, options={"FAST"}, keyframe_type=_GENERATED)
        point.interpolation = interpolation
        setattr(point, _FRAME, frame)
        setattr(point, _VALUE, value)


def mark(curve: Any, which: Flags) -> None:
    frames, values = column(curve.keyframe_points, "co", 2).T
    _set(curve, which, {"type": _number("type", _GENERATED), _FRAME: frames, _VALUE: values})


def unmark(action: Any) -> None:
    """Make an action's baked keys the artist's."""
    for curve in curves_of(action) if action.is_editable else ():
        _unmark(curve, are_baked(curve))


def take_keys(curve: Any) -> Floats:
    """Remove the baked keys, and return them (n, 2)."""
    points = curve.keyframe_points
    baked = are_baked(curve)
    keys = column(points, "co", 2)[baked]
    if baked.all():
        points.clear()
    elif baked.any():
        for index in reversed(np.flatnonzero(baked).tolist()):
            points.remove(points[index], fast=True)
        curve.update()
    return keys


def leave_to_artist(action: Any) -> None:
    """Take all that was baked out of an action."""
    for bag in channelbags(action):
        for curve in list(bag.fcurves):
            if not is_artists(curve):
                bag.fcurves.remove(curve)
            else:
                take_keys(curve)
                _unmark(curve, _are_generated(curve))


def _are_generated(curve: Any) -> Flags:
    return column(curve.keyframe_points, "type", kind=np.int32)[:, 0] == _number("type", _GENERATED)


def _unmark(curve: Any, which: Flags) -> None:
    _set(curve, which, {"type": _number("type", "KEYFRAME")} | _EASING_DEFAULTS)


def _set(curve: Any, which: Flags, values: dict[str, Any]) -> None:
    for name, value in values.items() if which.any() else ():
        old = column(curve.keyframe_points, name, kind=np.int32 if name == "type" else np.float32)
        curve.keyframe_points.foreach_set(name, np.where(which, value, old[:, 0]).astype(old.dtype))


def _number(name: str, item: str) -> int:
    """Return the number of an enum's item, which is what `foreach_set` takes."""
    keyframe: Any = bpy.types.Keyframe
    return int(keyframe.bl_rna.properties[name].enum_items[item].value)
