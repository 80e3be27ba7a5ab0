"""Flotsam: liquid that moves things, for Blender.

Importing this package needs neither Blender nor Numba.
"""

import atexit
from typing import Any

from .bake.cache import Cache
from .solver.errors import FlotsamError

__all__ = ["Cache", "FlotsamError", "register", "unregister"]

_commands: list[Any] = []


def register() -> None:
    """Enable the add-on. Under the bpy module, this does what installing it does in Blender."""
    import bpy

    from . import registration

    registration.register()
    if not _commands:
        _commands.append(bpy.utils.register_cli_command("flotsam", _run_command))
        if not bpy.app.binary_path:
            atexit.register(unregister)


def unregister() -> None:
    """Disable the add-on, and stop any bake."""
    import bpy

    from . import registration

    atexit.unregister(unregister)
    if _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    registration.unregister()


def _run_command(arguments: list[str]) -> int:
    """`blender -c flotsam ...`."""
    from .bridge.session.paths import kernel_dir
    from .cli.commands import main

    return main(arguments, kernel_dir())
