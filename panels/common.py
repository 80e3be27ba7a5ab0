"""What the panels share."""

import textwrap
from typing import Any

import bpy

from ..bridge.objects import Context

_CHARACTER_PIXELS = 6.5


class PhysicsPanel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"

    def split_layout(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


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
