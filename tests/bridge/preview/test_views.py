"""The set-up's view, Preview and Live."""

import tempfile
from pathlib import Path

import bpy
import flotsam
import numpy as np
import psutil
import pytest
from flotsam.bridge.edits.concerns import LIVE
from flotsam.bridge.edits.fingerprints import fingerprints_of
from flotsam.bridge.keys.baked_keys import curves_of
from flotsam.bridge.preview import views
from flotsam.bridge.preview.following import Follower
from flotsam.bridge.preview.reading import present_scene
from flotsam.bridge.session import checking
from flotsam.bridge.setup.rigid_bodies import add_joint
from flotsam.solver.live import LiveSimulation
from jobs import content, wait_for
from props import bake_quickly, cube, dam_break, key, poses, remarks, snapshot

pytestmark = pytest.mark.usefixtures("blender")


@pytest.fixture(autouse=True)
def _closed():
    yield
    views.close()


def until(condition):
    def holds():
        bpy.context.view_layer.update()
        views.poll(bpy.context)
        return condition()

    wait_for(holds)


def frames_on(count):
    """Live's picture, so many frames after it has heard the last edit."""
    view = views.current
    until(
        lambda: (
            view.picture
            and (view.picture["scene"], view.picture["serial"])
            == (view.link.scene, view.link.serial)
        )
    )
    last = view.picture["number"] + count
    until(lambda: view.picture["number"] >= last)
    return view.picture


def pool():
    tank = cube("Tank", (0.5, 0.2, 0.4), (1, 0.4, 0.8), "DOMAIN")
    tank.flotsam.domain.fill_level, tank.flotsam.domain.live_particles = 0.3, 700
    return tank


def tap(place):
    bpy.ops.mesh.primitive_plane_add(size=0.12, location=place)
    bpy.context.object.flotsam.role = "INFLOW"
    return bpy.context.object


def test_the_set_up_shows_particles_samples_and_an_arc_and_follows_edits(blender):
    _, water, _ = dam_break()
    spout = tap((0.7, 0.2, 0.6))
    spout.rotation_euler.y, spout.flotsam.inflow.use_flow = -np.pi / 2, False
    bpy.ops.flotsam.show_setup()
    until(lambda: views.current.sketch(blender).dots)
    (liquid, samples), _, arcs = views.current.sketch(blender)
    assert len(liquid.position) == 8**3
    assert np.allclose(np.abs(samples.position - (0.6, 0.2, 0.08)).max(axis=1), 0.08, atol=1e-4)
    ends = arcs[:, 1][arcs[:, 1, 2] < 0]
    assert ends[:, 0].mean() == pytest.approx(0.725 + np.sqrt(2 * 0.6 / 9.81), abs=0.03)
    water.scale.x, water.location.x = 0.2, 0.1
    until(lambda: "256 particles" in views.current.caption)


def test_a_preview_is_coarse_and_leaves_the_bake_and_the_file_alone(blender):
    tank, *_ = dam_break(frames=6)
    settings = tank.flotsam.domain
    settings.spacing, settings.use_surface = 0.02, False
    cache = bake_quickly()
    before = snapshot(), content(cache.cache_dir)
    bpy.ops.flotsam.preview()
    rough = flotsam.Cache(folder := settings.preview_dir)
    assert rough.frames == cache.frames
    assert len(rough.particles(6).id) < len(cache.particles(6).id) / 2
    centres = [each.particles(6).position.mean(axis=0) for each in (rough, cache)]
    assert np.linalg.norm(centres[0] - centres[1]) < 0.05 * 1.2
    assert (snapshot(), content(cache.cache_dir)) == before
    assert checking.staleness(blender, tank) == ""
    blender.scene.frame_set(4)
    (dots,), (crate,), _ = views.current.sketch(blender)
    assert np.array_equal(dots.position, rough.particles(4).position)
    assert np.array_equal(crate.move, rough.moves(4)["Crate"])
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not views.current
    assert not Path(folder).exists()


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.long)])
def test_live_answers_a_drag_and_gravity_with_a_body_afloat(blender, device):
    pool().flotsam.domain.device = device
    paddle = cube("Paddle", (-0.3, 0.2, 0.4), (0.4, 0.6, 1), "OBSTACLE")
    cube("Crate", (0.7, 0.2, 0.35), 0.2, "BODY")
    before = snapshot()
    bpy.ops.flotsam.live()
    picture = frames_on(16)
    assert 600 < len(picture["id"]) < 800
    assert (picture["moves"][0] @ (0.7, 0.2, 0.35, 1))[2] == pytest.approx(0.25, abs=0.07)
    assert snapshot() == before
    paddle.location.x = 0.0
    assert frames_on(3)["position"][:, 0].min() > 0.2
    blender.scene.gravity = 0, 0, 9.81
    assert frames_on(12)["position"][:, 2].mean() > 0.5
    assert views.current.link.scene == 1


def test_live_follows_a_tap_viscosity_and_vorticity_without_starting_again():
    settings, spout = pool().flotsam.domain, tap((0.2, 0.2, 0.7))
    spout.flotsam.inflow.use_flow, settings.frame_end = False, 24
    bpy.ops.flotsam.live()
    assert frames_on(3)["position"][:, 2].max() < 0.3
    spout.location.x, spout.flotsam.inflow.use_flow = 0.8, True
    position = frames_on(10)["position"]
    assert position[position[:, 2] > 0.55, 0].mean() == pytest.approx(0.8, abs=0.03)
    spout.flotsam.inflow.use_flow, settings.vorticity = False, 10.0
    assert frames_on(30)["speed"].mean() > 0.25
    settings.vorticity, settings.viscosity = 0.0, 1000
    assert frames_on(24)["speed"].mean() < 0.05
    assert views.current.link.scene == 1


def test_live_leaves_an_unkeyed_edit_and_a_baked_body_alone(blender):
    *_, crate = dam_break(frames=8)
    post = cube("Post", (1, 0.2, 0.1), 0.2, "OBSTACLE")
    key(post, "location", {1: 1.0, 8: 1.1}, 0)
    bake_quickly()
    blender.scene.frame_set(8)
    post.location.z = 0.5
    before = snapshot()
    bpy.ops.flotsam.live()
    frames_on(8)
    assert snapshot() == before
    assert crate.location.x > 0.62
    assert views.current.scene.bodies[0].mesh.bounds.mean(axis=0)[0] == pytest.approx(0.6)
    assert views.current.link.scene == 1


def test_a_recording_keys_the_drag_and_keeps_earlier_keys():
    pool()
    paddle, still = (cube(name, (0.2, 0.2, 0.6), 0.2, "OBSTACLE") for name in ("Paddle", "Still"))
    key(paddle, "location", {1: 0.6, 50: 0.7}, 2)
    earlier = paddle.animation_data.action
    bpy.ops.flotsam.live(use_record=True)
    frame = 1 + int(frames_on(3)["number"])
    paddle.location.x = 0.7
    last = 1 + int(frames_on(2)["number"])
    bpy.ops.flotsam.stop()
    assert poses(paddle, (1, frame, last))[:, 0, 3] == pytest.approx((0.2, 0.2, 0.7))
    assert {each.group.name for each in curves_of(paddle.animation_data.action)} == {
        "Object Transforms"
    }
    assert not still.animation_data
    assert earlier.use_fake_user
    assert paddle.animation_data.action != earlier


def test_a_scene_that_cannot_run_is_refused_and_one_that_breaks_waits_to_be_mended():
    settings = pool().flotsam.domain
    settings.fill_level = 0
    with pytest.raises(RuntimeError, match="holds no liquid"):
        bpy.ops.flotsam.live()
    settings.fill_level = 0.3
    bpy.ops.flotsam.live()
    settings.fill_level = 0
    until(lambda: "holds no liquid" in views.current.caption)
    settings.fill_level = 0.5
    until(lambda: "particles" in views.current.caption)


def test_a_killed_worker_ends_live_with_a_message():
    pool()
    bpy.ops.flotsam.live()
    views.current.link.worker.kill()
    until(lambda: not views.current)
    assert "crashed or was killed" in remarks(bpy.data.objects["Tank"])


@pytest.mark.long
def test_twenty_rounds_of_undo_saving_loading_and_deleting_leave_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    pool()
    cube("Crate", (0.7, 0.2, 0.35), 0.2, "BODY")
    bpy.ops.wm.save_mainfile()

    def blocks():
        return sorted((type(each).__name__, each.name) for each in bpy.data.user_map())

    def delete(name):
        bpy.ops.ed.undo_push()
        bpy.data.objects.remove(bpy.data.objects[name])
        bpy.ops.ed.undo_push()
        until(lambda: not views.current or not views.current.scene.bodies)
        bpy.ops.ed.undo()

    acts = (
        lambda: delete("Crate"),
        bpy.ops.wm.save_mainfile,
        bpy.ops.wm.revert_mainfile,
        lambda: delete("Tank"),
        bpy.ops.flotsam.live,
    )
    bpy.ops.wm.revert_mainfile()
    before, children = blocks(), psutil.Process().children()
    for turn in range(20):
        bpy.ops.flotsam.live()
        if turn < len(acts):
            frames_on(1)
        acts[turn % len(acts)]()
        if turn < len(acts) and views.current:
            until(lambda: views.current.scene.bodies)
            assert len(frames_on(1)["moves"]) == 1
        bpy.ops.flotsam.stop()
    assert blocks() == before
    assert psutil.Process().children() == children
    assert not list(scratch.iterdir())


def test_the_viewport_follows_new_frames_until_the_artist_takes_over(blender):
    scene, post = blender.scene, cube("Post", (0, 0, 0), 1, "NONE")
    key(post, "location", {1: 0, 20: 1}, 0)
    follower, seen = Follower(blender), []
    for last, act in (
        (3, lambda: None),
        (5, lambda: scene.frame_set(2)),
        (7, lambda: scene.frame_set(9)),
        (12, lambda: None),
        (14, lambda: setattr(post, "location", (5, 5, 5))),
    ):
        act()
        follower.follow(blender, range(1, last + 1), is_last=True)
        seen.append(scene.frame_current)
    assert seen == [3, 2, 7, 12, 12]


def test_live_takes_a_coloured_tap_and_a_body_that_are_yet_to_come_in():
    pool()
    spout = tap((-0.3, 0.2, 0.7))
    spout.flotsam.inflow.use_own_liquid, spout.flotsam.inflow.color = True, (1, 0, 0)
    cube("Ball", (0.5, 0.2, 2), 0.2, "BODY")
    bpy.ops.flotsam.live()
    assert (frames_on(1)["color"][:, 1] > 0.5).all()
    spout.location.x = 0.3
    assert (frames_on(10)["color"][:, 1] < 0.1).any()


def sea_of(tank):
    bpy.ops.mesh.primitive_grid_add(size=30, x_subdivisions=32, y_subdivisions=32)
    ocean, settings = bpy.context.object, tank.flotsam.domain
    waves = ocean.modifiers.new("Ocean", "OCEAN")
    waves.spatial_size, waves.wind_velocity, waves.wave_scale = 16, 2.5, 0.12
    key(waves, "time", {1: 1, 241: 11})
    settings.use_open_sea, settings.ocean_object, settings.live_particles = True, ocean, 1500
    return waves


def test_live_on_a_sea_goes_to_its_boat_and_begins_again_with_the_ocean():
    tank = cube("Patch", (0, 0, 0), (2.6, 2.2, 1.4), "DOMAIN")
    waves, boat = sea_of(tank), cube("Boat", (7, 2, 0), 0.5, "BODY")
    tank.flotsam.domain.follow_object = boat
    bpy.ops.flotsam.live()
    assert frames_on(2)["position"][:, :2].mean(axis=0) == pytest.approx((7, 2), abs=0.2)
    waves.wave_scale = 0.06
    until(lambda: views.current.link.scene == 2)


@pytest.mark.parametrize("scale", [1, 4])
def test_lives_ocean_runs_at_the_tempo_of_real_water(blender, scale):
    tank = cube("Patch", (0, 0, 0), np.multiply((2.6, 2.2, 1.4), scale), "DOMAIN")
    sea_of(tank).id_data.scale, tank.flotsam.domain.spacing = (scale,) * 3, 0.1 * scale
    blender.view_layer.update()
    ocean = LiveSimulation(present_scene(blender, tank)).scene.ocean
    assert ocean.times[24] - ocean.times[0] == pytest.approx(scale**-0.5, rel=0.01)


def test_a_joints_settings_and_a_ropes_end_count_as_edits(blender):
    tank, _, crate = dam_break()
    hinge, rope = (add_joint(blender, crate, None, kind) for kind in ("HINGE", "ROPE"))
    seen = []
    for owner, name, value in (
        (crate, "color", (1, 0, 0, 1)),
        (crate, "color", (0, 1, 0, 1)),
        (hinge.rigid_body_constraint, "use_limit_ang_z", True),
        (rope.flotsam.rope.end, "location", (0.1, 0, 0.3)),
    ):
        setattr(owner, name, value)
        blender.view_layer.update()
        seen.append(fingerprints_of(blender, tank, LIVE))
    assert seen[0] == seen[1] != seen[2] != seen[3]
