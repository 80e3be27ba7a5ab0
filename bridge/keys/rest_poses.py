"""A body's location and rotation without its baked keys, which overwrite those properties."""

import json
from typing import Any

import bpy
import numpy as np

from ..data.objects import Object
from .baked_keys import baked_values, first_slots_curves


def remember(obj: Object, paths: list[str]) -> None:
    """Store a rest pose. A value that an override takes from its library is stored as null."""
    linked = obj.override_library and obj.override_library.reference
    values = {
        path: [
            None if linked and value == getattr(linked, path)[index] else value
            for index, value in enumerate(getattr(obj, path))
        ]
        for path in paths
    }
    obj.flotsam.original.rest = json.dumps({"rotation_mode": obj.rotation_mode} | values)


def rest_pose(obj: Object) -> dict[str, Any]:
    """Return the values by property, with the rotation mode first. Only a baked body has any."""
    rest = _with_edits(obj)
    linked = obj.override_library and obj.override_library.reference
    for path in rest.keys() - {"rotation_mode"}:
        # An override that was made local has only its first keys to go by.
        theirs = getattr(linked, path) if linked else _first_keys(obj, path)
        rest[path] = [b if a is None else a for a, b in zip(rest[path], theirs, strict=True)]
    return rest


def keep_edits(obj: Object) -> None:
    """Record what the artist has set, before playing the keys again overwrites it."""
    if obj.flotsam.original.rest:
        obj.flotsam.original.rest = json.dumps(_with_edits(obj))


def take(obj: Object) -> None:
    """Put a body in its rest pose. Blender converts it if the rotation mode has been changed."""
    keep_edits(obj)
    for name, value in [*rest_pose(obj).items(), ("rotation_mode", obj.rotation_mode)]:
        if getattr(obj, name) != value:
            setattr(obj, name, value)


def _with_edits(obj: Object) -> dict[str, Any]:
    """Return the stored pose, with each present value that the baked keys cannot have given."""
    original = obj.flotsam.original
    scene = bpy.context.scene
    rest: dict[str, Any] = json.loads(original.rest or "{}")
    for curve in () if _is_blended(obj) else first_slots_curves(original.baked_action):
        if curve.data_path in rest and not curve.mute and len(values := baked_values(curve)):
            value = getattr(obj, curve.data_path)[curve.array_index]
            played = np.append(values, curve.evaluate(scene.frame_current_final if scene else 0))
            # The NLA resets the channels of an action that it does not play, as under a solo.
            if obj.animation_data and obj.animation_data.nla_tracks:
                default = obj.bl_rna.properties[curve.data_path].default_array[curve.array_index]
                played = np.append(played, default)
            if not np.isclose(played, value, rtol=1e-6, atol=1e-6).any():
                rest[curve.data_path][curve.array_index] = value
    return rest


def _first_keys(obj: Object, path: str) -> list[float]:
    values = list(getattr(obj, path))
    for curve in first_slots_curves(obj.flotsam.original.baked_action):
        if curve.data_path == path and curve.keyframe_points:
            values[curve.array_index] = curve.keyframe_points[0].co.y
    return values


def _is_blended(obj: Object) -> bool:
    """Tell whether the NLA may have mixed or retimed the keys, which can give any value."""
    if not (animation := obj.animation_data):
        return False
    action = obj.flotsam.original.baked_action
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    if strips and (animation.action_blend_type, animation.action_influence) != ("REPLACE", 1):
        return True
    return any(
        (each.frame_start, each.scale, each.influence) != (each.action_frame_start, 1, 1)
        for each in strips
        if each.action == action
    )
