"""Telling Blender of the properties, operators, panels and handlers."""

import atexit

import bpy

from . import operators, panels
from .bridge.preview import compiling, views
from .bridge.session import handlers
from .bridge.settings import problem_list, properties

_PARTS = (properties, problem_list, operators, panels, handlers, views, compiling)


def register() -> None:
    if not hasattr(bpy.types.Object, "flotsam"):
        for part in _PARTS:
            part.register()
        if not bpy.app.binary_path:  # The bpy 4.5 module would hang on exit.
            atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    if hasattr(bpy.types.Object, "flotsam"):
        for part in reversed(_PARTS):
            part.unregister()
