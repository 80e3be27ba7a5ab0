"""A domain's sub-panels."""

from typing import Any

import bpy

from ..bridge import baking
from ..bridge.estimates import estimate
from ..bridge.objects import Context, metres_per_unit
from .common import PhysicsPanel, draw_fact, draw_sentence
from .progress import draw_progress

_METHOD_SETTINGS = {
    "DFSPH": (),
    "WCSPH": ("time_stepping", "courant", "sound_speed", "artificial_viscosity"),
    "PBF": ("iterations",),
}


class _DomainPanel(PhysicsPanel):
    bl_parent_id = "PHYSICS_PT_flotsam"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.flotsam.role == "DOMAIN")

    def settings_column(self, context: Context) -> tuple[Any, Any]:
        """A column that is locked during a bake, and the settings."""
        column = self.split_layout().column()
        column.enabled = context.object.session_uid not in baking.running
        return column, context.object.flotsam.domain


class PHYSICS_PT_flotsam_settings(_DomainPanel):
    bl_label = "Settings"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.prop(settings, "method")
        for name in _METHOD_SETTINGS[settings.method]:
            column.prop(settings, name)
        column.separator()
        column.prop(settings, "spacing")
        size = estimate(context, context.object)
        if isinstance(size, str):
            draw_sentence(column, context, size, "ERROR")
        else:
            if not settings.spacing:
                draw_fact(column, "Automatic", _length(context, size.spacing))
            draw_fact(column, "Particles", f"About {float(f'{size.particles:.2g}'):,.0f}")
            draw_fact(column, "Disk Space", f"About {_bytes(size.disk)}")
        column.separator()
        column.prop(settings, "viscosity")
        column.prop(settings, "time_scale")


class PHYSICS_PT_flotsam_waves(_DomainPanel):
    bl_label = "Waves"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.prop(settings, "sea_state")
        column.prop(settings, "vorticity")
        column.separator()
        column.prop(settings, "wave_height")
        maker = column.column()
        maker.active = settings.wave_height > 0
        maker.prop(settings, "wave_period")
        size = estimate(context, context.object)
        if not isinstance(size, str) and size.wavelength:
            draw_fact(maker, "Wavelength", _length(context, size.wavelength))
        maker.row().prop(settings, "wave_side", expand=True)
        maker.prop(settings, "use_absorber")


class PHYSICS_PT_flotsam_bake(_DomainPanel):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.prop(settings, "cache_dir", placeholder="Automatic")
        frames = column.column(align=True)
        frames.prop(settings, "frame_start")
        frames.prop(settings, "frame_end")
        column.prop(settings, "use_surface")
        layout = self.split_layout()
        row = layout.row(align=True)
        if bake := baking.running.get(context.object.session_uid):
            draw_progress(row, bake.run)
            row.operator("flotsam.stop", text="", icon="X")
            return
        row.operator("flotsam.bake")
        free = row.row(align=True)
        free.enabled = bool(settings.bake_folder)
        free.operator("flotsam.free")
        if settings.bake_folder:
            first, last = settings.baked_frames
            layout.label(text=f"Frames {first} to {last} are baked", icon="CHECKMARK")


class PHYSICS_PT_flotsam_display(_DomainPanel):
    bl_label = "Display"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(context.object.flotsam.domain.bake_folder)

    def draw(self, context: Context) -> None:
        layout, settings = self.split_layout(), context.object.flotsam.domain
        shown = {"Surface": settings.surface_object, "Particles": settings.particles_object}
        for label, obj in shown.items():
            if obj:
                column = layout.column(heading=label, align=True)
                column.prop(obj, "hide_viewport", text="Viewports", invert_checkbox=True, toggle=0)
                column.prop(obj, "hide_render", text="Renders", invert_checkbox=True, toggle=0)
        layout.prop(settings, "particle_color")


def _length(context: Context, metres: float) -> str:
    system = context.scene.unit_settings.system
    value = metres / metres_per_unit(context) if system == "NONE" else metres
    return bpy.utils.units.to_string(system, "LENGTH", value, precision=3)


def _bytes(count: int) -> str:
    return (
        f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(float(f'{count / 1e6:.2g}'), 1):g} MB"
    )


PANELS = (
    PHYSICS_PT_flotsam_settings,
    PHYSICS_PT_flotsam_waves,
    PHYSICS_PT_flotsam_bake,
    PHYSICS_PT_flotsam_display,
)
