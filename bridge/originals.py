"""What a bake replaces on the artist's objects, kept in the .blend so that Free can put it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .objects import Object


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
        if baked and not baked.users:
            bpy.data.actions.remove(baked)
        animation = obj.animation_data
        if not (original.had_animation or animation.drivers or animation.nla_tracks):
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
