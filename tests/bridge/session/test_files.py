"""A bake among the artist's files: saving, changing, resuming and handing over."""

import os
import time
from pathlib import PureWindowsPath

import bpy
import flotsam
import numpy as np
import psutil
import pytest
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.session import checking
from flotsam.bridge.session.paths import as_stored
from flotsam.cli.commands import main
from jobs import command, content
from props import (
    bake_quickly,
    begun,
    cache_of,
    cube,
    dam_break,
    key,
    problems,
    remarks,
    shown,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("blender")


def test_resume_extends_a_bake_after_reopening_and_refuses_a_changed_scene(blender, tmp_path):
    tank, *_ = dam_break(frames=8)
    bpy.ops.flotsam.bake()
    whole, tank.flotsam.domain.frame_end = content(cache_of(tank).cache_dir), 4
    bpy.ops.flotsam.bake()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    tank, crate = bpy.data.objects["Tank"], bpy.data.objects["Crate"]
    tank.flotsam.domain.frame_end = 8
    assert problems() == ""
    tank.flotsam.domain.vorticity, crate.flotsam.body.density = 1, 600
    assert '"Vorticity", "Crate" changed since the bake' in checking.staleness(blender, tank)
    with pytest.raises(RuntimeError, match='"Vorticity", "Crate" changed since the bake; undo'):
        bpy.ops.flotsam.resume()
    tank.flotsam.domain.vorticity, crate.flotsam.body.density = 0, 500
    bpy.ops.flotsam.resume()
    assert content(cache_of(tank).cache_dir) == whole
    assert np.allclose(
        shown(tank.flotsam.domain.particles_object, 8), cache_of(tank).particles(8).position
    )
    assert problems() == ""
    os.truncate(cache_of(tank).folder / "particles" / "6.archive", 400)
    assert "Frame 6 is missing or cut off; resume" in problems()


def test_an_obstacle_that_arrives_after_the_first_end_still_stops_bodies(blender):
    tank, _, crate = dam_break(frames=3)
    crate.location.x = 1.0
    key(
        cube("Ram", (3, 0.2, 0.1), (0.2, 0.6, 0.3), "OBSTACLE"),
        "location",
        {4: 3, 6: 1.3, 12: 0.9},
        0,
    )
    bpy.ops.flotsam.bake()
    tank.flotsam.domain.frame_end = 12
    bpy.ops.flotsam.resume()
    blender.scene.frame_set(12)
    assert crate.location.x < 0.75


def test_remesh_changes_the_layers_alone_and_keeps_the_artists_work(blender):
    tank, *_ = dam_break()
    with pytest.raises(RuntimeError, match="has no bake to remesh"):
        bpy.ops.flotsam.remesh()
    bpy.ops.flotsam.bake()
    settings, cache = tank.flotsam.domain, cache_of(tank)
    surface, stats = settings.surface_object, cache.stats(10)
    surface.modifiers.new("Own", "SMOOTH")
    surface.data.materials[0] = own = bpy.data.materials.new("Own")
    coarse = len(shown(surface, 10))
    settings.surface_detail, settings.use_whitewater = 3, True
    assert "remesh to see it" in problems()
    for again in (bpy.ops.flotsam.remesh, bpy.ops.flotsam.bake):
        assert cache.stats(10) == stats
        again()
        assert len(shown(surface, 10)) > 3 * coarse
        assert len(shown(settings.whitewater_object, 10)) == len(cache.whitewater(10).position) > 0
        assert (surface.active_material, surface.modifiers[1].name) == (own, "Own")
        assert len(list(cache.folder.glob("surface-*"))) == 1


def test_a_file_saved_under_another_name_neither_replaces_nor_frees_the_first_ones_bake(tmp_path):
    tank, *_ = dam_break(frames=2)
    bpy.ops.flotsam.bake()
    bpy.ops.wm.save_mainfile()
    first = cache_of(tank)
    before = content(first.cache_dir)
    (tmp_path / "other").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other" / "take 2.blend"))
    assert len(shown(tank.flotsam.domain.surface_object, 2))
    tank.flotsam.domain.frame_end = 3
    bpy.ops.flotsam.bake()
    assert cache_of(tank).frames == [1, 2, 3]
    bpy.ops.flotsam.free()
    assert content(first.cache_dir) == before
    tank.flotsam.domain.cache_dir = str(first.cache_dir)
    with pytest.raises(RuntimeError, match=r'holds the bake of "shot\.blend"; free it there'):
        bpy.ops.flotsam.bake()


def test_a_bake_from_before_the_first_save_still_plays(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_DATAFILES", str(tmp_path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    dam_break(frames=2)
    bpy.ops.flotsam.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "first.blend"))
    assert len(shown(bpy.data.objects["Tank Surface"], 2))
    cache = cache_of(bpy.data.objects["Tank"])
    bpy.ops.flotsam.free()
    assert not cache.cache_dir.exists()


@pytest.mark.parametrize("folder", ["//水 {frame} #\\a b", "{folder}/$HOME %s"])
def test_names_stay_text(tmp_path, folder):
    tank, _, crate = dam_break(frames=2)
    tank.name, crate.name = "../{frame}\\水", 'a"]{0}/..'
    tank.flotsam.domain.cache_dir = folder if folder[0] == "/" else str(tmp_path / folder)
    bpy.ops.flotsam.bake()
    assert len(shown(tank.flotsam.domain.particles_object, 2)) == 8**3
    assert len(list(tmp_path.rglob("?.archive"))) == 2
    assert len(shown(tank.flotsam.domain.surface_object, 2)) > 8
    bpy.ops.flotsam.free()
    assert not [*tmp_path.rglob("*.ply"), *tmp_path.rglob("*.archive")]


def open_another_file(tank):
    bpy.ops.wm.read_homefile(use_empty=True)


def delete_the_domain(tank):
    bpy.data.objects.remove(tank)


@pytest.mark.parametrize("upset", [open_another_file, delete_the_domain])
def test_a_bake_that_loses_its_domain_stops_and_keeps_its_frames(upset):
    tank, *_ = dam_break(frames=10_000)
    bake, cache = begun(tank), cache_of(tank)
    with pytest.raises(RuntimeError, match="is baking already"):
        bpy.ops.flotsam.bake()
    upset(tank)
    assert not bake.poll()
    assert bake.run.worker.returncode is not None
    assert len(cache.particles(3).id) == 8**3


def test_an_undo_during_a_bake_is_safe():
    tank, *_ = dam_break(frames=60)
    before = snapshot()
    bpy.ops.ed.undo_push()
    bake = begun(tank)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bake.wait()
    tank = bpy.data.objects["Tank"]
    assert len(shown(tank.flotsam.domain.particles_object, 60)) == 8**3
    assert bpy.data.objects["Crate"].location.x != pytest.approx(0.6)
    bpy.context.scene.frame_set(1)
    bpy.ops.flotsam.free()
    assert snapshot() == before


def test_a_job_bakes_without_blender_and_loads_back(blender):
    tank, _, crate = dam_break()
    bpy.ops.flotsam.export_job()
    with pytest.raises(RuntimeError, match="holds no frames; bake the job there first"):
        bpy.ops.flotsam.load_bake()
    process = command("bake", cache_of(tank).cache_dir)
    assert "10/10" in process.communicate()[0]
    assert process.returncode == 0
    crate.location.y += 0.01
    with pytest.raises(RuntimeError, match='"Crate" is not as in the bake'):
        bpy.ops.flotsam.load_bake()
    crate.location.y = 0.2
    bpy.ops.flotsam.load_bake()
    assert len(shown(tank.flotsam.domain.surface_object, 10))
    assert crate.location.x > 0.65


def test_the_command_bakes_a_blend_and_saves_it(tmp_path, capsys):
    dam_break(frames=3)
    bpy.ops.wm.save_mainfile()
    assert main(["bake", str(tmp_path / "none.blend")]) == 1
    assert main(["bake", str(tmp_path / "shot.blend"), "--domain", "Pond"]) == 1
    assert 'has no domain named "Pond"' in capsys.readouterr().err
    assert main(["bake", str(tmp_path / "shot.blend")]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(shown(bpy.data.objects["Tank Surface"], 3))


@pytest.mark.long
def test_twenty_rounds_leave_nothing_behind(tmp_path):
    def traces():
        lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        handlers = sum(len(each) for each in lists if isinstance(each, list))
        own, menu = psutil.Process(), bpy.types.VIEW3D_MT_add.draw._draw_funcs
        return (
            snapshot(),
            len(bpy.data.user_map()),
            handlers,
            len(menu),
            own.children(),
            [(each.path, each.fd) for each in own.open_files()],
        )

    dam_break(frames=2)[0].flotsam.domain.use_surface = False
    before = traces()
    for _ in range(20):
        bpy.ops.flotsam.bake()
        bpy.ops.flotsam.free()
        flotsam.unregister()
        flotsam.register()
    assert traces() == before
    assert [path.name for path in tmp_path.iterdir()] == ["shot.blend"]


def test_the_command_refuses_a_file_from_a_newer_blender(tmp_path, capsys):
    dam_break(frames=2)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "new.blend"), compress=False)
    own = b"%d%02d" % bpy.app.version[:2]
    path.write_bytes(newer := path.read_bytes().replace(own, b"%d" % (int(own) + 1), 1))
    assert main(["bake", str(path)]) == 1
    assert "A newer Blender" in capsys.readouterr().err
    assert path.read_bytes() == newer
    assert not (tmp_path / "flotsam_cache").exists()


@pytest.mark.parametrize("compress", [False, True])
def test_a_bake_can_be_freed_once_no_file_plays_it(tmp_path, compress, capsys):
    dam_break(frames=2)
    cache = bake_quickly()
    bpy.ops.wm.save_mainfile(compress=compress)
    assert main(["free", str(cache.cache_dir)]) == 1
    assert 'because "shot.blend" plays it' in capsys.readouterr().err
    bpy.ops.wm.read_homefile(use_empty=True)
    tank, *_ = dam_break(frames=2)
    tank.flotsam.domain.cache_dir = str(cache.cache_dir)
    bpy.ops.flotsam.free()
    assert 'because "shot.blend" plays it' in remarks(tank)
    tank.flotsam.domain.cache_dir = str(cache.cache_dir)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=compress, copy=True)
    with pytest.raises(RuntimeError, match=r'that "shot\.blend" made; press Free'):
        bpy.ops.flotsam.bake()
    bpy.ops.flotsam.free()
    assert not cache.cache_dir.exists()


def test_a_bake_that_only_the_file_saved_afterwards_plays_is_freed(tmp_path):
    dam_break(frames=2)
    cache = bake_quickly()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "take 2.blend"))
    bpy.ops.flotsam.free()
    assert cache.frames == []


def test_a_bake_in_a_file_that_is_open_and_unsaved_is_not_freed_from_outside():
    dam_break(frames=2)
    process = command("free", (cache := bake_quickly()).cache_dir)
    assert 'because "shot.blend" plays it' in process.communicate()[0]
    assert cache.frames == [1, 2]


def test_a_deleted_domains_bake_is_freed_through_a_new_one():
    tank, _, crate = dam_break(frames=2)
    cache = bake_quickly()
    bpy.data.objects.remove(tank)
    cube("Pond", (0, 0, 0), 1, "DOMAIN").flotsam.domain.cache_dir = str(cache.cache_dir)
    bpy.ops.flotsam.free()
    assert (cache.frames, crate.animation_data, len(crate.constraints)) == ([], None, 0)


def test_a_folder_that_cannot_be_read_gets_a_sentence(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    dam_break(frames=2)[0].flotsam.domain.cache_dir = "//loop"
    for name in ("bake", "resume", "free", "export_job", "load_bake"):
        with pytest.raises(RuntimeError, match=r'^Error: Cannot read ".*loop'):
            getattr(bpy.ops.flotsam, name)()


def test_a_shares_path_is_not_stored_as_a_relative_one():
    assert as_stored(PureWindowsPath(r"\\studio\jobs\a\b")) == r"\\studio\jobs/a/b"
    assert as_stored(PureWindowsPath(r"C:\a\b")) == "C:/a/b"


@pytest.mark.parametrize(("spacing", "message"), [(1e-4, "is too fine"), (0.002, "which need")])
@pytest.mark.parametrize("role", ["LIQUID", "INFLOW"])
def test_a_scene_that_is_too_large_is_refused_before_its_frames_are_played(role, spacing, message):
    tank, water, crate = dam_break(frames=100_000)
    water.flotsam.role, crate.flotsam.role, tank.flotsam.domain.spacing = role, "OBSTACLE", spacing
    key(crate, "location", {1: 0.6, 9: 0.7}, 0)
    key(water.flotsam.inflow, "speed", {1: 0.5, 9: 0.0})
    played = set()
    bpy.app.handlers.frame_change_pre.append(lambda scene, _: played.add(scene.frame_current))
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.flotsam.bake()
    assert played == {1}


def test_keys_that_run_out_of_a_settings_range_are_foreseen_as_blender_plays_them():
    tank, water, _ = dam_break(frames=40)
    water.flotsam.role = "INFLOW"
    key(tank.flotsam.domain, "time_scale", {1: 1, 3: 0.1})
    channels_of(tank.animation_data).fcurves[0].extrapolation = "LINEAR"
    assert problems() == ""


def test_a_long_export_shows_its_progress(capsys):
    _, _, crate = dam_break(frames=30)
    crate.flotsam.role = "OBSTACLE"
    key(crate, "location", {1: 0.6, 9: 0.7}, 0)
    bpy.app.handlers.frame_change_pre.append(lambda *_: time.sleep(0.05))
    bpy.ops.flotsam.export_job()
    assert "Reading the scene" in capsys.readouterr().err


def test_a_new_frame_leaves_the_earlier_keys_alone():
    tank, _, crate = dam_break(frames=60)
    bake = begun(tank)
    points = channels_of(crate.animation_data).fcurves[0].keyframe_points
    points[0].easing, count = "EASE_OUT", len(points)
    bake.wait()
    assert (points[0].easing, count < len(points) == 60) == ("EASE_OUT", True)
