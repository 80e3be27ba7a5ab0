"""Holding a body to its bake, without touching anything else that moves it.

Keys alone can lose to a driver, a delta or a parent. So each body also gets a target, which is an
empty in no scene, keyed in world space. Three constraints at the end of the body's stack discard
the location and the rotation that it would have, and apply the target's transform to the scale
that is left. Copy Rotation would go through Euler angles, and shake near gimbal lock.
Files store a target under the name `guide`.
"""

from typing import Any

import bpy

from ...solver.errors import Problem
from ..data.objects import Object, all_objects, warning
from .baked_keys import new_action

_IS_TARGET = "flotsam_guide"
_CONSTRAINTS: dict[str, tuple[str, dict[str, str]]] = {
    "Flotsam Clear Location": ("TRANSFORM", {"map_to": "LOCATION", "mix_mode": "REPLACE"}),
    "Flotsam Clear Rotation": ("TRANSFORM", {"map_to": "ROTATION", "mix_mode_rot": "REPLACE"}),
    "Flotsam Bake": ("COPY_TRANSFORMS", {"mix_mode": "BEFORE_FULL"}),
}


def add_target(obj: Object, paths: list[str]) -> None:
    target: Object = bpy.data.objects.new(f"{obj.name} Flotsam Guide", None)
    target[_IS_TARGET] = True
    target.rotation_mode = "QUATERNION"
    obj.flotsam.original.guide = target
    action = new_action(target.name, target, paths)
    animation = target.animation_data_create()
    animation.action, animation.action_slot = action, action.slots[0]
    active = obj.constraints.active
    for name, (kind, options) in _CONSTRAINTS.items():
        constraint = obj.constraints.new(kind)
        common = {"name": name, "target": target, "show_expanded": False}
        for option, value in (options | common).items():
            setattr(constraint, option, value)
    if active:
        obj.constraints.active = active


def baked_constraints(obj: Object) -> list[Any]:
    """Find Flotsam's constraints by their target, or by their names if that was deleted."""
    original = obj.flotsam.original
    return [
        each
        for each in (obj.constraints if original.rest else ())
        if _is_as_made(each)
        and each.target == original.guide
        and (original.guide or each.name in _CONSTRAINTS)
    ]


def remove_targets(objects: list[Object]) -> list[Problem]:
    """Remove their targets and those of deleted bodies. One that anything else refers to stays."""
    others = all_objects()
    targets = {obj.flotsam.original.guide for obj in objects} - {None}
    targets |= {obj for obj in others if _IS_TARGET in obj and not obj.users}
    for obj in objects:
        for constraint in baked_constraints(obj):
            obj.constraints.remove(constraint)
        obj.flotsam.original.guide = None
    targets -= {obj.flotsam.original.guide for obj in others}  # A duplicate still needs its own.
    targets = {each for each in targets if each.is_editable}
    users: Any = bpy.data.user_map(subset=list(targets)) if targets else {}
    homes = bpy.types.Collection | bpy.types.Scene
    used = {each for each in targets if not all(isinstance(user, homes) for user in users[each])}
    for each in used:
        each.use_fake_user = True
    actions = {each.animation_data.action for each in targets if each.animation_data} - {None}
    bpy.data.batch_remove(targets - used)
    bpy.data.batch_remove([action for action in actions if not action.users])
    return [warning(each, "stays, because something of yours follows it") for each in used]


def _is_as_made(constraint: Any) -> bool:
    return any(
        constraint.type == kind and all(getattr(constraint, k) == v for k, v in options.items())
        for kind, options in _CONSTRAINTS.values()
    )
