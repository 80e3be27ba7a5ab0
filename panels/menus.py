"""Entries in Blender's own menus and status bar."""

from typing import Any

import bpy

from ..bridge import baking
from ..bridge.objects import Context
from .progress import draw_progress


class VIEW3D_MT_flotsam_add(bpy.types.Menu):
    bl_label = "Flotsam"

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.operator_enum("flotsam.add_example", "name")


def _draw_examples(menu: Any, _context: Context) -> None:
    menu.layout.menu("VIEW3D_MT_flotsam_add", icon="MOD_FLUIDSIM")


def _draw_quick_liquid(menu: Any, _context: Context) -> None:
    menu.layout.operator("flotsam.quick_liquid")


def _draw_bakes(header: Any, _context: Context) -> None:
    for bake in baking.running.values():
        row = header.layout.row()
        row.ui_units_x = 12
        draw_progress(row, bake.run)


ENTRIES = {
    "VIEW3D_MT_add": _draw_examples,
    "VIEW3D_MT_object_quick_effects": _draw_quick_liquid,
    "STATUSBAR_HT_header": _draw_bakes,
}
