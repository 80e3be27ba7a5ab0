"""Operators that build a scene."""

from typing import Any

import bpy

from ..bridge.objects import Context
from ..bridge.quick import quick_liquid
from ..examples import EXAMPLES, add_example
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
