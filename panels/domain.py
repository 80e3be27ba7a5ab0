"""A domain's settings."""

from typing import Any

import bpy

from ..bake.store.limits import in_bytes
from ..bake.summary import significant
from ..bridge.data.objects import Context, metres_per_unit
from ..bridge.display.players import WHITEWATER_KINDS
from ..bridge.preview.estimates import estimate
from ..bridge.session import adapter
from .common import DomainPanel, active_if, draw_fact, draw_keyable, draw_properties, draw_sentence

_METHOD_SETTINGS = {
    "DFSPH": (),
    "WCSPH": ("time_stepping", "courant", "sound_speed", "artificial_viscosity"),
    "PBF": ("iterations",),
}


class PHYSICS_PT_flotsam_settings(DomainPanel):
    bl_label = "Settings"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.row().prop(settings, "device", expand=True)
        if settings.device == "GPU":
            _draw_adapter(column, context)
        draw_properties(column, settings, "method", *_METHOD_SETTINGS[settings.method], "spacing")
        size = estimate(context, context.object)
        if isinstance(size, str):
            draw_sentence(column, context, size, "ERROR")
        else:
            if not settings.spacing:
                draw_fact(column, "Automatic", _length(context, size.spacing))
            draw_fact(column, "Particles", f"About {significant(size.needs.particles, 2):,.0f}")
            draw_fact(column, "Memory", f"About {in_bytes(size.memory)}")
            draw_fact(column, "Disk Space", f"About {in_bytes(size.needs.disk)}")
            draw_fact(column, "Time", _duration(size.seconds))
        draw_keyable(column, settings, "time_scale")
        column.prop(settings, "live_particles")


class _Closed(DomainPanel):
    bl_options = {"DEFAULT_CLOSED"}


class PHYSICS_PT_flotsam_liquid(_Closed):
    bl_label = "Liquid"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.prop(settings, "fill_level", slider=True)
        draw_properties(column, settings, "preset", "density")
        draw_keyable(column, settings, "viscosity")
        draw_properties(column, settings, "surface_tension", "clinging", "field_weight")
        column.prop(settings, "color_mixing", slider=True)
        column.prop(settings, "use_attributes")


class PHYSICS_PT_flotsam_walls(_Closed):
    bl_label = "Walls"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.active = not settings.use_open_sea
        names = (f"use_wall_{sign}_{axis}" for axis in "xyz" for sign in ("neg", "pos"))
        draw_properties(column.column(heading="Closed", align=True), settings, *names)


class PHYSICS_PT_flotsam_waves(_Closed):
    bl_label = "Waves"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        draw_properties(column, settings, "sea_state", "vorticity")
        column.separator()
        column = active_if(column, not (settings.use_open_sea and settings.ocean_object))
        column.prop(settings, "wave_height")
        maker = active_if(column, settings.wave_height > 0)
        maker.prop(settings, "wave_period")
        size = estimate(context, context.object)
        if not isinstance(size, str) and size.wavelength:
            draw_fact(maker, "Wavelength", _length(context, size.wavelength))
        maker.row().prop(settings, "wave_side", expand=True)
        if not settings.use_open_sea:
            maker.prop(settings, "use_absorber")


class _Layer(_Closed):
    """A panel with a checkbox in its header. Each subclass has a `draw_options`."""

    switch = ""
    draw_options: Any
    buttons: tuple[str, ...] = ("flotsam.remesh",)  # They are offered once there is a bake.

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.object.flotsam.domain, self.switch, text="")

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        self.draw_options(active_if(column, getattr(settings, self.switch)), settings)
        for name in self.buttons if settings.bake_folder else ():
            column.operator(name)


class PHYSICS_PT_flotsam_sea(_Layer):
    bl_label = "Open Sea"
    switch = "use_open_sea"
    buttons = ()

    def draw_options(self, layout: Any, settings: Any) -> None:
        draw_properties(layout, settings, "ocean_object", "follow_object")
        column = layout.column(align=True)
        for index, label in enumerate(("Current X", "Y")):
            column.prop(settings, "current", index=index, text=label)


class PHYSICS_PT_flotsam_surface(_Layer):
    bl_label = "Surface"
    switch = "use_surface"

    def draw_options(self, layout: Any, settings: Any) -> None:
        draw_properties(layout, settings, "surface_detail", "surface_smoothing", "drop_size")
        draw_properties(layout, settings, "look", "use_separate_surfaces")


class PHYSICS_PT_flotsam_whitewater(_Layer):
    bl_label = "Whitewater"
    switch = "use_whitewater"

    def draw_options(self, layout: Any, settings: Any) -> None:
        for name in ("amount", "lifetime", "cap"):
            layout.prop(settings, f"whitewater_{name}")
        if settings.use_open_sea:
            layout.prop(settings, "wake_lifetime")
        for kind in WHITEWATER_KINDS:
            layout.separator()
            layout.prop(settings, f"{kind}_amount")
            layout.prop(settings, f"{kind}_size", text="Size")
            layout.prop(settings, f"{kind}_material", text="Material")


def _draw_adapter(layout: Any, context: Context) -> None:
    found = adapter.found()
    if found and found.fault:
        draw_sentence(layout, context, found.fault, "ERROR")
    else:  # A card's name needs the whole width.
        draw_sentence(layout, context, found.name if found else "Looking for it…", "SYSTEM")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "Known after a bake"
    size, unit = (3600, "h") if seconds > 5400 else (60, "min") if seconds > 90 else (1, "s")
    return f"About {significant(seconds / size, 2):,g} {unit}"


def _length(context: Context, metres: float) -> str:
    system = context.scene.unit_settings.system
    value = metres / metres_per_unit(context) if system == "NONE" else metres
    return bpy.utils.units.to_string(system, "LENGTH", value, precision=3)
