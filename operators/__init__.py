"""The operators. Each one checks, calls the bridge and reports."""

import bpy

from . import bake, cache, setups, views

register, unregister = bpy.utils.register_classes_factory(
    [
        value
        for module in (bake, cache, setups, views)
        for name, value in vars(module).items()
        if name.startswith("FLOTSAM_OT_")
    ]
)
