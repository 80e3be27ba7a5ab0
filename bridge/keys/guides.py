"""Holding a body to its bake, without touching anything else that moves it.

A guide is an empty in no scene, keyed in world space. Three constraints at the end of the body's
stack discard the location and the rotation that it would have, and apply the guide's transform to
the scale that is left. Copy Rotation would go through Euler angles, and shake near gimbal lock.
"""

from typing import Any

import bpy

from ...solver.errors import Problem
from ..data.objects import Object, warning
from .baked_keys import new_action

_IS_GUIDE = "flotsam_guide"
_CONSTRAINTS: dict[str, tuple[str, dict[str, str]]] = {
    "Flotsam Clear Location": ("TRANSFORM", {"map_to": "LOCATION", "mix_mode": "REPLACE"}),
    "Flotsam Clear Rotation": ("TRANSFORM", {"map_to": "ROTATION", "mix_mode_rot": "REPLACE"}),
    "Flotsam Bake": ("COPY_TRANSFORMS", {"mix_mode": "BEFORE_FULL"}),
}


def add_guide(obj: Object, paths: list[str]) -> None:
    guide: Object = bpy.data.objects.new(f"{obj.name} Flotsam Guide", None)
    guide[_IS_GUIDE], guide.rotation_mode, obj.flotsam.original.guide = True, "QUATERNION", guide
    action, animation = new_action(guide.name, guide, paths), guide.animation_data_create()
    animation.action, animation.action_slot = action, action.slots[0]
    active = obj.constraints.active
    for name, (kind, options) in _CONSTRAINTS.items():
        constraint = obj.constraints.new(kind)
        common = {"name": name, "target": guide, "show_expanded": False}
        for option, value in (options | common).items():
            setattr(constraint, option, value)
    if active:
        obj.constraints.active = active


def guiding(obj: Object) -> list[Any]:
    """Flotsam's constraints on an object. Only if the guide was deleted do their names count."""
    original = obj.flotsam.original
    return [
        each
        for each in (obj.constraints if original.rest else ())
        if _is_as_made(each)
        and each.target == original.guide
        and (original.guide or each.name in _CONSTRAINTS)
    ]


def remove_guides(objects: list[Object]) -> list[Problem]:
    """Also those of deleted bodies. One that anything else refers to stays."""
    others: list[Object] = list(bpy.data.objects)
    guides = {obj.flotsam.original.guide for obj in objects} - {None}
    guides |= {obj for obj in others if _IS_GUIDE in obj and not obj.users}
    for obj in objects:
        for constraint in guiding(obj):
            obj.constraints.remove(constraint)
        obj.flotsam.original.guide = None
    guides -= {obj.flotsam.original.guide for obj in others}  # Those of duplicates.
    guides = {each for each in guides if each.is_editable}
    users: Any = bpy.data.user_map(subset=list(guides)) if guides else {}
    places = bpy.types.Collection | bpy.types.Scene
    used = {each for each in guides if not all(isinstance(user, places) for user in users[each])}
    for each in used:
        each.use_fake_user = True
    actions = {each.animation_data.action for each in guides if each.animation_data} - {None}
    bpy.data.batch_remove(guides - used)
    bpy.data.batch_remove([action for action in actions if not action.users])
    return [warning(each, "stays, because something of yours follows it") for each in used]


def _is_as_made(constraint: Any) -> bool:
    return any(
        constraint.type == kind and all(getattr(constraint, k) == v for k, v in options.items())
        for kind, options in _CONSTRAINTS.values()
    )
