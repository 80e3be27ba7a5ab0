"""The recipe for a force in docs/extending.md, followed to the letter in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RECIPE = (ROOT / "docs/extending.md").read_text(encoding="utf-8").split("\n## ")[1]
BLOCKS = re.findall(r"(?ms)^```(\w+)\n(?:(?:#|//) (solver/\S+)\n)?(.*?)^```", RECIPE)
(EXAMPLE,) = (text for _, path, text in BLOCKS if not path)
# This follows the recipe's example, which leaves `scene`, and `last` as its last frame.
CHECKS = """
import importlib, pathlib, sys
from dataclasses import replace
import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.bake.store.changes import changes
from flotsam.bake.store.job import load_job, save_job
from flotsam.solver import stages
from flotsam.solver.live import LiveSimulation

def altered(strengths=2.0, **settings):
    magnets = (replace(scene.magnets[0], strengths=strengths),)
    return replace(scene, magnets=magnets, settings=replace(scene.settings, **settings))

def speed(frame):
    return frame.velocity[:, 0].mean()

assert speed(last) == pytest.approx(0.5, rel=0.01)
assert speed([*Simulation(altered(device="GPU")).frames()][-1]) == pytest.approx(0.5, rel=0.01)
*_, hurled = Simulation(altered(200.0, frame_end=2)).frames()
assert speed(hurled) == pytest.approx(200 / 24, rel=0.02)
assert hurled.position[:, 0].mean() - 0.5 == pytest.approx(200 / 24**2 / 2, rel=0.3)
keyed = altered([2, 2, 2, 0, 0, 0, 0], pre_roll=0.125)
assert speed([*Simulation(keyed).frames()][-1]) == pytest.approx(0.5, rel=0.01)

live = LiveSimulation(scene)
live.advance_with({"magnets": {"Magnet": {"strengths": 12}}})
assert speed(live.frame()) == pytest.approx(0.5, rel=0.01)
assert scene.magnets[0].strengths.tolist() == live.scene.magnets[0].strengths.tolist() == [2]

save_job(scene, pathlib.Path())
stored = load_job(pathlib.Path())
assert changes(stored, scene, 7) == changes(stored, altered([2, 2, 2, 2, 2, 9, 9]), 4) == []
assert changes(stored, altered(3.0), 7) == ["Magnet"]
for strengths, sentence in ((np.nan, "no number"), ([1, 2], "has 2 for 7"), ("a", "not numeric")):
    with pytest.raises(FlotsamError, match=sentence):
        altered(strengths)

pathlib.Path("flotsam/solver/features/magnets/gpu.py").unlink()
del sys.modules["flotsam.solver.features.magnets.gpu"]
importlib.invalidate_caches()
stages.has_device.cache_clear()
with pytest.raises(FlotsamError, match="has magnets, which the GPU lacks; set the Device to CPU"):
    altered(device="GPU")
replace(scene, magnets=(), settings=replace(scene.settings, device="GPU"))
"""


def follow_recipe(package):
    """Returns the lines that it adds outside the force's folder."""
    added = []
    for language, name, text in (each for each in BLOCKS if each[1]):
        path = package / name
        if language == "diff":
            lines = text.splitlines(keepends=True)
            before = "".join(line[1:] for line in lines if line[0] == " ")
            source = path.read_text(encoding="utf-8")
            assert source.count(before) == 1, before
            added += [line for line in lines if line[0] != " "]
            text = source.replace(before, "".join(line[1:] for line in lines))
        else:
            assert name.startswith("solver/features/magnets/")
            path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return added


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "flotsam"
    for name in ("solver", "bake"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (*ROOT.glob("*.py"), *ROOT.glob("*.toml")):
        shutil.copy(path, copy)
    return copy


def test_a_force_needs_its_folder_and_three_lines(package):
    assert len(follow_recipe(package)) == 3


@pytest.mark.long  # The copy has to compile the solver.
def test_that_force_acts_on_both_devices_and_is_stored_keyed_edited_and_checked(package):
    follow_recipe(package)
    own = {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(package.parent / "kernels")}
    command = [sys.executable, "-c", EXAMPLE + CHECKS]
    subprocess.run(command, cwd=package.parent, env=os.environ | own, check=True, timeout=900)
