"""Where compiled code is kept, and when it is deleted."""

import os
import shutil
import subprocess
import sys

import pytest
from flotsam.solver.numerics.simd.sources import PACKAGE

LOAD = """
import flotsam.solver.geometry.queries
from flotsam.solver.numerics.simd.compiler import KERNEL_FOLDER
print(KERNEL_FOLDER)
"""
ASK_A_HELPER = """
import subprocess, sys
from flotsam.bake.processes.helpers import start_helper
from flotsam.solver.numerics.simd.sources import kernel_folder
print(kernel_folder(sys.argv[1]))
print(start_helper("asking", [], subprocess.PIPE, None, sys.argv[1]).stdout.read().decode())
"""


def install(place):
    for name in ("solver", "bake"):
        ignored = shutil.ignore_patterns("__pycache__", "shaders")
        shutil.copytree(PACKAGE / name, place / "flotsam" / name, ignore=ignored)
    for name in ("__init__.py", "pyproject.toml"):
        shutil.copy(PACKAGE / name, place / "flotsam")
    return place


def upgrade(place):
    with (place / "flotsam/solver/errors.py").open("a") as file:
        file.write("# A later version.\n")


def run(place, variable, script=LOAD, *arguments):
    """The names that a script prints, on an installation and with this NUMBA_CACHE_DIR."""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(variable), "PYTHONPATH": str(place)}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, env=settings, cwd=place, text=True).split()


@pytest.mark.parametrize("variable", ["mine", ""])
def test_blender_and_its_helpers_take_one_folder(tmp_path, variable):
    place = install(tmp_path)
    (place / "flotsam/bake/asking.py").write_text(f"{LOAD}\ndef main(): pass")
    own, helpers = run(place, variable, ASK_A_HELPER, place / "extension")
    assert own == helpers
    assert os.path.dirname(own) == str(place / (variable or "extension"))


def test_only_the_code_of_replaced_and_removed_installations_is_deleted(tmp_path):
    kernels = tmp_path / "kernels"
    upgraded, kept, removed = (install(tmp_path / name) for name in "abc")
    folders = {place: kernels / run(place, kernels)[0] for place in (upgraded, kept, removed)}
    assert len(set(folders.values())) == 3

    # Version 0.1 left no notes, and its installations shared a folder.
    released = {"0" * 16: [upgraded], "1" * 16: [kept], "2" * 16: [upgraded, kept]}
    for name, places in released.items():
        for place in places:
            notes = shutil.ignore_patterns("*.json")
            shutil.copytree(folders[place], kernels / name, ignore=notes, dirs_exist_ok=True)
    foreign = kernels / ("3" * 16)
    foreign.mkdir()
    (foreign / "module.nbi").touch()
    (kernels / "timings.json").touch()

    upgrade(upgraded)
    shutil.rmtree(removed)
    new = kernels / run(upgraded, kernels)[0]
    assert new not in folders.values()
    names = {new.name, folders[kept].name, "1" * 16, "2" * 16, foreign.name, "timings.json"}
    assert set(os.listdir(kernels)) == names


def test_only_code_that_numba_compiles_names_the_folder(tmp_path):
    place = install(tmp_path)
    first = run(place, tmp_path / "kernels")
    for name in ("features/sea/gpu.py", "features/sea/gpu.wgsl", "devices/gpu/step.py"):
        with (place / "flotsam/solver" / name).open("a") as file:
            file.write("\n")
    assert run(place, tmp_path / "kernels") == first
