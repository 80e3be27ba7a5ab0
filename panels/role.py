"""The root panel: an object's role, the bake's buttons, and its settings unless it is a domain."""

from typing import Any

from ..bake.summary import significant
from ..bridge.data.objects import Context, domain_of, is_shown_by, role_settings
from ..bridge.preview.estimates import litres_a_second
from ..bridge.session import screen
from ..bridge.setup.quick import can_take_role
from .baking import draw_buttons, draw_controls, draw_problem, draw_selector
from .common import PhysicsPanel, RolePanel, active_if, draw_fact, draw_keyable, draw_properties


class PHYSICS_PT_flotsam(PhysicsPanel):
    bl_label = "Flotsam"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and can_take_role(context.object))

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        obj = context.object
        settings = obj.flotsam
        domain = domain_of(context, obj)
        if domain and settings.role == "NONE" and is_shown_by(domain, obj):
            draw_selector(layout, domain.name_full, f"Baked by {domain.name}", "MOD_FLUIDSIM")
            draw_buttons(layout, domain)
            return
        row = layout.row(align=True)
        row.prop(settings, "role")
        row.menu("VIEW3D_MT_flotsam_object", text="", icon="DOWNARROW_HLT")
        if settings.role == "DOMAIN":
            draw_controls(layout, context, obj)
        elif domain and settings.role != "NONE":
            draw_buttons(layout, domain)
            layout.separator()
        if settings.role == "LIQUID":
            draw_properties(layout, settings.liquid, "velocity", "use_carried_velocity")
        elif settings.role == "INFLOW":
            draw_keyable(layout, settings.inflow, "use_flow", "speed")
            draw_properties(layout, settings.inflow, "direction", "whitewater_amount")
            draw_fact(layout, "Flow", f"{significant(litres_a_second(context, obj), 3):,g} L/s")
        elif settings.role == "OUTFLOW":
            draw_keyable(layout, settings.outflow, "use_flow")
        elif settings.role == "OBSTACLE":
            _draw_solid(layout, settings.obstacle)
        elif settings.role == "BODY":
            layout.prop(settings.body, "preset")
            active_if(layout, not settings.body.mass).prop(settings.body, "density")
            draw_properties(layout, settings.body, "mass", "use_thickening")
            _draw_solid(layout, settings.body)
            layout.operator_menu_enum("flotsam.add_joint", "kind")
        elif settings.role == "ROPE":
            draw_properties(layout, settings.rope, "kind", "end", "length")
            sprung = active_if(layout, settings.rope.kind == "SPRING")
            draw_properties(sprung, settings.rope, "stiffness", "damping")
            layout.prop(settings.rope, "breaking_force")
        elif settings.role == "GUIDE":
            layout.prop(settings.guide, "kind")
            draw_keyable(layout, settings.guide, "strength", "speed")
            layout.prop(settings.guide, "reach")
        if settings.original.is_keyed:
            layout.label(text="Keyed by a bake: free it to move this object", icon="INFO")
            layout.operator("flotsam.keep_keys")
        found = {problem for each in screen.problems.values() for problem in each}
        for problem in sorted(found) if settings.role != "DOMAIN" else ():
            if problem.subject == obj.name_full:
                draw_problem(layout, context, problem._replace(subject=""))


class _BodyPanel(RolePanel):
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("BODY",)


class PHYSICS_PT_flotsam_motion(_BodyPanel):
    bl_label = "Balance and Start"

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        body = context.object.flotsam.body
        draw_properties(layout, body, "centre_offset", "use_release")
        active_if(layout, body.use_release).prop(body, "release_frame")
        draw_properties(layout, body, "velocity", "spin")


class PHYSICS_PT_flotsam_steering(_BodyPanel):
    bl_label = "Engine and Steering"

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        body = context.object.flotsam.body
        draw_keyable(layout, body, "thrust", "torque")
        draw_properties(layout, body, "thrust_offset", "use_steering")
        active_if(layout, body.use_steering).prop(body, "steering_lag")


class PHYSICS_PT_flotsam_weights(_BodyPanel):
    bl_label = "Field Weights"

    def draw(self, context: Context) -> None:
        kinds = ("field", "force", "wind", "vortex", "turbulence", "drag")
        names = (f"{kind}_weight" for kind in kinds)
        draw_properties(self.split_layout().column(), context.object.flotsam.body, *names)


class PHYSICS_PT_flotsam_own_liquid(RolePanel):
    bl_label = "Own Liquid"
    roles = ("LIQUID", "INFLOW")

    def draw_header(self, context: Context) -> None:
        self.layout.prop(role_settings(context.object), "use_own_liquid", text="")

    def draw(self, context: Context) -> None:
        own = role_settings(context.object)
        column = active_if(self.split_layout(), own.use_own_liquid)
        draw_properties(column, own, "preset", "density")
        draw_keyable(column, own, "viscosity")
        column.prop(own, "surface_tension")
        draw_keyable(column, own, "color")
        column.prop(own, "look")


def _draw_solid(layout: Any, solid: Any) -> None:
    layout.separator()
    draw_keyable(layout, solid, "use_collision")
    layout.prop(solid, "inside")
    layout.prop(solid, "fill_level", slider=True)
    draw_properties(layout, solid, "friction", "bounce", "liquid_friction", "clinging")
    layout.prop(solid, "whitewater_amount")
