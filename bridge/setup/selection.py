"""Giving many objects a role or settings at once."""

from ...solver.errors import FlotsamError
from ..data.meshes import GEOMETRY_TYPES
from ..data.objects import Context, Object
from ..settings.properties import SETTINGS


def can_take_role(obj: Object) -> bool:
    return bool(obj.type in GEOMETRY_TYPES or obj.is_instancer)


def set_role(context: Context, role: str) -> None:
    for obj in _selected(context):
        obj.flotsam.role = role


def copy_settings(context: Context) -> None:
    """The active object's role and its settings, to the others that are selected."""
    source, role = context.object, context.object.flotsam.role
    for obj in _selected(context):
        obj.flotsam.role = role
        names = [*SETTINGS[role].declarations()] if role in SETTINGS else []
        for name in names + ["look"] * (role in ("LIQUID", "INFLOW")):
            value = getattr(getattr(source.flotsam, role.lower()), name)
            setattr(getattr(obj.flotsam, role.lower()), name, value)


def _selected(context: Context) -> list[Object]:
    if not (
        chosen := [
            obj for obj in context.selected_objects if can_take_role(obj) and obj.is_editable
        ]
    ):
        raise FlotsamError("Nothing selected can take a role; select some meshes, texts or curves")
    return chosen
