"""A saved file always plays, and the last finished bake stays until the next is whole."""

import os
import shutil
from functools import partial
from pathlib import Path

import bpy
import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.bake.store.limits import needs_of
from flotsam.bridge.session import attachment, baking, checking, jobs
from flotsam.cli.commands import main
from jobs import content
from props import (
    bake_quickly,
    begun,
    cache_of,
    cube,
    dam_break,
    extracted,
    key,
    poses,
    problems,
    remarks,
    shown,
)
from render_node import RenderNode

pytestmark = pytest.mark.usefixtures("blender")


@pytest.fixture(scope="module")
def saved_view():
    with RenderNode() as node:
        yield lambda: node.shown(bpy.data.filepath, range(1, 5))


def revert():
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    return bpy.data.objects["Tank"]


def folders(tmp_path, pattern):
    return len(list(tmp_path.rglob(pattern)))


def rebake(tank):
    tank.flotsam.domain.viscosity = 3
    bpy.ops.flotsam.bake()


def rebake_on_a_farm(tank):
    tank.flotsam.domain.viscosity = 3
    bpy.ops.flotsam.export_job()
    assert main(["bake", str(cache_of(tank).cache_dir)]) == 0
    bpy.ops.flotsam.load_bake()


def remesh(tank):
    tank.flotsam.domain.surface_detail = 3
    bpy.ops.flotsam.remesh()


def resume_with_another_surface(tank):
    tank.flotsam.domain.surface_detail, tank.flotsam.domain.frame_end = 2, 6
    bpy.ops.flotsam.resume()


@pytest.mark.parametrize("change", [rebake, rebake_on_a_farm, remesh, resume_with_another_surface])
def test_what_the_saved_file_plays_stays_until_it_is_saved_again(change, saved_view, tmp_path):
    tank, *_ = dam_break(frames=4)
    bake_quickly()
    bpy.ops.wm.save_mainfile(compress=change is remesh)
    before = saved_view()
    assert all(before["Tank Surface"])
    change(tank)
    assert saved_view() == before
    assert folders(tmp_path, "surface-*") == 2
    bpy.ops.wm.save_mainfile()
    assert all(after := saved_view()["Tank Surface"])
    assert after != before["Tank Surface"]
    assert (folders(tmp_path, "surface-*"), folders(tmp_path, "bake-*")) == (1, 1)


def test_a_render_node_sees_that_a_bake_is_gone(saved_view):
    dam_break(frames=4)
    cache = bake_quickly()
    bpy.ops.wm.save_mainfile()
    assert all(saved_view()["Tank Surface"])
    shutil.rmtree(cache.folder)
    assert not any(saved_view()["Tank Surface"])


def test_the_free_button_leaves_the_saved_file_its_bake(saved_view, tmp_path):
    tank, *_ = dam_break(frames=4)
    cache = bake_quickly()
    bpy.ops.wm.save_mainfile()
    before = saved_view()
    bpy.ops.flotsam.free(use_wait_for_save=True)
    assert "its files go when you save" in remarks(tank)
    assert (cache.frames, saved_view()) == ([], before)
    revert().flotsam.domain.frame_end = 5
    bpy.ops.flotsam.resume()
    assert cache.frames == [1, 2, 3, 4, 5]
    bpy.ops.flotsam.free(use_wait_for_save=True)
    bpy.ops.wm.save_mainfile()
    assert not (tmp_path / "flotsam_cache").exists()


def test_after_a_stop_the_artist_can_go_back_and_forth(tmp_path):
    tank, _, crate = dam_break(frames=8)
    cache, settings = bake_quickly(), tank.flotsam.domain
    finished, path = content(cache.cache_dir), poses(crate, range(1, 9))
    with pytest.raises(RuntimeError, match="has no other bake"):
        bpy.ops.flotsam.restore_bake()
    bpy.context.scene.frame_set(1)
    crate.location.x, crate.rotation_euler.z, crate.name = 0.9, 0.4, "Box"
    settings.frame_end = 900
    begun(tank).stop()
    begun(tank).stop()  # A second one that is stopped does not displace the finished one.
    assert checking.recent_other_bake(tank) == "Kept: a finished bake, 1 to 8"
    stopped, count = cache.folder, len(cache.frames)
    bpy.ops.flotsam.restore_bake()
    assert (content(cache.cache_dir), settings.baked_frames[:]) == (finished, (1, 8))
    assert np.allclose(shown(settings.surface_object, 8), cache.surface(8).vertices)
    assert np.allclose(poses(crate, range(1, 9)), path, atol=1e-5)
    assert '"Box" changed since the bake' in problems()
    settings.frame_end = count + 2
    bpy.ops.flotsam.resume()  # Only the stopped bake fits the scene.
    assert (cache.folder, len(cache.frames)) == (stopped, count + 2)
    assert (checking.recent_other_bake(tank), folders(tmp_path, "bake-*")) == ("", 1)


def test_a_bake_that_was_never_saved_outlasts_work_on_the_saved_one():
    tank, *_ = dam_break(frames=3)
    cache = bake_quickly()
    bpy.ops.wm.save_mainfile()
    rebake(tank)
    unsaved = cache.particles(3).position
    remesh(tank := revert())
    assert not np.array_equal(cache.particles(3).position, unsaved)
    assert np.allclose(shown(tank.flotsam.domain.surface_object, 3), cache.surface(3).vertices)
    bpy.ops.flotsam.restore_bake()
    assert np.allclose(shown(tank.flotsam.domain.particles_object, 3), unsaved)


def test_free_takes_the_kept_bake_too(tmp_path):
    tank, *_ = dam_break(frames=3)
    bake_quickly()
    tank.flotsam.domain.frame_end = 900
    bake = begun(tank)
    bake.stop()
    stake = attachment.lost_by_free(tank)
    assert stake.frames == 3 + bake.run.done
    size = sum(path.stat().st_size for path in (tmp_path / "flotsam_cache").rglob("*.*"))
    assert stake.size == pytest.approx(size, rel=0.02)
    assert str(stake._replace(frames=1200, size=76.2e9, seconds=5400)) == (
        "1,200 frames in 2 bakes, 76.2 GB and 90 minutes of simulating"
    )
    bpy.ops.flotsam.free()
    assert not (tmp_path / "flotsam_cache").exists()


def test_only_a_bake_of_an_unchanged_scene_is_questioned(blender):
    tank, water, _ = dam_break(frames=3)
    assert not checking.repeated_by_bake(blender, tank)
    cache = bake_quickly()
    stake = checking.repeated_by_bake(blender, tank)
    assert stake.frames == 3
    assert stake.seconds == pytest.approx(sum(cache.stats(f)["solve_s"] for f in cache.frames))
    water.location.z += 0.1
    assert not checking.repeated_by_bake(blender, tank)


def test_a_disk_that_cannot_hold_both_bakes_loses_none_unasked(blender, monkeypatch, tmp_path):
    tank, *_ = dam_break(frames=6)
    cache, scene = bake_quickly(), extracted()
    first, usage = cache.folder, shutil.disk_usage(tmp_path)
    needed, held = needs_of(scene, scene.spacing, 6).disk, attachment.lost_by_free(tank).size
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=needed - held / 2))
    with pytest.raises(jobs.NoRoomForBoth, match="or free its earlier bake first") as refusal:
        baking.Bake(blender, tank)
    assert (refusal.value.loss.frames, len(cache.frames)) == (6, 6)
    freeing = partial(jobs.anew, frees_first=True)
    tank.flotsam.domain.frame_end = 600
    with pytest.raises(FlotsamError, match="free; raise its spacing"):
        baking.Bake(blender, tank, freeing)
    assert len(cache.frames) == 6
    tank.flotsam.domain.frame_end = 6
    bake = baking.Bake(blender, tank, freeing)
    assert not first.exists()
    bake.wait()
    assert np.allclose(shown(tank.flotsam.domain.particles_object, 6), cache.particles(6).position)


@pytest.mark.parametrize("has_bake", [False, True])
def test_a_bake_that_is_killed_in_its_pre_roll_can_be_resumed(blender, has_bake):
    tank, *_ = dam_break(frames=2)
    if has_bake:
        bake_quickly()
    tank.flotsam.domain.pre_roll, tank.flotsam.domain.spacing = 4, 0.08
    bake = baking.Bake(blender, tank)
    bake.run.worker.kill()
    with pytest.raises(FlotsamError, match="and resume"):
        bake.wait()
    bpy.ops.flotsam.resume()
    assert tank.flotsam.domain.baked_frames[:] == (1, 2)
    assert cache_of(tank).particles(1).position[:, 0].max() > 1


def started(frame):
    """A dam break that goes on from a frame with a thicker liquid, and what it showed before."""
    tank, _, crate = dam_break(frames=12)
    key(cube("Gate", (1, 0.2, 0.3), (0.05, 0.3, 0.2), "OBSTACLE"), "location", {1: 1, 12: 0.9}, 0)
    bake_quickly()
    before = view_of(tank, crate, range(1, frame))
    bpy.ops.flotsam.start_from_frame(frame=frame)
    tank.flotsam.domain.viscosity = 2
    return tank, crate, before


def view_of(tank, crate, frames):
    surface = tank.flotsam.domain.surface_object
    return [shown(surface, f).tobytes() for f in frames], poses(crate, frames).round(4).tolist()


@pytest.mark.parametrize("has_links", [True, False])
def test_a_bake_from_a_frame_keeps_the_frames_before_it(has_links, monkeypatch, tmp_path):
    def link(*_):
        raise PermissionError

    if not has_links:  # As on exFAT.
        monkeypatch.setattr(os, "link", link)
    tank, crate, before = started(8)
    crate.name = "Renamed"
    for tank.flotsam.domain.vorticity in (0, 1):
        cache = bake_quickly()
        assert cache.frames == list(range(1, 13))
        assert view_of(tank, crate, range(1, 8)) == before
    assert (problems(), folders(tmp_path, "bake-*")) == ("", 1)
    assert main(["info", str(cache.cache_dir)]) == 0
    bpy.ops.flotsam.free()
    assert not (tmp_path / "flotsam_cache").exists()


@pytest.mark.parametrize("frame", [4, 10])
def test_a_second_start_keeps_all_that_lies_before_it(frame):
    tank, crate, _ = started(7)
    bake_quickly()
    before = view_of(tank, crate, range(1, frame))
    bpy.ops.flotsam.start_from_frame(frame=frame)
    tank.flotsam.domain.spacing = 0.04
    cache = bake_quickly()
    assert view_of(tank, crate, range(1, frame)) == before
    assert len(cache.particles(frame).id) > 1.8 * len(cache.particles(frame - 1).id)


def test_the_frames_before_a_start_are_remeshed_and_mended():
    tank, *_ = started(6)
    cache, settings = cache_of(tank), tank.flotsam.domain
    settings.use_whitewater = True
    bpy.ops.flotsam.bake()
    assert cache.surface(2).foam is not None
    coarse = len(shown(settings.surface_object, 3))
    remesh(tank)
    assert len(shown(settings.surface_object, 3)) > 2 * coarse
    whole = content(cache.cache_dir)
    for name in ("frames/2.json", "particles/4.archive"):
        Path(cache.folder, name).unlink()
    assert "Frame 2 is missing or cut off; resume" in problems()
    assert main(["info", str(cache.cache_dir)]) == 1
    bpy.ops.flotsam.resume()
    assert (content(cache.cache_dir), problems()) == (whole, "")


@pytest.mark.long
def test_a_farm_meshes_the_frames_before_a_start():
    tank, *_ = started(6)
    cache = bake_quickly()
    assert (
        main(["mesh", str(cache.cache_dir), "--set", "use_whitewater=true", "--workers", "1"]) == 0
    )
    bpy.ops.flotsam.load_bake()
    assert all(cache.surface(frame).foam is not None for frame in range(1, 13))
    assert (tank.flotsam.domain.baked_frames[:], problems()) == ((1, 12), "")


def test_a_start_that_opens_the_shot_has_no_frames_before_it():
    tank, *_ = started(6)
    tank.flotsam.domain.frame_start = 3
    assert bake_quickly().frames[0] == 3
    tank.flotsam.domain.frame_start = 6  # Frames 3 to 5 of that bake do not lead up to the start.
    assert bake_quickly().frames[0] == 6
