"""Giving many objects a role or settings at once."""

from ...solver.errors import FlotsamError
from ..data.meshes import GEOMETRY_TYPES
from ..data.objects import Context, Object, role_settings
from ..settings.properties import SETTINGS


def can_take_role(obj: Object) -> bool:
    return bool(obj.type in GEOMETRY_TYPES or obj.is_instancer)


def set_role(context: Context, role: str) -> None:
    for obj in _selected(context):
        obj.flotsam.role = role


def copy_settings(context: Context) -> None:
    """Copy the active object's role and its settings to the others that are selected."""
    role = context.object.flotsam.role
    for obj in _selected(context):
        obj.flotsam.role = role
        names = [*SETTINGS[role].declarations()] if role in SETTINGS else []
        for name in names + ["look"] * (role in ("LIQUID", "INFLOW")):
            setattr(role_settings(obj), name, getattr(role_settings(context.object), name))


def _selected(context: Context) -> list[Object]:
    chosen = [obj for obj in context.selected_objects if can_take_role(obj) and obj.is_editable]
    if not chosen:
        raise FlotsamError("Nothing selected can take a role; select some meshes, texts or curves")
    return chosen
