"""What follows from the declarations of the layers' columns."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, run

import bpy
import numpy as np
import pytest
import same_files
from flotsam.bake.formats.layers import SURFACE, WHITEWATER
from flotsam.bake.formats.ply import read_ply
from jobs import written
from props import cache_of, dam_break

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
# The recipe "A surface attribute": for each file, a line of it and the line that is put after it.
RECIPE = re.findall(r"```diff\n# (bake/\S+)\n (.*\n)\+(.*\n)```", PAGE)
BAKE_BY_THE_RECIPE = f"""
import os, pathlib, sys
from importlib.machinery import SourceFileLoader

def get_code(loader, name, unedited=SourceFileLoader.get_code):
    for file, anchor, line in {RECIPE!r}:
        if (path := pathlib.Path(loader.path)).match(file):
            text = path.read_text(encoding="utf-8")
            assert text.count(anchor) == 1
            return compile(text.replace(anchor, anchor + line), path, "exec")
    return unedited(loader, name)

SourceFileLoader.get_code = get_code
from flotsam import Cache
from flotsam.bake.formats.layers import SURFACE
from flotsam.bake.store.job import load_job
from flotsam.bake.worker.process import Reporter, bake

cache = Cache(sys.argv[1])
bake(cache.folder, 2, Reporter(pathlib.Path(os.devnull)))
print(SURFACE.row_bytes(load_job(cache.folder)), cache.surface(2).density.mean())
"""


def test_an_attribute_that_is_added_by_the_recipe_is_stored_priced_and_shown(blender):
    tank = dam_break(frames=2)[0]
    bpy.ops.flotsam.export_job()
    command = [sys.executable, "-c", BAKE_BY_THE_RECIPE, cache_of(tank).cache_dir]
    row_bytes, mean = map(float, run(command, stdout=PIPE, check=True).stdout.split())
    assert row_bytes == 3 * 4 + 3 * 2 + 2 + 1 + 4  # Position, velocity, vorticity, kind and this.
    assert 0.6 < mean < 1  # Particles at the surface lack some of their neighbours.
    bpy.ops.flotsam.load_bake()
    blender.scene.frame_set(2)
    shown = tank.flotsam.domain.surface_object.evaluated_get(blender.evaluated_depsgraph_get())
    density = [each.value for each in shown.data.attributes["density"].data]
    assert np.mean(density) == pytest.approx(mean, rel=1e-4)


@pytest.mark.parametrize("name", ["poured", "spilled", "layered", "separate", "at sea"])
def test_the_estimate_prices_the_columns_that_are_written(name, tmp_path):
    scene = same_files.SCENES[name]()
    scene = replace(scene, settings=replace(scene.settings, frame_end=2), time_scales=None)
    cache = written(tmp_path, scene)
    for layer in (SURFACE, WHITEWATER):
        path = cache.folder / cache.layers.get(layer.name, layer.name) / "2.ply"
        row = read_ply(path)[0].itemsize if path.exists() else 0
        assert layer.row_bytes(scene) == row
