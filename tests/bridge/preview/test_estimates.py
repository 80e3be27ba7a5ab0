"""The panel's estimates, which play no frame and see only coarse copies of the obstacles."""

import bpy
import pytest
from flotsam.bake.store.limits import needs_of
from flotsam.bridge.preview import stand_ins
from flotsam.bridge.preview.estimates import estimate
from props import cube, extracted, key


@pytest.fixture
def shore(blender):
    """The tank, and a slope of 80,000 triangles that is twenty times as wide."""
    cube("Water", (0, 0, 0.25), (1, 1, 0.5), "LIQUID")
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=200, y_subdivisions=200, size=20, location=(0, 0, 0.3), rotation=(0, 0.4, 0)
    )
    slope = bpy.context.object
    slope.flotsam.role = "OBSTACLE"
    tank = cube("Tank", (0, 0, 0.5), 1, "DOMAIN")
    tank.flotsam.domain.spacing, tank.flotsam.domain.frame_end = 0.04, 8
    return tank, slope


def assert_as_for_the_bake(tank):
    said, scene = estimate(bpy.context, tank), extracted()
    needs = needs_of(scene, scene.spacing, len(scene.settings.frames))
    assert said.needs[:4] == pytest.approx(needs[:4], rel=0.05)
    return said


def test_the_estimate_follows_the_ground_and_its_modifiers(shore):
    tank, slope = shore
    first = assert_as_for_the_bake(tank)
    assert first.needs.particles == pytest.approx(0.2 / 0.04**3, rel=0.03)
    slope.location.z -= 0.05
    assert estimate(bpy.context, tank).needs.particles == pytest.approx(0.25 / 0.04**3, rel=0.03)
    slope.modifiers.new("Lift", "DISPLACE").strength = 0.1
    assert assert_as_for_the_bake(tank).needs.particles < 0.22 / 0.04**3
    slope.flotsam.obstacle.use_collision = False
    assert estimate(bpy.context, tank).needs.particles == pytest.approx(0.5 / 0.04**3, abs=1)
    assert estimate(bpy.context, tank).work.seconds > first.work.seconds
    slope.flotsam.role = "NONE"
    assert estimate(bpy.context, tank).memory < first.memory - 80e6


def by_a_wave(slope):
    slope.modifiers.new("Wave", "WAVE").height = 0.02


def by_a_shape_key(slope):
    slope.shape_key_add()
    (shape := slope.shape_key_add()).data[0].co.z += 1
    key(shape, "value", {1: 0, 8: 1})


@pytest.mark.parametrize("deform", [by_a_wave, by_a_shape_key])
def test_the_shapes_of_an_obstacle_that_deforms_are_counted(shore, deform):
    tank, slope = shore
    rigid = estimate(bpy.context, tank)
    deform(slope)
    assert assert_as_for_the_bake(tank).needs.disk > rigid.needs.disk + 0.9 * 12 * 201**2 * 8


def test_an_obstacle_is_read_again_only_when_its_shape_is_edited(shore):
    tank, slope = shore

    def read():
        estimate(bpy.context, tank)
        return stand_ins._copies[slope.session_uid].mesh

    mesh = read()
    tank.flotsam.domain.spacing, slope.location.z = 0.05, 0.2
    assert read() is mesh
    by_a_wave(slope)
    key(slope, "location", {1: 0.2, 8: 0.1}, 2)
    assert read() is not mesh
    said = estimate(bpy.context, tank)
    bpy.context.scene.frame_set(5)
    assert estimate(bpy.context, tank) is said


def test_an_obstacle_with_no_faces_or_no_size_leaves_an_estimate(shore):
    tank, slope = shore
    slope.scale = (0, 0, 0)
    assert estimate(bpy.context, tank).needs.particles == pytest.approx(0.5 / 0.04**3, abs=1)
    slope.scale = (1, 1, 1)
    assert estimate(bpy.context, tank).needs.particles == pytest.approx(0.2 / 0.04**3, rel=0.03)
    slope.data.clear_geometry()
    assert estimate(bpy.context, tank).needs.particles == pytest.approx(0.5 / 0.04**3, abs=1)


def test_a_setting_that_a_script_changes_is_seen(shore):
    tank, _ = shore
    before = estimate(bpy.context, tank)
    tank.flotsam.domain.frame_end = 800
    assert estimate(bpy.context, tank).needs.disk > 10 * before.needs.disk


def test_guides_add_their_grids_and_their_surfaces(shore):
    tank, slope = shore
    bpy.data.objects.remove(slope)
    tank.flotsam.domain.spacing = 0.01
    plain = estimate(bpy.context, tank)
    cube("Shape", (0, 0, 0.75), 0.4, "GUIDE")
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.4, location=(0, 0, 0.6))
    bpy.context.object.flotsam.role = "GUIDE"
    bpy.context.object.flotsam.guide.reach = 0.1
    said = assert_as_for_the_bake(tank)
    assert said.memory > plain.memory + 100e6
    assert said.needs.disk > 1.03 * plain.needs.disk
