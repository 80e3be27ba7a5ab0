"""Blender shows what the narrow files hold: in new trees, in edited ones, and lightly."""

import shutil
from pathlib import Path

import bpy
import flotsam
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from flotsam.bake.layers import showing
from flotsam.bridge.session import checking
from mathutils import Vector
from props import bake_quickly, cache_of, dam_break, extracted, key, problems, reopen, shown

FIXTURES = Path(__file__).parents[2] / "fixtures"


def values(obj, name):
    geometry = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    return np.array([e.value for e in (geometry.pointcloud or geometry.mesh).attributes[name].data])


def splash(frames=12):
    tank, water, _ = dam_break(frames)
    water.flotsam.liquid.velocity = (2, 0, 0)
    tank.flotsam.domain.use_whitewater = True
    return tank, water


def shown_files(tank):
    return sorted(int(path.stem) for path in cache_of(tank).folder.glob("particles/*.ply"))


def test_every_coded_attribute_is_shown_as_the_cache_gives_it(blender):
    tank, water = splash()
    water.flotsam.liquid.use_own_liquid = True
    water.flotsam.liquid.color = (0.9, 0.3, 0.02)
    cache, settings = bake_quickly(), tank.flotsam.domain
    mesh, points = cache.surface(12), cache.whitewater(12)
    assert (mesh.kind == 2).any()
    assert np.allclose(shown(settings.surface_object, 12, "velocity"), mesh.velocity, atol=1e-5)
    expected = {name: getattr(mesh, name) for name in ("vorticity", "foam", "aeration", "kind")}
    expected |= {"color_g": mesh.color[:, 1], "depth_color_b": mesh.depth_color[:, 2]}
    for name, each in expected.items():
        assert each.max() > 0
        assert values(settings.surface_object, name) == pytest.approx(each, rel=1e-4)
    for name in ("life", "size", "kind"):
        shown_values = values(settings.whitewater_object, name)
        assert shown_values == pytest.approx(getattr(points, name), rel=1e-4)
    velocity = shown(settings.particles_object, 12, "velocity")
    assert np.allclose(velocity, cache.particles(12).velocity, rtol=3e-4, atol=1e-5)
    assert not settings.surface_object.modifiers[0].node_warnings


def test_a_heavy_frame_is_light_in_the_viewport_and_whole_in_a_render(blender, monkeypatch):
    limits = {
        "_LIGHT_VERTICES": 150,
        "_LIGHT_POINTS": 25,
        "_LIGHT_DROPS": 2,
        "_MANY_PARTICLES": 500,
    }
    for name, count in limits.items():
        monkeypatch.setattr(showing, name, count)
    tank, _ = splash()
    cache, settings = bake_quickly(), tank.flotsam.domain
    objects = settings.surface_object, settings.whitewater_object
    full = [len(cache.surface(12).vertices), len(cache.whitewater(12).life)]
    light = [shown(obj, 12) for obj in objects]
    assert all(0 < len(each) < count / 3 for each, count in zip(light, full, strict=True))
    assert np.ptp(light[0][:, 0]) == pytest.approx(np.ptp(cache.surface(12).vertices[:, 0]), 0.15)
    rendered = []

    def count(_, depsgraph):
        for obj in objects:
            geometry = obj.evaluated_get(depsgraph).evaluated_geometry()
            rendered.append(len((geometry.pointcloud or geometry.mesh).attributes["speed"].data))

    bpy.ops.object.camera_add()
    blender.scene.camera = blender.object
    blender.scene.render.engine = "CYCLES"
    blender.scene.render.resolution_percentage = blender.scene.cycles.samples = 1
    blender.scene.cycles.use_denoising = False
    bpy.app.handlers.frame_change_post.append(count)
    try:
        bpy.ops.render.render()
    finally:
        bpy.app.handlers.frame_change_post.remove(count)
    assert rendered[:2] == full
    settings.use_light_viewport = False
    assert [len(shown(obj, 12)) for obj in objects] == full


def test_a_released_tree_that_the_artist_has_edited_plays_the_new_format(blender, tmp_path):
    project = shutil.copytree(FIXTURES / "format-1", tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    tank = next(obj for obj in bpy.data.objects if obj.flotsam.role == "DOMAIN")
    settings = tank.flotsam.domain
    tree = settings.surface_object.modifiers[0].node_group
    (mine := tree.nodes.new("NodeReroute")).name = "Mine"
    path = tree.nodes["Path"].outputs[0]
    tree.links.new(mine.outputs[0], path.links[0].to_socket)
    tree.links.new(path, mine.inputs[0])
    counts = []
    for settings.surface_detail in (2, 2.5):
        bpy.ops.flotsam.remesh()
        velocity = cache_of(tank).surface(3).velocity
        assert np.abs(velocity).max() > 0.1
        assert np.allclose(shown(settings.surface_object, 3, "velocity"), velocity, atol=1e-5)
        counts.append(len(tree.nodes))
    assert "Mine" in tree.nodes
    assert counts[0] == counts[1]


def test_particles_get_their_files_once_they_are_shown_and_then_need_no_add_on(blender):
    tank, *_ = dam_break(4)
    cache = bake_quickly()
    reopen()
    tank = bpy.data.objects["Tank"]
    assert shown_files(tank) == []
    bpy.context.scene.frame_set(3)
    particles = tank.flotsam.domain.particles_object
    particles.hide_viewport = False
    assert len(values(particles, "speed")) == 8**3
    assert shown_files(tank) == [3]
    reopen()
    flotsam.unregister()
    try:
        position = shown(bpy.data.objects["Tank Particles"], 2)
    finally:
        flotsam.register()
    assert np.array_equal(position, cache.particles(2).position)


def test_hidden_particles_that_another_object_reads_get_their_files(blender):
    tank, *_ = dam_break(2)
    bake_quickly()
    tank.copy()
    blender.scene.frame_set(1)
    tree = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    info = tree.nodes.new("GeometryNodeObjectInfo")
    info.inputs[0].default_value = tank.flotsam.domain.particles_object
    blender.scene.frame_set(2)
    assert shown_files(tank) == [2]


def test_without_particles_a_bake_plays_and_resumes_but_is_not_remeshed(blender):
    tank, *_ = dam_break(3)
    settings = tank.flotsam.domain
    settings.keep_particles = False
    bake_quickly()
    settings.frame_end = 5
    bpy.ops.flotsam.resume()
    assert problems() == ""
    before = shown(settings.surface_object, 5)
    settings.surface_detail = 2
    with pytest.raises(RuntimeError, match="Remesh needs the particles"):
        bpy.ops.flotsam.remesh()
    with pytest.raises(RuntimeError, match="turn Keep Particles on"):
        bpy.ops.flotsam.start_from_frame(frame=2)
    assert np.array_equal(shown(settings.surface_object, 5), before)


@pytest.mark.parametrize(("kind", "metres"), [("PERSP", 1), ("ORTHO", 1), ("PERSP", 0.5)])
def test_the_camera_is_read_as_blender_frames_it(blender, kind, metres):
    tank, *_ = dam_break(3)
    blender.scene.unit_settings.scale_length = metres
    blender.scene.render.resolution_y = 2400
    bpy.ops.object.camera_add(location=(0.3, -2, 1), rotation=(1.1, 0.2, 0.1))
    obj = tank.flotsam.domain.camera_object = blender.object
    obj.scale, obj.data.type, obj.data.shift_x = (2, 2, 2), kind, 0.1
    key(obj, "location", {1: 0.3, 3: 0.9}, 0)
    key(obj.data, "lens", {1: 30, 3: 60})
    camera = extracted().camera
    for index in (0, 2):
        blender.scene.frame_set(1 + index)
        point = Vector((0.5, 0.1, 0.3))
        projection = camera.projections.take(index, axis=0, mode="clip")
        x, y, _, w = projection @ np.linalg.inv(camera.poses[index]) @ (*point * metres, 1)
        expected = world_to_camera_view(blender.scene, obj, point)[:2]
        assert ((x / w + 1) / 2, (y / w + 1) / 2) == pytest.approx(expected, abs=1e-4)


def test_an_edited_camera_asks_for_a_remesh_and_a_longer_bake_does_not(blender):
    tank, _ = splash(6)
    settings = tank.flotsam.domain
    bpy.ops.object.camera_add(location=(0.6, 0.2, 3))
    camera = settings.camera_object = blender.object
    key(camera, "location", {1: 0.6, 12: 0.7}, 0)
    cache = bake_quickly()
    layers = cache.layers
    settings.frame_end = 12
    bpy.ops.flotsam.resume()
    assert (cache.layers, checking.staleness(blender, tank)) == (layers, "")
    assert len(cache.whitewater(12).life) > 100
    camera.location.y = 30
    assert "remesh to see it" in checking.staleness(blender, tank)
    bpy.ops.flotsam.remesh()
    assert (len(cache.whitewater(12).life), checking.staleness(blender, tank)) == (0, "")


def test_a_camera_that_rides_on_a_body_is_used_only_once_that_is_baked(blender):
    tank, _ = splash()
    bpy.ops.object.camera_add(location=(0, 300, 30))
    tank.flotsam.domain.camera_object = blender.object
    blender.object.constraints.new("COPY_ROTATION").target = bpy.data.objects["Crate"]
    assert "follows a body" in problems()
    cache = bake_quickly()
    assert len(cache.whitewater(12).life) > 100
    bpy.ops.flotsam.remesh()
    assert (len(cache.whitewater(12).life), checking.staleness(blender, tank)) == (0, "")


def test_a_start_goes_on_with_the_whitewater_that_a_camera_had_left_out(blender):
    tank, _ = splash()
    before = len(bake_quickly().whitewater(10).life)
    bpy.ops.object.camera_add(location=(0, 300, 30))
    tank.flotsam.domain.camera_object = blender.object
    bpy.ops.object.camera_add()
    blender.scene.camera = blender.object
    bpy.context.view_layer.objects.active = tank
    assert "is not the scene's camera" in problems()
    assert len(bake_quickly().whitewater(11).life) == 0
    bpy.ops.flotsam.start_from_frame(frame=11)
    tank.flotsam.domain.camera_object = None
    # The points of the frame before are moved on, and some end on a wall.
    assert 0.7 * before < len(bake_quickly().whitewater(11).life) <= before
