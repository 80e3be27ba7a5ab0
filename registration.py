"""Telling Blender of the properties, operators, panels and handlers."""

import atexit
import sys
import typing

import bpy
from bpy.app.handlers import persistent

from . import operators, panels
from .bridge.preview import compiling, views
from .bridge.session import adapter, baking, handlers, particles, screen
from .bridge.settings import properties
from .solver.definitions.requirements import check_solver_packages
from .solver.errors import FlotsamError

_PARTS = (properties, operators, panels, compiling)
_HANDLERS: typing.Any = (
    (bpy.app.handlers.save_pre, handlers.before_saving),
    (bpy.app.handlers.save_pre, particles.show_all_frames),
    (bpy.app.handlers.frame_change_pre, particles.show_current_frame),
    (bpy.app.handlers.depsgraph_update_pre, particles.show_current_frame),
    (bpy.app.handlers.save_post, handlers.after_saving),
    (bpy.app.handlers.load_pre, handlers.before_leaving),
    (bpy.app.handlers.load_pre, views.forget),
    (bpy.app.handlers.load_post, handlers.after_opening),
)


def register() -> None:
    if not hasattr(bpy.types.Object, "flotsam"):
        for part in _PARTS:
            part.register()
        for installed, handler in _HANDLERS:
            installed.append(persistent(handler))
        if not bpy.app.binary_path:  # The bpy 4.5 module would hang on exit.
            atexit.register(unregister)
        try:
            check_solver_packages()
        except FlotsamError as error:  # Bakes still play, and Check and Bake will say it again.
            print(error, file=sys.stderr)


def unregister() -> None:
    atexit.unregister(unregister)
    if hasattr(bpy.types.Object, "flotsam"):
        views.forget()
        baking.stop_all()
        adapter.stop_looking()
        screen.problems.clear()
        for installed, handler in _HANDLERS:
            if handler in installed:
                installed.remove(handler)
        for part in reversed(_PARTS):
            part.unregister()
    if not bpy.app.binary_path:
        # The bpy 4.5 module hangs on exit unless Python frees it. The caches of `typing` can
        # outlast the exit, and they hold classes whose modules refer to bpy.
        for clear_cache in typing._cleanups:  # type: ignore[attr-defined]
            clear_cache()
