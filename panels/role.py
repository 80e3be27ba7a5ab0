"""The root panel: an object's role, and the settings of a solid."""

from typing import Any

from ..bridge.meshes import GEOMETRY_TYPES
from ..bridge.objects import Context
from .common import PhysicsPanel


class PHYSICS_PT_flotsam(PhysicsPanel):
    bl_label = "Flotsam"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and (obj.type in GEOMETRY_TYPES or obj.is_instancer))

    def draw(self, context: Context) -> None:
        layout, settings = self.split_layout(), context.object.flotsam
        layout.prop(settings, "role")
        if settings.role == "BODY":
            layout.prop(settings.body, "density")
            _draw_solid(layout, settings.body)
        elif settings.role == "OBSTACLE":
            _draw_solid(layout, settings.obstacle)
        if settings.original.is_keyed:
            layout.label(text="Keyed by a bake: free it to move this object", icon="INFO")


def _draw_solid(layout: Any, solid: Any) -> None:
    for name in ("friction", "liquid_friction", "clinging"):
        layout.prop(solid, name)
