"""Compiling the solver in the background, and the add-on's preference that allows it.

It happens once, as soon as the add-on is enabled in a window.
"""

import subprocess
from typing import Any

import bpy
from bpy import props

from ...bake.processes.helpers import start_helper
from ...solver.numerics.simd.sources import DONE, kernel_folder
from ..data.objects import Context
from ..session import paths, screen

_helper: subprocess.Popen[bytes] | None = None


class FlotsamPreferences(bpy.types.AddonPreferences):
    bl_idname = paths.ADD_ON

    use_background_compiling: props.BoolProperty(  # type: ignore[valid-type]
        name="Compile in the Background",
        description="Compile the solver once, at the lowest priority, so that no bake has to wait "
        "for that. Otherwise a bake compiles what it needs",
        default=True,
        update=lambda _preferences, _context: follow_preference(),
    )

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "use_background_compiling")


def is_running() -> bool:
    return bool(_helper and _helper.poll() is None)


def follow_preference() -> None:
    """Start compiling if that is allowed and still to be done. Stop it if it is not allowed."""
    global _helper
    kernel_dir = paths.kernel_dir()
    if not _is_allowed():
        _stop()
    elif not (is_running() or (kernel_folder(kernel_dir) / DONE).exists()):
        quiet = subprocess.DEVNULL
        _helper = start_helper("worker.compiling", [True], quiet, quiet, kernel_dir)


def register() -> None:
    bpy.utils.register_class(FlotsamPreferences)
    # Blender keeps preferences only for the add-ons that it lists, and a script that calls
    # `flotsam.register()` under the bpy module has not had this one listed.
    if not bpy.app.binary_path and paths.ADD_ON not in _add_ons():
        _add_ons().new().module = paths.ADD_ON
    if not bpy.app.background:
        bpy.app.timers.register(follow_preference, first_interval=1, persistent=True)


def unregister() -> None:
    screen.stop_timer(follow_preference)
    _stop()
    bpy.utils.unregister_class(FlotsamPreferences)


def _add_ons() -> Any:
    return bpy.context.preferences.addons  # type: ignore[union-attr]


def _is_allowed() -> bool:
    """Read the preference. An add-on that is enabled for one run has none, and may compile."""
    listed = _add_ons().get(paths.ADD_ON)
    return bool(not listed or listed.preferences.use_background_compiling)


def _stop() -> None:
    if _helper:
        _helper.kill()
        _helper.wait()
