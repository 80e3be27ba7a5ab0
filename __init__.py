"""Flotsam: liquid that moves things, for Blender.

Importing this package needs neither Blender nor Numba.
"""

import atexit

from .bake.cache import Cache
from .solver.errors import FlotsamError

__all__ = ["Cache", "FlotsamError", "register", "unregister"]


def register() -> None:
    """Enable the add-on. Under the bpy module, this does what installing it does in Blender."""
    import bpy

    from . import operators, panels
    from .bridge import properties

    if not hasattr(bpy.types.Object, "flotsam"):
        properties.register()
        operators.register()
        panels.register()
        if not bpy.app.binary_path:  # The bpy 4.5 module would hang on exit.
            atexit.register(unregister)


def unregister() -> None:
    """Disable the add-on, and stop any bake."""
    import bpy

    from . import operators, panels
    from .bridge import properties

    atexit.unregister(unregister)
    if hasattr(bpy.types.Object, "flotsam"):
        panels.unregister()
        operators.unregister()
        properties.unregister()
