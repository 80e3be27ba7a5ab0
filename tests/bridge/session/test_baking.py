"""Bake and Free, as a script calls them."""

import shutil
import time

import bpy
import numpy as np
import pytest
from flotsam.bridge.session import baking
from props import cache_of, cube, dam_break, shown, snapshot

pytestmark = pytest.mark.usefixtures("blender")


def assert_follows_cache(obj, first, cache):
    for frame in cache.frames:
        bpy.context.scene.frame_set(frame)
        assert np.allclose(obj.matrix_world, cache.moves(frame)[obj.name] @ first, atol=1e-4)


def test_a_bake_plays_and_free_puts_everything_back(tmp_path):
    tank, _, crate = dam_break()
    crate.rotation_euler.z = 0.3
    crate.keyframe_insert("rotation_euler", frame=1)
    crate.keyframe_insert("color", frame=1)
    before, first = snapshot(), np.array(crate.matrix_world)
    bpy.ops.flotsam.bake()
    cache, settings = cache_of(tank), tank.flotsam.domain
    assert cache.frames == list(range(1, 11))
    assert len(cache.particles(1).id) == 8**3
    assert cache.stats(10)["steps"] > 1
    assert np.allclose(shown(settings.particles_object, 7), cache.particles(7).position)
    assert np.allclose(shown(settings.surface_object, 7), cache.surface(7).vertices)
    assert np.allclose(shown(settings.surface_object, 7, "velocity"), cache.surface(7).velocity)
    assert_follows_cache(crate, first, cache)
    assert crate.location.x > 0.65
    bpy.context.scene.frame_set(1)
    bpy.ops.flotsam.free()
    assert snapshot() == before
    assert [path.name for path in tmp_path.iterdir()] == ["shot.blend"]
    assert not settings.cache_dir


def test_baking_again_starts_from_the_artists_scene_and_keeps_their_material():
    tank, *_ = dam_break()
    bpy.ops.flotsam.bake()
    last, surface = cache_of(tank).particles(10).position, tank.flotsam.domain.surface_object
    surface.data.materials[0] = milk = bpy.data.materials.new("Milk")
    bpy.context.scene.frame_set(10)
    bpy.ops.flotsam.bake()
    assert np.array_equal(cache_of(tank).particles(10).position, last)
    assert tank.flotsam.domain.surface_object.active_material == milk
    assert len(list(cache_of(tank).cache_dir.glob("bake-*"))) == 1


def test_a_mirrored_body_under_a_moving_parent_follows_the_solver():
    tank, _, crate = dam_break()
    crate.parent = parent = cube("Rig", (0, 0, 0), 1, "NONE")
    crate.scale.y *= -1
    for frame, parent.location.z in ((10, 3), (1, 0)):
        parent.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    first = np.array(crate.matrix_world)
    bpy.ops.flotsam.bake()
    assert_follows_cache(crate, first, cache_of(tank))


def test_a_keyframed_obstacle_pushes_the_liquid():
    tank, _, paddle = dam_break(frames=12)
    paddle.flotsam.role, paddle.scale = "OBSTACLE", (0.05, 0.6, 2)
    for frame, paddle.location.x in ((12, 0.3), (1, 0.425)):
        paddle.keyframe_insert("location", frame=frame)
    bpy.ops.flotsam.bake()
    x, _, z = cache_of(tank).particles(12).position.T
    assert x.max() < 0.275
    assert z.mean() == pytest.approx(0.2 * 0.4 / 0.275, rel=0.1)


def test_stopping_keeps_the_frames_that_have_arrived(blender):
    tank, *_ = dam_break(frames=10_000)
    bake = baking.Bake(blender, tank)
    while bake.poll() and bake.run.done < 3:
        time.sleep(0.02)
    assert len(shown(tank.flotsam.domain.particles_object, 3)) == 8**3
    bpy.ops.flotsam.stop()
    assert not baking.running
    assert 3 <= tank.flotsam.domain.baked_frames[1] == cache_of(tank).frames[-1] < 10_000


def test_a_moved_project_plays_and_frees_its_own_cache(tmp_path, tmp_path_factory):
    dam_break(frames=3)
    bpy.ops.flotsam.bake()
    bpy.ops.wm.save_mainfile()
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "水 {a} #1")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "shot.blend"))
    assert len(shown(bpy.data.objects["Tank Surface"], 3))
    bpy.ops.flotsam.free()
    assert not [*moved.rglob("*.ply"), *moved.rglob("*.archive")]
    assert (
        len(list(tmp_path.glob("**/surface-*/?.ply")))
        == len(list(tmp_path.rglob("*.archive")))
        == 3
    )


def test_free_leaves_other_files_in_the_cache_folder(tmp_path):
    tank, *_ = dam_break(frames=2)
    tank.flotsam.domain.cache_dir = str(tmp_path)
    (tmp_path / "1.ply").touch()
    bpy.ops.flotsam.bake()
    bpy.ops.flotsam.free()
    assert {path.name for path in tmp_path.iterdir()} == {"1.ply", "shot.blend"}


def test_freeing_a_duplicate_spares_the_original():
    tank, *_ = dam_break(frames=2)
    bpy.ops.flotsam.bake()
    bpy.context.collection.objects.link(twin := tank.copy())
    bpy.context.view_layer.objects.active = twin
    bpy.ops.flotsam.free()
    assert cache_of(tank).frames == [1, 2]
    assert tank.flotsam.domain.surface_object


def no_domain(tank, water, crate):
    tank.flotsam.role = "NONE"


def no_liquid(tank, water, crate):
    water.flotsam.role = "NONE"


def empty_mesh(tank, water, crate):
    crate.data.clear_geometry()


def liquid_outside(tank, water, crate):
    water.location.z = 5


def buried_liquid(tank, water, crate):
    crate.location, crate.scale = water.location, water.scale


def flat_body(tank, water, crate):
    crate.scale.z = 0


def unwritable_cache(tank, water, crate):
    tank.flotsam.domain.cache_dir = "//shot.blend/cache"


def too_fine(tank, water, crate):
    tank.flotsam.domain.spacing = 1e-5


def backwards(tank, water, crate):
    tank.flotsam.domain.frame_end = -5


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (no_domain, '"Scene" has no domain; give'),
        (no_liquid, '"Tank" holds no liquid; give'),
        (empty_mesh, '"Crate" has no faces; give'),
        (liquid_outside, '"Water" lies outside "Tank"; move'),
        (buried_liquid, '"Water" lies inside the solid "Crate"; move'),
        (flat_body, '"Crate" has no volume to weigh; close'),
        (unwritable_cache, r'Cannot write to ".*shot.blend.cache" .*; pick'),
        (too_fine, '"Tank" is too fine .*; raise'),
        (backwards, '"Tank" ends before it starts; raise'),
    ],
)
def test_bad_input_gets_a_sentence_and_changes_nothing(spoil, message, tmp_path):
    spoil(*dam_break())
    before = snapshot()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.flotsam.bake()
    assert snapshot() == before
    assert [path.name for path in tmp_path.iterdir()] == ["shot.blend"]
