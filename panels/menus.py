"""Entries in Blender's own menus and status bar."""

from typing import Any

import bpy

from ..bridge.data.objects import Context, with_role
from ..bridge.session import baking, checking
from .baking import draw_progress


class VIEW3D_MT_flotsam_add(bpy.types.Menu):
    bl_label = "Flotsam"

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.operator_enum("flotsam.add_example", "name")


class VIEW3D_MT_flotsam_object(bpy.types.Menu):
    bl_label = "Flotsam"

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.operator_menu_enum("flotsam.set_role", "role")
        layout.operator("flotsam.copy_settings")
        layout.separator()
        layout.operator_menu_enum("flotsam.add_joint", "kind")
        layout.operator("flotsam.adopt_rigid_bodies")
        layout.operator("flotsam.keep_keys")
        layout.separator()
        layout.operator("flotsam.add_daylight")


class PHYSICS_MT_flotsam_farm(bpy.types.Menu):
    bl_label = "Bake Elsewhere"

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.operator("flotsam.export_job", icon="EXPORT")
        layout.operator("flotsam.load_bake", icon="IMPORT")


def _draw_damage(menu: Any, context: Context) -> None:
    """Warn of damaged bakes in the Render menu, where the artist sees it in time."""
    for domain in with_role(context, "DOMAIN"):
        if sentence := checking.recent_damage(domain):
            menu.layout.label(text=f"{domain.name}: {sentence}", icon="ERROR", translate=False)


def _draw_quick_effects(menu: Any, _context: Context) -> None:
    menu.layout.operator("flotsam.quick_liquid")
    menu.layout.operator("flotsam.quick_sea")


def _draw_bakes(header: Any, _context: Context) -> None:
    for bake in baking.running.values():
        row = header.layout.row()
        row.ui_units_x = 12
        draw_progress(row, bake.run)


ENTRIES: dict[str, Any] = {
    "VIEW3D_MT_object": lambda menu, _: menu.layout.menu("VIEW3D_MT_flotsam_object"),
    "TOPBAR_MT_render": _draw_damage,
    "VIEW3D_MT_add": lambda menu, _: menu.layout.menu("VIEW3D_MT_flotsam_add", icon="MOD_FLUIDSIM"),
    "VIEW3D_MT_object_quick_effects": _draw_quick_effects,
    "STATUSBAR_HT_header": _draw_bakes,
}
