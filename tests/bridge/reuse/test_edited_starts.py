"""What becomes of a start when its set-up is moved, copied or edited, and when it is cleared."""

import json

import bpy
import numpy as np
import pytest
from flotsam.bridge.data.starts import record_of
from flotsam.bridge.session import checking
from flotsam.bridge.setup.rigid_bodies import add_joint
from flotsam.solver.geometry.mesh import transform
from mathutils import Matrix
from props import bake_quickly, cube, dam_break, duplicate, empty, extracted, key, poses, reopen

pytestmark = pytest.mark.usefixtures("blender")

MOVE = Matrix.Translation((4, -2, 1)) @ Matrix.Rotation(2.0, 4, "Z")


def started_dam_break(frame=6):
    """The dam break's objects, and its start."""
    tank, water, crate = dam_break(frames=frame + 1)
    tank.flotsam.domain.use_surface = False
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=frame)
    bpy.ops.flotsam.free()
    return (tank, water, crate), extracted().start


def move(objects, matrix=MOVE):
    bpy.context.view_layer.update()
    for obj in objects:
        obj.matrix_world = matrix @ obj.matrix_world


def test_a_set_up_that_is_moved_and_turned_goes_on_as_it_would_have():
    tank, water, crate = dam_break(frames=16)
    tank.flotsam.domain.use_whitewater = True
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=14)
    cache = bake_quickly()
    points, foam, (pose,) = cache.particles(16), cache.whitewater(14), poses(crate, [16])
    assert len(foam.kind) > 20
    bpy.ops.flotsam.free()
    tank.parent = water.parent = crate.parent = empty("Set")
    move([tank.parent])
    reopen()
    cache, matrix = bake_quickly(), np.array(MOVE)
    gaps = cache.particles(16).position - transform(matrix, points.position)
    assert np.linalg.norm(gaps, axis=1).mean() < 0.01
    assert np.allclose(cache.whitewater(14).position, transform(matrix, foam.position), atol=1e-4)
    assert np.allclose(poses(bpy.data.objects["Crate"], [16])[0], matrix @ pose, atol=0.02)


def test_the_liquid_stays_when_the_tank_or_a_part_alone_is_changed():
    (tank, water, _), start = started_dam_break()
    water.location.x += 0.3
    assert np.array_equal(extracted().start.position, start.position)
    water.location.x -= 0.3
    tank.location.x -= 0.05
    assert np.array_equal(extracted().start.position, start.position)
    tank.scale.x, tank.location.x = 3, 1.5
    assert np.array_equal(extracted().start.position, start.position)


def test_the_liquid_follows_a_set_up_that_is_moved_and_given_more_room():
    objects, start = started_dam_break()
    objects[0].scale.x, objects[0].location.x = 2, 1
    move(objects)
    moved = transform(np.array(MOVE), start.position)
    assert np.allclose(extracted().start.position, moved, atol=1e-4)


def test_a_filled_tank_takes_its_liquid_off_the_floor_it_stood_on():
    cube("Floor", (0, 0, -0.5), (20, 20, 1), "OBSTACLE")
    cube("Wall", (-1, 0, 0), (1, 5, 5), "OBSTACLE")
    tank = cube("Tank", (0.3, 0.2, 0.2), (0.6, 0.4, 0.4), "DOMAIN")
    settings = tank.flotsam.domain
    settings.spacing, settings.frame_end, settings.fill_level = 0.05, 2, 0.5
    key(settings, "time_scale", {1: 1.0, 2: 0.5})
    position = bake_quickly().particles(2).position
    move([tank])  # Even before the start is taken.
    bpy.ops.flotsam.start_from_frame(frame=2)
    assert np.allclose(extracted().start.position, transform(np.array(MOVE), position), atol=1e-4)


def test_an_animated_domain_does_not_carry_the_liquid():
    tank = cube("Tank", (0.3, 0.2, 0.2), (0.6, 0.4, 0.4), "DOMAIN")
    settings = tank.flotsam.domain
    settings.spacing, settings.frame_end, settings.fill_level = 0.05, 3, 0.5
    key(tank, "location", {1: 0.3, 3: 0.35}, 0)
    position = bake_quickly().particles(3).position
    bpy.ops.flotsam.start_from_frame(frame=3)
    assert np.array_equal(extracted().start.position, position)


def test_a_duplicate_of_a_set_up_has_the_start_in_its_own_place():
    objects, start = started_dam_break()
    duplicate(*objects)
    move(bpy.context.selected_objects)
    scene = extracted()
    assert [(each.name, each.is_in_start) for each in scene.liquids] == [("Water.001", True)]
    assert np.allclose(scene.start.position, transform(np.array(MOVE), start.position), atol=1e-4)
    assert scene.bodies[0].start_pose is not None


def pool_and_tap():
    settings = cube("Tank", (0.3, 0.2, 0.5), (0.6, 0.4, 1), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.use_surface = 0.05, 4, False
    water = cube("Water", (0.3, 0.2, 0.1), (0.6, 0.4, 0.2), "LIQUID")
    bpy.ops.mesh.primitive_plane_add(size=0.15, location=(0.3, 0.2, 0.9))
    bpy.context.object.flotsam.role = "INFLOW"
    return settings, water.flotsam.liquid, bpy.context.object.flotsam.inflow


@pytest.mark.parametrize("color_mixing", [0, 0.01])
def test_each_source_keeps_its_own_liquid_through_a_start(color_mixing):
    settings, water, tap = pool_and_tap()
    settings.color_mixing, water.use_own_liquid, water.color = (
        color_mixing,
        color_mixing > 0,
        (0, 0, 1),
    )
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=4)
    tap.use_own_liquid, tap.color = True, (1, 0, 0)
    points = bake_quickly().particles(4)
    is_poured = points.position[:, 2] > 0.3
    assert is_poured.any()
    assert np.array_equal(points.source, is_poured)
    assert np.array_equal(np.abs(points.color - (1, 0, 0)).max(axis=1) < 0.05, is_poured)


def test_a_start_that_knows_no_sources_stays_the_domains_liquid():
    """As release 0.1.0 stored it."""
    settings, water, _ = pool_and_tap()
    count = len(bake_quickly().particles(4).id)
    bpy.ops.flotsam.start_from_frame(frame=4)
    mesh, record = settings.start_mesh, record_of(settings.id_data)
    mesh.attributes.remove(mesh.attributes["source"])
    del record["after"], record["bake"], record["parts"]["landmarks"], record["before"]["frame_end"]
    mesh["flotsam_start"], water.use_own_liquid = json.dumps(record), True
    assert extracted().start.source.tolist() == [1] * count
    bpy.ops.flotsam.clear_start()
    assert settings.frame_start == 1


def test_a_bake_resumes_after_starts_are_set_and_cleared(blender):
    tank = cube("Tank", (4, 0.2, 0.3), (8, 0.4, 0.6), "DOMAIN")
    water = cube("Water", (0.1, 0.2, 0.1), 0.2, "LIQUID")
    settings = tank.flotsam.domain
    settings.frame_start, settings.frame_end, settings.pre_roll = 3, 5, 0.05
    settings.use_surface = False
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=5)
    bpy.ops.flotsam.start_from_frame(frame=4)
    bpy.ops.flotsam.clear_start()
    assert (settings.frame_start, settings.frame_end, settings.spacing) == (3, 5, 0)
    assert not water.flotsam.start_name
    assert checking.staleness(blender, tank) == ""
    settings.frame_end = 6
    bpy.ops.flotsam.resume()
    assert tuple(settings.baked_frames) == (3, 6)
    bpy.ops.flotsam.start_from_frame(frame=6)
    settings.spacing, settings.pre_roll = 0.1, 1
    bpy.ops.flotsam.clear_start()
    assert (settings.frame_start, settings.frame_end, settings.pre_roll) == (3, 6, 1)
    assert settings.spacing == pytest.approx(0.1)


def test_a_moved_set_up_keeps_its_joint_between_the_world_and_an_animated_body(blender):
    *_, crate = objects = dam_break(frames=3)
    crate.flotsam.body.use_release, crate.flotsam.body.release_frame = True, 2
    crate.parent = rig = empty("Rig")
    key(rig, "location", {1: 0.0, 2: 0.02}, 0)
    hinge = add_joint(blender, crate, None, "HINGE")
    blender.view_layer.objects.active = objects[0]
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=3)
    bpy.ops.flotsam.free()
    (joint,) = extracted().joints
    assert joint.second_pose is not None
    root = empty("Set")
    for obj in (*objects[:2], rig, hinge):
        obj.parent = root
    move([root])
    assert np.allclose(extracted().joints[0].places, np.array(MOVE) @ joint.places, atol=1e-4)


def test_whitewater_that_a_remesh_turns_on_runs_through_the_start():
    settings = dam_break(frames=15)[0].flotsam.domain
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=14)
    cache = bake_quickly()
    settings.use_whitewater = True
    bpy.ops.flotsam.remesh()
    before, first = (len(cache.whitewater(frame).kind) for frame in (13, 14))
    assert first > 0.8 * before > 10
