"""What the panels share."""

import textwrap
from typing import Any

import bpy

from ..bridge.data.objects import Context
from ..bridge.session import baking
from ..solver.errors import Problem

_CHARACTER_PIXELS = 6.5


class PhysicsPanel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"

    def split_layout(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


class DomainPanel(PhysicsPanel):
    bl_parent_id = "PHYSICS_PT_flotsam"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.flotsam.role == "DOMAIN")

    def settings_column(self, context: Context) -> tuple[Any, Any]:
        """A column that is locked during a bake, and the settings."""
        column = self.split_layout().column()
        column.enabled = context.object.session_uid not in baking.running
        return column, context.object.flotsam.domain


def draw_properties(layout: Any, owner: Any, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


def draw_keyable(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    column.use_property_decorate = True
    draw_properties(column, owner, *names)


def draw_problem(layout: Any, context: Context, problem: Problem) -> None:
    if problem.subject:
        button = layout.operator(
            "flotsam.select", text=problem.subject, icon="RESTRICT_SELECT_OFF", translate=False
        )
        button.subject = problem.subject
    draw_sentence(layout, context, problem.message, "CANCEL" if problem.is_fatal else "ERROR")


def draw_fact(layout: Any, label: str, value: str) -> None:
    """A read-only row that lines up with the properties."""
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
