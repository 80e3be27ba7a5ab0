"""The preference for compiling in the background."""

import shutil
import subprocess
import sys

import pytest
from flotsam.solver.numerics.simd.sources import PACKAGE

AS_A_MODULE = """
import bpy, flotsam
flotsam.register()
name = "flotsam"
"""
AS_AN_EXTENSION = """
import bpy
name = "bl_ext.user_default.flotsam"
bpy.ops.preferences.addon_enable(module=name)
"""
SWITCH = """
import importlib
compiling = importlib.import_module(name + ".bridge.preview.compiling")
sources = importlib.import_module(name + ".solver.numerics.simd.sources")
preferences = bpy.context.preferences.addons[name].preferences
assert preferences.use_background_compiling and not compiling.is_running()

compiling.follow_preference()  # In a window, a timer does this.
assert compiling.is_running()
preferences.use_background_compiling = False
assert not compiling.is_running()
compiling.follow_preference()
assert not compiling.is_running()
preferences.use_background_compiling = True
assert compiling.is_running()

preferences.use_background_compiling = False
sources.kernel_folder().mkdir(parents=True, exist_ok=True)
(sources.kernel_folder() / sources.DONE).touch()
preferences.use_background_compiling = True
assert not compiling.is_running()
"""


@pytest.mark.parametrize("enabling", [AS_A_MODULE, AS_AN_EXTENSION], ids=["module", "extension"])
def test_compiling_in_the_background_follows_the_preference(enabling, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "docs", "tests")
    shutil.copytree(PACKAGE, tmp_path / "extensions/user_default/flotsam", ignore=ignored)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    subprocess.run([sys.executable, "-c", enabling + SWITCH], check=True, timeout=120)
