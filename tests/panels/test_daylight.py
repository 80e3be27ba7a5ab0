"""Add Daylight."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from flotsam.bridge.session import checking
from mathutils import Vector
from props import bake_quickly, cube, dam_break, empty, key

pytestmark = pytest.mark.usefixtures("blender")


def in_picture(obj):
    """Its box's corners, from 0 to 1 across the picture, and their distances."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    corners = (obj.matrix_world @ Vector(each) for each in obj.bound_box)
    return np.array([world_to_camera_view(scene, scene.camera, each) for each in corners])


def names():
    return sorted(obj.name for obj in bpy.data.collections["Daylight"].objects)


@pytest.mark.parametrize(
    ("size", "metres", "picture"),
    [((0.1, 0.1, 0.3), 1, (1920, 1080)), ((9000, 2000, 1000), 0.01, (1080, 1920))],
    ids=["a glass", "a harbour in centimetres, upright"],
)
def test_the_camera_frames_any_tank_above_a_floor(blender, size, metres, picture):
    scene = blender.scene
    scene.unit_settings.scale_length = metres
    scene.render.resolution_x, scene.render.resolution_y = picture
    tank = cube("Tank", (40, -7, 3), size, "DOMAIN")
    tank.rotation_euler.z = 0.7
    bpy.ops.flotsam.add_daylight()
    seen, lens = in_picture(tank), scene.camera.data
    assert 0 < seen[:, :2].min() < seen[:, :2].max() < 1
    assert np.ptp(seen[:, :2], axis=0).max() > 0.6
    assert lens.clip_start < seen[:, 2].min() < seen[:, 2].max() < lens.clip_end
    above = bpy.data.objects["Floor"].location.z - (3 - size[2] / 2)
    assert 0 < above < 1e-3 * max(size)


def test_it_keeps_the_artists_world_camera_sun_ground_and_bake(blender):
    scene, (tank, *_) = blender.scene, dam_break(frames=2)
    scene.world, scene.cycles.max_bounces = bpy.data.worlds.new("Mine"), 40
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add()
    scene.camera = camera = blender.object
    cube("Table", (0, 0, -0.5), (9, 9, 1), "NONE")
    cube("Puddle", (0, 0, 0.05), (5, 5, 0.1), "LIQUID")
    bake_quickly()
    bpy.ops.flotsam.add_daylight(use_camera=False)
    assert (names(), scene.camera, scene.cycles.max_bounces) == ([], camera, 40)
    assert (scene.world.name, bpy.data.worlds["Mine"].users) == ("Sky", 1)
    assert checking.staleness(blender, tank) == ""


def test_a_sea_gets_no_floor_and_a_camera_that_goes_along(blender):
    leader = empty("Leader")
    key(leader, "location", {1: (5, 1, 0), 20: (30, 9, 0)})
    tank = cube("Patch", (5, 1, 0), (4, 3, 2), "DOMAIN")
    tank.flotsam.domain.use_open_sea, tank.flotsam.domain.follow_object = True, leader
    bpy.ops.object.light_add(type="SUN")
    blender.object.name, blender.object.data.name, blender.object.hide_render = "Off", "Off", True
    blender.scene.frame_set(12)
    bpy.ops.flotsam.add_daylight()
    assert names() == ["Camera", "Sun"]
    for frame in (1, 20):
        blender.scene.frame_set(frame)
        assert in_picture(leader)[0, :2] == pytest.approx((0.5, 0.5), abs=0.01)
