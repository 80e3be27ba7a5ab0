"""Bodies that were baked in format 1, which left no marks.

Such a body plays a copy of the artist's action with baked curves in it, and points to the real one.
Its constraints and drivers are off, and remembered by name and by index.
"""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import Any

import bpy
import numpy as np

from ...solver.errors import Problem
from ..data.objects import Object, channels_of, owner_of, temporarily, warning
from ..data.structs import column
from . import baked_keys
from .animation import action_holders
from .baked_keys import channelbags, curves_of
from .body_actions import SUFFIX, clear_unused_animation, replace_action

_KEYED = {"location": 3, "rotation_quaternion": 4}
_PLACING = re.compile(r"(delta_)?(location|rotation_\w+|scale)")
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_OF_A_KEY = (
    *("co", "interpolation", "easing", "type", "amplitude", "back", "period"),
    *("handle_left_type", "handle_right_type", "handle_left", "handle_right"),
)


def is_its_body(obj: Object) -> bool:
    return bool(obj.flotsam.original.is_keyed and not obj.flotsam.original.rest)


def mark(obj: Object) -> None:
    """Find the copy and mark its baked keys, as soon as may be, so that later edits show."""
    original = obj.flotsam.original
    for holder in action_holders(obj) if is_its_body(obj) and not original.baked_action else ():
        channels = channels_of(holder) if holder.action != original.action else None
        curves = [e for e in channels.fcurves if e.data_path in _KEYED] if channels else []
        if len(curves) > _KEYED["rotation_quaternion"]:
            frames = [column(each.keyframe_points, "co", 2)[:, 0] for each in curves]
            common = reduce(np.intersect1d, frames)
            # Baked curves have a key on each frame.
            run = common[np.isin(common + 1, common) | np.isin(common - 1, common)]
            if len(run) or SUFFIX in holder.action.name:
                original.baked_action = holder.action
                for curve, own in zip(curves, frames, strict=True):
                    baked_keys.mark(curve, np.isin(own, run if len(run) else common[:1]))
                return


def restore(obj: Object) -> list[Problem]:
    mark(obj)
    original = obj.flotsam.original
    animation = obj.animation_data_create()
    animation.use_tweak_mode = False
    values, remarks = _remembered(obj)
    _exchange(obj, values)
    own, copy = original.action, original.baked_action
    original.baked_action = None
    playing = next((channels_of(each) for each in action_holders(obj) if each.action == copy), None)
    if copy:
        replace_action(obj, copy, None)
    if not animation.action:
        _assign(animation, own, original.slot)
    elif own and own != animation.action:
        own.use_fake_user = True
        active = animation.action.name
        remarks.append(warning(obj, f'keeps "{active}"; it had "{own.name}" before the bake'))
    # Under another name, it may be the artist's own, with a key on each frame.
    if copy and (_carry_over(obj, playing or channelbags(copy)[0]) or SUFFIX not in copy.name):
        copy.use_fake_user = True
        baked_keys.unmark(copy)
        remarks.append(warning(obj, f'has its own action back; "{copy.name}" has your edits'))
    elif copy and not copy.users:
        bpy.data.actions.remove(copy)
    clear_unused_animation(obj)
    return remarks


@contextmanager
def unbaked(bodies: list[Object]) -> Iterator[None]:
    with ExitStack() as undo:
        for obj in bodies:
            mark(obj)
            original = obj.flotsam.original
            animation = obj.animation_data_create()
            slot = animation.action_slot
            animation.use_tweak_mode = False
            strips = [s for s in action_holders(obj)[1:] if s.action == original.baked_action]
            undo.enter_context(temporarily(strips, "mute", True))
            undo.callback(_exchange, obj, _exchange(obj, _remembered(obj)[0]))
            if animation.action in (None, original.baked_action):
                undo.callback(_assign, animation, animation.action, slot.identifier if slot else "")
                _assign(animation, original.action, original.slot)
        yield


def _remembered(obj: Object) -> tuple[dict[str, Any], list[Problem]]:
    """Return the values to put back, under the paths that they have now."""
    stored: dict[str, Any] = json.loads(obj.flotsam.original.replaced or "{}")
    for name in _DELTAS:  # The bake cleared these, so any other value is the artist's and stays.
        if getattr(obj, name)[:] != obj.bl_rna.properties[name].default_array[:]:
            stored.pop(name, None)
    constraints = {f"{each.path_from_id()}.enabled": each for each in obj.constraints}
    drivers = enumerate(obj.animation_data.drivers)
    muted = (k for k, each in drivers if each.mute and _PLACING.fullmatch(each.data_path))
    # What has been renamed or has moved up a list is still off, and in the same order.
    moved = {
        "constraint": (
            [path for path in stored if path.startswith("constraints") and path not in constraints],
            [path for path, each in constraints.items() if not each.enabled and path not in stored],
        ),
        "driver": (
            [path for path in stored if path.startswith("animation_data.drivers")],
            [f"animation_data.drivers[{index}].mute" for index in muted],
        ),
    }
    remarks = []
    for kind, (old, new) in moved.items():
        values = [stored.pop(path) for path in old]
        if len(old) == len(new) or (len(old) > len(new) and len(set(values)) == 1):
            stored |= zip(new, values, strict=False)
        elif old and new:
            reason = f"has a {kind} that the bake may have turned off; check it"
            remarks.append(warning(obj, reason))
    return stored, remarks


def _carry_over(obj: Object, baked: Any) -> bool:
    """Give the artist's action the curves that it lacks, and tell if the copy has other work."""
    keyed = [curve for curve in baked.fcurves if curve.data_path in _KEYED]
    animation = obj.animation_data
    is_edited = any(map(baked_keys.is_artists, keyed))
    for curve in [each for each in baked.fcurves if each not in keyed]:
        path, index = curve.data_path, curve.array_index
        channels = channels_of(animation)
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
        own.extrapolation = curve.extrapolation
        is_edited |= bool(curve.modifiers)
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
