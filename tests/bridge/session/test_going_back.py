"""Going back to a bake from anywhere, and deleting it once nothing needs it."""

import json
import shutil

import bpy
import numpy as np
import pytest
from flotsam.bake.store import blend_files
from flotsam.bridge.session import attachment, checking
from jobs import bake_here
from props import activate, bake_quickly, begun, cache_of, cube, dam_break, problems, shown

pytestmark = pytest.mark.usefixtures("blender")


def count(folder, pattern="bake-*"):
    return len(list(folder.rglob(pattern)))


def stop_a_thicker_bake(tank):
    tank.flotsam.domain.viscosity, tank.flotsam.domain.frame_end = 2, 900
    begun(tank).stop()


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return activate(bpy.data.objects["Tank"])


@pytest.mark.parametrize("name", ["take 2.blend", "elsewhere/take 2.blend"])
def test_after_save_as_a_stopped_bake_can_be_gone_back_from(name, blender, tmp_path):
    tank, *_ = dam_break(frames=3)
    first, viscosity = bake_quickly(), tank.flotsam.domain.viscosity
    last = first.particles(3).position
    bpy.ops.wm.save_mainfile()
    (tmp_path / "elsewhere").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name))
    stop_a_thicker_bake(tank)
    stopped = cache_of(tank).folder
    assert stopped.parent != first.cache_dir
    bpy.ops.wm.save_mainfile()
    opened(tmp_path / "shot.blend")
    bpy.ops.flotsam.free()  # The second file still needs that bake.
    bpy.ops.wm.save_mainfile()
    settings = (tank := opened(tmp_path / name)).flotsam.domain
    assert checking.recent_other_bake(tank) == "Kept: a finished bake, 1 to 3"
    bpy.ops.flotsam.restore_bake()
    assert np.allclose(shown(settings.particles_object, 3), last)
    assert '"Viscosity" changed' in checking.staleness(blender, tank)
    settings.viscosity, settings.frame_end = viscosity, 3
    assert problems() == ""
    bpy.ops.flotsam.restore_bake()
    assert cache_of(tank).folder == stopped
    bpy.ops.flotsam.free()
    assert not count(tmp_path, "flotsam_cache")


def test_a_bake_that_was_freed_and_not_saved_so_is_kept_like_any_other(tmp_path):
    dam_break(frames=3)
    finished = bake_quickly().folder
    bpy.ops.wm.save_mainfile()
    bpy.ops.flotsam.free(use_wait_for_save=True)
    stop_a_thicker_bake(tank := opened(tmp_path / "shot.blend"))
    bpy.ops.wm.save_mainfile()
    bpy.ops.flotsam.restore_bake()
    assert cache_of(tank).folder == finished
    tank.flotsam.domain.frame_end, tank.flotsam.domain.viscosity = 2, 1
    bake_quickly()
    bpy.ops.wm.save_mainfile()
    assert count(tmp_path) == 1


def test_a_start_holds_no_bake_on_the_disk(tmp_path):
    tank, *_ = dam_break(frames=4)
    bake_quickly()
    bpy.ops.wm.save_mainfile()
    bpy.ops.flotsam.start_from_frame(frame=3)
    assert bake_quickly().frames == [1, 2, 3, 4]
    linked = sum(
        {path.stat().st_ino: path.stat().st_size for path in tmp_path.glob("*/*/*/**/*.*")}.values()
    )
    assert attachment.lost_by_free(tank).size == linked
    bpy.ops.wm.save_mainfile()
    assert count(tmp_path) == 1


def test_an_old_surface_goes_though_another_tank_has_one_of_its_name(tmp_path):
    tank, *_ = dam_break(frames=2)
    cube("Pond", (0.2, 3.2, 0.1), 0.2, "LIQUID")
    other = cube("Basin", (0.3, 3.2, 0.2), (0.6, 0.4, 0.4), "DOMAIN")
    other.flotsam.domain.spacing, other.flotsam.domain.frame_end = 0.05, 2
    bake_quickly()
    activate(tank)
    assert bake_quickly().layers == cache_of(other).layers
    bpy.ops.wm.save_mainfile()
    tank.flotsam.domain.surface_detail = 2
    bake_quickly()
    assert count(tmp_path, "surface-*") == 3
    bpy.ops.wm.save_mainfile()
    assert count(tmp_path, "surface-*") == 2
    assert all(len(shown(each.flotsam.domain.surface_object, 2)) for each in (tank, other))


def test_two_files_that_come_from_a_freed_one_can_both_bake(tmp_path):
    dam_break(frames=2)
    bake_quickly()
    bpy.ops.wm.save_mainfile()
    bpy.ops.flotsam.free(use_wait_for_save=True)
    bpy.ops.wm.save_mainfile()
    shutil.copy(tmp_path / "shot.blend", tmp_path / "copy.blend")
    for name in ("shot.blend", "copy.blend"):
        opened(tmp_path / name)
        bake_quickly()
        bpy.ops.wm.save_mainfile()
    assert count(tmp_path) == 2


def test_a_farm_spares_the_bake_of_a_file_that_it_cannot_see(tmp_path):
    tank, *_ = dam_break(frames=2)
    first = bake_quickly().folder
    tank.flotsam.domain.viscosity = 2
    bpy.ops.flotsam.export_job()
    notes = {str(tmp_path / "not mounted" / "shot.blend"): ["Tank", "workstation", 1]}
    (first / blend_files.NOTES).write_text(json.dumps(notes), encoding="utf-8")
    bake_here(first.parent)
    assert count(tmp_path) == 2
    bpy.ops.flotsam.free()
    assert not count(tmp_path)


def test_a_farm_does_not_simulate_the_saved_files_bake_again(tmp_path):
    tank, *_ = dam_break(frames=2)
    saved = bake_quickly().folder
    bpy.ops.wm.save_mainfile()
    tank.flotsam.domain.viscosity = 2
    bake_quickly()
    opened(tmp_path / "shot.blend")
    assert bake_quickly().folder == saved


def test_a_free_that_is_undone_gives_the_cache_its_bake_back():
    dam_break(frames=2)
    cache = bake_quickly()
    bpy.ops.wm.save_mainfile()
    bpy.ops.ed.undo_push()
    bpy.ops.flotsam.free(use_wait_for_save=True)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bpy.ops.wm.save_mainfile()
    assert cache.frames == [1, 2]
