"""Telling Blender of the properties, operators, panels and handlers."""

import atexit
import sys
import typing

import bpy

from . import operators, panels
from .bridge.preview import compiling, views
from .bridge.session import handlers
from .bridge.settings import problem_list, properties
from .solver.definitions.requirements import check_solver_packages
from .solver.errors import FlotsamError

_PARTS = (properties, problem_list, operators, panels, handlers, views, compiling)


def register() -> None:
    if not hasattr(bpy.types.Object, "flotsam"):
        for part in _PARTS:
            part.register()
        if not bpy.app.binary_path:  # The bpy 4.5 module would hang on exit.
            atexit.register(unregister)
        try:
            check_solver_packages()
        except FlotsamError as error:  # Bakes still play, and Check and Bake will say it again.
            print(error, file=sys.stderr)


def unregister() -> None:
    atexit.unregister(unregister)
    if hasattr(bpy.types.Object, "flotsam"):
        for part in reversed(_PARTS):
            part.unregister()
    if not bpy.app.binary_path:
        # The bpy 4.5 module hangs on exit unless Python frees it. The caches of `typing` can
        # outlast the exit, and they hold classes whose modules refer to bpy.
        for clear_cache in typing._cleanups:  # type: ignore[attr-defined]
            clear_cache()
