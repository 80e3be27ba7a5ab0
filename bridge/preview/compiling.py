"""Compiling the solver in the background, once, as soon as the add-on is enabled in a window."""

import subprocess

import bpy

from ...bake.processes.helpers import start_helper
from ...solver.simd.sources import DONE, kernel_folder
from ..session import paths

_helper: subprocess.Popen[bytes] | None = None


def is_running() -> bool:
    return bool(_helper and _helper.poll() is None)


def register() -> None:
    if not bpy.app.background:
        bpy.app.timers.register(_start, first_interval=1, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_start):
        bpy.app.timers.unregister(_start)
    if _helper:
        _helper.kill()
        _helper.wait()


def _start() -> None:
    global _helper
    if not (kernel_folder(kernel_dir := paths.kernel_dir()) / DONE).exists():
        quiet = subprocess.DEVNULL
        _helper = start_helper("worker.compiling", [True], quiet, quiet, kernel_dir)
