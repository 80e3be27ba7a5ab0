"""What a release stored opens in every later one. The fixtures are never made again."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from flotsam import Cache
from flotsam.bake.store.checkpoint import load_checkpoint
from flotsam.bake.store.job import load_job
from flotsam.bridge.session import baking, checking, jobs
from flotsam.cli.commands import main
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.simulation import Simulation
from props import cache_of, key, keys_of, poses, problems, remarks, shown

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def tank(blender, tmp_path):
    project = shutil.copytree(FIXTURES / "format-1", tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    return bpy.data.objects["Tank"]


def test_format_1_is_read_whole(tank):
    cache, settings = cache_of(tank), tank.flotsam.domain
    points, surface = cache.particles(3), cache.surface(3)
    assert cache.frames == [1, 2, 3]
    assert len(points.id) == cache.stats(3)["particles"] == 132
    assert points.position.mean(axis=0) == pytest.approx((0.3837, 0.1998, 0.2025), abs=1e-4)
    assert Mesh(surface.vertices, surface.triangles).signed_volume == pytest.approx(
        0.0709, abs=1e-4
    )
    assert len(cache.whitewater(3).life) == 55
    assert cache.moves(3)["Crate"][0, 3] == pytest.approx(0.1327, abs=1e-4)
    assert (settings.method, settings.vorticity, settings.use_wall_pos_x) == ("PBF", 0.5, False)
    assert bpy.data.objects["Crate"].flotsam.body.density == 300
    assert main(["info", str(cache.cache_dir)]) == 0


def test_format_1_plays_resumes_and_is_freed(tank):
    cache, settings, crate = cache_of(tank), tank.flotsam.domain, bpy.data.objects["Crate"]
    third = cache.particles(3).position
    assert np.allclose(shown(settings.particles_object, 3), third)
    assert len(shown(settings.surface_object, 3)) == len(cache.surface(3).vertices)
    assert crate.matrix_world.translation[:] == pytest.approx(
        (cache.moves(3)["Crate"] @ (0.55, 0.2, 0.12, 1))[:3], abs=1e-5
    )
    assert problems() == ""
    settings.frame_end = 5
    bpy.ops.flotsam.resume()
    assert cache.frames == [1, 2, 3, 4, 5]
    assert np.array_equal(cache.particles(3).position, third)
    bpy.ops.flotsam.free()
    assert cache.frames == []
    assert crate.location[:] == pytest.approx((0.55, 0.2, 0.12))


@pytest.fixture
def stopped(blender, tmp_path):
    """Five of twelve frames, with an inflow and a body that has keys, a constraint and a driver."""
    project = shutil.copytree(FIXTURES / "format-1-stopped", tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    return bpy.data.objects["Tank"], bpy.data.objects["Crate"]


def assert_plays(tank, crate, frames):
    cache, settings = cache_of(tank), tank.flotsam.domain
    assert cache.frames == list(frames)
    for frame in frames:
        assert np.allclose(shown(settings.particles_object, frame), cache.particles(frame).position)
        assert np.allclose(shown(settings.surface_object, frame), cache.surface(frame).vertices)
        place = cache.moves(frame)["Crate"] @ (0.6, 0.21, 0.3, 1)
        assert crate.matrix_world.translation[:] == pytest.approx(place[:3], abs=1e-5)


def assert_is_as_the_artist_made_it(crate):
    heights = [each[:2] for each in keys_of(crate.animation_data.action)["location", 2]]
    assert (crate.rotation_mode, heights) == ("XYZ", [(1, 0.3), (3, 0.25), (20, 0.6)])
    assert poses(crate, [3])[0, :3, 3] == pytest.approx((0.6, 0.21, 0.25))
    assert [each.enabled for each in crate.constraints] == [True]
    assert not any(each.mute for each in crate.animation_data.drivers)


@pytest.mark.parametrize("is_resumed", [True, False])
def test_a_stopped_bake_of_format_1_plays_resumes_remeshes_and_is_freed(stopped, is_resumed):
    tank, crate = stopped
    cache, frames = cache_of(tank), range(1, 13 if is_resumed else 6)
    stored = {path: path.read_bytes() for path in cache.folder.glob("[fp]*/*")}
    assert_plays(tank, crate, range(1, 6))
    assert problems() == ""
    if is_resumed:
        bpy.ops.flotsam.resume()
        assert cache.stats(12)["emitted"] > 2 * cache.stats(5)["emitted"] > 0
    bpy.ops.flotsam.remesh()  # With the settings as they are, it applies the present mesher.
    assert cache.surface(5).foam.shape == cache.surface(5).vorticity.shape
    settings = tank.flotsam.domain
    shader, player = (
        settings.surface_object.active_material,
        settings.whitewater_object.modifiers[0],
    )
    assert "foam" in {getattr(node, "attribute_name", "") for node in shader.node_tree.nodes}
    assert "Foam Size" in player.node_group.nodes
    coarse, tank.flotsam.domain.surface_detail = len(cache.surface(5).vertices), 2
    bpy.ops.flotsam.remesh()
    assert len(cache.surface(5).vertices) > 2 * coarse
    assert_plays(tank, crate, frames)
    assert problems() == ""
    assert {path: path.read_bytes() for path in stored} == stored
    bpy.ops.flotsam.free()
    assert_is_as_the_artist_made_it(crate)
    assert (remarks(tank), list(cache.cache_dir.iterdir())) == ("", [])
    assert sorted(bpy.data.objects.keys()) == ["Crate", "Tank", "Tap", "Water"]
    assert sorted(bpy.data.actions.keys()) == ["CrateAction", "TapAction"]
    assert [*bpy.data.materials, *bpy.data.node_groups] == []


@pytest.mark.parametrize("plan", [jobs.remeshed, jobs.resumed, None])
def test_a_remesh_that_is_stopped_or_an_export_leaves_format_1_its_layers(stopped, plan):
    tank, crate = stopped
    stored = {path: path.read_bytes() for path in cache_of(tank).folder.glob("*-*/*")}
    if plan:
        baking.Bake(bpy.context, tank, plan).stop()
    else:
        bpy.ops.flotsam.export_job()
        bpy.ops.flotsam.load_bake()
    assert {path: path.read_bytes() for path in stored} == stored != {}
    assert_plays(tank, crate, range(1, 6))


def test_an_edit_outdates_a_bake_of_format_1(stopped):
    tank, _ = stopped
    bpy.data.objects["Tap"].location.z += 0.1
    assert '"Tap" changed' in checking.staleness(bpy.context, tank)


def test_work_on_a_body_of_format_1_outlives_free(stopped):
    tank, crate = stopped
    crate.constraints[0].name = "Mine"
    key(crate, "color", {5: 0.5}, 1)
    key(crate, "location", {30: 3}, 2)
    edited = crate.animation_data.action
    bpy.ops.flotsam.free()
    assert_is_as_the_artist_made_it(crate)
    assert ("color", 1) in keys_of(crate.animation_data.action)
    assert edited.use_fake_user
    assert f'"{edited.name}" has your edits' in remarks(tank)


def test_a_key_over_a_baked_one_in_a_pushed_down_action_of_format_1_is_kept(stopped):
    tank, crate = stopped
    key(crate, "location", {3: 3}, 2)
    animation = crate.animation_data
    strip = animation.nla_tracks.new().strips.new("Take", 1, edited := animation.action)
    animation.action, strip.action_slot = None, edited.slots[0]
    bpy.ops.flotsam.free()
    assert_is_as_the_artist_made_it(crate)
    assert not animation.nla_tracks
    assert f'"{edited.name}" has your edits' in remarks(tank)


def test_a_new_action_on_a_body_of_format_1_and_its_earlier_one_both_stay(stopped):
    tank, crate = stopped
    crate.animation_data.action = None
    key(crate, "location", {1: 0.5, 2: 0.6}, 0)
    new = crate.animation_data.action
    bpy.ops.flotsam.free()
    assert crate.animation_data.action == new
    assert bpy.data.actions["CrateAction"].use_fake_user
    assert 'it had "CrateAction" before the bake' in remarks(tank)


def test_every_array_of_a_version_1_checkpoint_reaches_the_solver():
    folder = Cache(FIXTURES / "format-1-stopped" / "cache").folder
    restored = Simulation(load_job(folder), load_checkpoint(folder)).state()
    with np.load(folder / "state.npz") as arrays:
        stored = [arrays[name].tobytes() for name in arrays if name != "rigid"]
    assert (restored.pop("particle_density") == 1).all()  # It has none, so all count as bulk.
    assert (restored.pop("mass_share") == 1).all()  # Nor these, which take their starting values.
    assert not restored.pop("overloads").any()
    assert sorted(stored) == sorted(v.tobytes() for name, v in restored.items() if name != "rigid")
