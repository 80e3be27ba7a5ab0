"""The operators. Each one checks, calls the bridge and reports."""

import bpy

from . import bake, cache, setups, views

_MEMBERS = {**vars(bake), **vars(cache), **vars(setups), **vars(views)}
_OPERATORS = [value for name, value in _MEMBERS.items() if name.startswith("FLOTSAM_OT_")]
register, unregister = bpy.utils.register_classes_factory(_OPERATORS)
