"""Operators that build or change a scene."""

from typing import Any

import bpy

from ..bridge.data.objects import Context, find_domain
from ..bridge.sea.quick import quick_sea
from ..bridge.settings.properties import ROLES
from ..bridge.setup.quick import copy_settings, make_active, quick_liquid, set_role
from ..bridge.setup.rigid_bodies import add_joint, adopt
from ..examples import EXAMPLES, add_example
from ..examples.daylight import add_daylight
from ..solver.parts import JOINT_KINDS
from .reporting import Outcome, attempt


class _SetUp(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.mode == "OBJECT")


class FLOTSAM_OT_quick_liquid(_SetUp):
    """Turn the selected objects into liquid, in a tank that is ready to bake"""

    bl_idname = "flotsam.quick_liquid"
    bl_label = "Flotsam Liquid"

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: quick_liquid(context))


class FLOTSAM_OT_quick_sea(_SetUp):
    """Float the selected hull on an ocean, in a patch that travels with it and is ready to bake"""

    bl_idname = "flotsam.quick_sea"
    bl_label = "Flotsam Sea"

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: quick_sea(context))


class FLOTSAM_OT_add_example(_SetUp):
    """Add a scene that is ready to bake"""

    bl_idname = "flotsam.add_example"
    bl_label = "Add Flotsam Example"

    name: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Example", items=[(name, each.label, each.tooltip) for name, each in EXAMPLES.items()]
    )

    def execute(self, context: Context) -> Outcome:
        # `self.name` is the operator's own.
        properties: Any = self.properties
        return attempt(self, lambda: add_example(context, properties.name))


class FLOTSAM_OT_add_daylight(_SetUp):
    """Give the liquid a sky, a sun, a floor and a camera, and turn on Cycles and motion blur"""

    bl_idname = "flotsam.add_daylight"
    bl_label = "Add Daylight"

    use_camera: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Camera", description="Add one that sees the liquid, and make it active", default=True
    )

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: add_daylight(context, find_domain(context), self.use_camera))


class FLOTSAM_OT_set_role(_SetUp):
    """Give all the selected objects a role"""

    bl_idname = "flotsam.set_role"
    bl_label = "Role of Selected"

    role: bpy.props.EnumProperty(name="Role", items=ROLES)  # type: ignore[valid-type]

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: set_role(context, self.role))


class FLOTSAM_OT_copy_settings(_SetUp):
    """Give the selected objects the active one's role and settings"""

    bl_idname = "flotsam.copy_settings"
    bl_label = "Copy to Selected"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and context.object is not None

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: copy_settings(context))


class FLOTSAM_OT_adopt_rigid_bodies(_SetUp):
    """Make the scene's active rigid bodies bodies, and its passive and animated ones obstacles"""

    bl_idname = "flotsam.adopt_rigid_bodies"
    bl_label = "Adopt Rigid Bodies"

    def execute(self, context: Context) -> Outcome:
        return attempt(self, lambda: self.report({"INFO"}, f"Adopted {len(adopt(context))}"))


class FLOTSAM_OT_add_joint(_SetUp):
    """Tie the active body to the other selected object, or to the world, at its origin"""

    bl_idname = "flotsam.add_joint"
    bl_label = "Add Joint"

    kind: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Type", items=[(kind, kind.title(), "") for kind in JOINT_KINDS], default="HINGE"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_body = bool(context.object) and context.object.flotsam.role == "BODY"
        return is_body and super().poll(context)

    def execute(self, context: Context) -> Outcome:
        other = next((obj for obj in context.selected_objects if obj != context.object), None)
        add_joint(context, context.object, other, self.kind)
        return {"FINISHED"}


class FLOTSAM_OT_select(_SetUp):
    """Select the object that this is about"""

    bl_idname = "flotsam.select"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    subject: bpy.props.StringProperty()  # type: ignore[valid-type]

    def execute(self, context: Context) -> Outcome:
        found = [obj for obj in context.view_layer.objects if obj.name_full == self.subject]
        for obj in found:
            make_active(context, obj)
        return {"FINISHED"} if found else {"CANCELLED"}
