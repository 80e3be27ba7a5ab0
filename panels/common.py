"""What the panels share."""

import textwrap
from typing import Any

import bpy

from ..bridge.data.objects import Context
from ..bridge.session import baking

_CHARACTER_PIXELS = 6.5


class PhysicsPanel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"
    layout: Any

    def split_layout(self) -> Any:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


class RolePanel(PhysicsPanel):
    """A sub-panel that only objects with one of the `roles` have."""

    bl_parent_id = "PHYSICS_PT_flotsam"
    roles: tuple[str, ...] = ()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.flotsam.role in cls.roles)


class DomainPanel(RolePanel):
    roles = ("DOMAIN",)

    def settings_column(self, context: Context) -> tuple[Any, Any]:
        """Return a column that is locked during a bake, and the domain's settings."""
        column = self.split_layout().column()
        column.enabled = context.object.session_uid not in baking.running
        return column, context.object.flotsam.domain


def draw_properties(layout: Any, owner: Any, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


def active_if(layout: Any, is_active: Any) -> Any:
    """Return a new column, which is dimmed while its settings have no effect."""
    column = layout.column()
    column.active = bool(is_active)
    return column


def draw_keyable(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    column.use_property_decorate = True
    draw_properties(column, owner, *names)


def draw_fact(layout: Any, label: str, value: str) -> None:
    """Draw a read-only row that lines up with the properties."""
    row = layout.split(factor=0.4)
    left = row.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    row.label(text=value, translate=False)


def draw_sentence(layout: Any, context: Context, text: str, icon: str) -> None:
    pixels = context.region.width / context.preferences.system.ui_scale if context.region else 400
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(int((pixels - 50) / _CHARACTER_PIXELS), 20)):
        column.label(text=line, icon=icon, translate=False)
        icon = "BLANK1"
