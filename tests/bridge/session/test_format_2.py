"""A bake that version 0.1.0 stored in format 2 opens in every later one. It is never made again.

It was stopped after three of its eight frames. After a pre-roll, a block of oil falls into an open
sea, beside a bevelled buoy that hangs on a taut rope.
"""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from flotsam.bridge.session import checking
from flotsam.cli.commands import main
from props import cache_of, poses, problems, remarks, reopen, shown

FIXTURE = Path(__file__).parents[2] / "fixtures" / "format-2-stopped"
OIL, OIL_PARTICLES = 0, 27
BUOY_AS_MODELLED = (0.25, -0.1, 0.15)
# Where the release itself puts the buoy on frames 3 and 8.
BUOY_AT_STOP, BUOY_AT_END = (0.25744, -0.04506, 0.10674), (0.296, 0.053, 0.064)


@pytest.fixture
def patch(blender, tmp_path):
    project = shutil.copytree(FIXTURE, tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    return bpy.data.objects["Patch"]


def buoy_on(frame):
    return poses(bpy.data.objects["Buoy"], [frame])[0, :3, 3]


def assert_plays_and_is_current(patch, last):
    cache, settings = cache_of(patch), patch.flotsam.domain
    assert cache.frames == list(range(1, last + 1))
    for frame in cache.frames:
        assert np.allclose(shown(settings.particles_object, frame), cache.particles(frame).position)
        # The nodes join the stored surface to the ocean, which adds vertices along its rim.
        assert len(shown(settings.surface_object, frame)) > len(cache.surface(frame).vertices) / 2
        place = cache.moves(frame)["Buoy"] @ (*BUOY_AS_MODELLED, 1)
        assert buoy_on(frame) == pytest.approx(place[:3], abs=1e-5)
    assert len(shown(settings.whitewater_object, 3)) > 0
    assert checking.staleness(bpy.context, patch) == ""
    assert problems() == ""


def test_it_is_read_whole(patch):
    cache = cache_of(patch)
    points = cache.particles(3)
    assert np.bincount(points.source).tolist() == [OIL_PARTICLES, 1274]
    assert len(np.unique(points.color, axis=0)) == 2
    assert len(cache.surface(3).vertices) == 537
    assert len(cache.whitewater(3).life) == 24
    assert buoy_on(3) == pytest.approx(BUOY_AT_STOP, abs=1e-5)
    assert main(["info", str(cache.cache_dir)]) == 0


def test_it_plays_and_is_not_stale_also_once_it_is_saved_again(patch):
    assert_plays_and_is_current(patch, 3)
    reopen()
    assert_plays_and_is_current(bpy.data.objects["Patch"], 3)


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [("Buoy Rope", "flotsam.rope.length", 1), ("Oil", "flotsam.liquid.density", 700)],
)
def test_an_edit_makes_it_stale(patch, name, path, value):
    owner, _, setting = path.rpartition(".")
    setattr(bpy.data.objects[name].path_resolve(owner), setting, value)
    assert f'"{name}" changed' in checking.staleness(bpy.context, patch)


def test_it_resumes_on_the_course_that_it_had(patch):
    cache = cache_of(patch)
    stored = [cache.particles(frame).position for frame in cache.frames]
    bpy.ops.flotsam.resume()
    assert_plays_and_is_current(patch, 8)
    for frame, position in enumerate(stored, 1):
        assert np.array_equal(cache.particles(frame).position, position)
    assert (cache.particles(8).source == OIL).sum() == OIL_PARTICLES
    assert buoy_on(8) == pytest.approx(BUOY_AT_END, abs=0.025)  # A quarter of a spacing.
    rope = bpy.data.objects["Buoy Rope"]
    span = np.linalg.norm(buoy_on(8) - rope.location)
    assert span == pytest.approx(rope.flotsam.rope.length, rel=0.01)


def test_it_remeshes(patch):
    cache = cache_of(patch)
    coarse = len(cache.surface(3).vertices)
    patch.flotsam.domain.surface_detail *= 2
    bpy.ops.flotsam.remesh()
    assert len(cache.surface(3).vertices) > 2 * coarse
    assert_plays_and_is_current(patch, 3)


def test_it_is_freed(patch):
    cache_dir = cache_of(patch).cache_dir
    bpy.ops.flotsam.free()
    assert remarks(patch) == ""
    assert buoy_on(3) == pytest.approx(BUOY_AS_MODELLED)
    assert [each.type for each in bpy.data.objects["Ocean"].modifiers] == ["OCEAN"]
    objects = ["Buoy", "Buoy Rope", "Buoy Rope End", "Ocean", "Oil", "Patch"]
    assert sorted(bpy.data.objects.keys()) == objects
    bpy.ops.wm.save_mainfile()
    assert list(cache_dir.iterdir()) == []
