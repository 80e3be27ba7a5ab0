"""The package's shape."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from flotsam.cli.commands import main

ROOT = Path(__file__).parents[1]
LAYERS = {"solver": 0, "bake": 1, "bridge": 2, "examples": 3, "operators": 4, "panels": 4}
BLENDERS = {"bpy", "bmesh", "mathutils", "bpy_extras"}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_are_relative_and_go_one_way(layer):
    for path in (ROOT / layer).rglob("*.py"):
        tree, depth = ast.parse(path.read_bytes()), len(path.relative_to(ROOT).parts)
        # The command line may reach up to Blender, inside the commands that need it.
        for node in tree.body if path.name == "cli.py" else ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                top = (getattr(node, "module", None) or node.names[0].name).split(".")[0]
                assert top != "flotsam", path
                assert top not in BLENDERS or LAYERS[layer] >= LAYERS["bridge"], path
                if getattr(node, "level", 0) == depth:
                    assert LAYERS[top] < LAYERS[layer], path


def test_enabling_the_add_on_loads_no_numba_and_python_still_exits():
    script = """
import sys, flotsam
assert "bpy" not in sys.modules
flotsam.register(); flotsam.unregister(); flotsam.register()
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_every_package_ships_under_one_version():
    folders = [path.parent for layer in LAYERS for path in (ROOT / layer).rglob("__init__.py")]
    found = {".".join(["flotsam", *each.relative_to(ROOT).parts]) for each in [ROOT, *folders]}
    assert found == set(PROJECT["tool"]["setuptools"]["packages"])
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert manifest["version"] == PROJECT["project"]["version"]


def test_the_demo_lists_the_examples_for_an_unknown_name(capsys, tmp_path):
    assert main(["demo", "nothing", "--out", str(tmp_path)]) == 1
    assert "pick one of crates, cubes" in capsys.readouterr().err
