"""Bodies' settings, and Blender's rigid bodies and constraints."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from props import cache_of, cube, dam_break, empty, extracted, key, poses, problems, snapshot
from scenes import path_of, run

pytestmark = pytest.mark.usefixtures("blender")


def dry_tank(frames):
    """4 m wide, with a little liquid in a corner."""
    cube("Water", (-1.8, -1.8, -1.8), 0.4, "LIQUID")
    settings = cube("Tank", (0, 0, 0), 4, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.1, frames


def rigid(name, centre, size, kind="ACTIVE"):
    obj = cube(name, centre, size, "NONE")
    bpy.ops.rigidbody.object_add(type=kind)
    obj.rigid_body.linear_damping = obj.rigid_body.angular_damping = 0
    obj.rigid_body.mass, obj.rigid_body.collision_shape = 10, "BOX"
    return obj


def tie(kind, first, second, rotation, **values):
    holder = empty(kind, (0, 0, 1), rotation)
    bpy.ops.rigidbody.constraint_add(type=kind)
    for name, value in (values | {"object1": first, "object2": second}).items():
        if isinstance(value, dict):
            key(holder.rigid_body_constraint, name, value)
        else:
            setattr(holder.rigid_body_constraint, name, value)


ABOUT_Y, DOWNHILL, X_ALONG_Y = (np.pi / 2, 0, 0), (0, 0.6, 0), (0, 0, np.pi / 2)
SWING = {"use_limit_ang_z": True, "limit_ang_z_lower": -0.2, "limit_ang_z_upper": 0.6}
SLIDE = {"use_limit_lin_x": True, "limit_lin_x_lower": -0.15, "limit_lin_x_upper": 0.4}
TURN = {"use_motor_ang": True, "motor_ang_target_velocity": 1.5, "motor_ang_max_impulse": 100}
PULL = {"use_motor_lin": True, "motor_lin_target_velocity": 0.8, "motor_lin_max_impulse": 100}
X_UP, WEAK = (0, -np.pi / 2, 0), PULL | {"motor_lin_max_impulse": 12}
REVERSED = {"motor_lin_target_velocity": {1: 0.5, 3: 0.5, 4: -1}}
LATE = {"use_motor_lin": {1: False, 5: True}}


def locked_but(*free):
    """A generic constraint's values."""
    axes = [f"{way}_{axis}" for way in ("lin", "ang") for axis in "xyz"]
    ends = {f"limit_{each}_{end}": 0 for each in axes for end in ("lower", "upper")}
    return ends | {f"use_limit_{each}": each not in free for each in axes}


TWIST = {"use_limit_ang_x": True, "limit_ang_x_lower": -0.2, "limit_ang_x_upper": 0.6}
HUNG = {"use_spring_z": True, "spring_stiffness_z": 300, "spring_damping_z": 20}
WOUND = {"use_spring_ang_z": True, "spring_stiffness_ang_z": 90, "spring_damping_ang_z": 6}
RIGS = {
    "generic swing": [("GENERIC", ABOUT_Y, locked_but() | SWING)],
    "generic slide": [("GENERIC", DOWNHILL, locked_but() | SLIDE)],
    "sprung swing": [("GENERIC_SPRING", ABOUT_Y, locked_but() | SWING)],
    "spring": [("GENERIC_SPRING", (0, 0, 0), locked_but("lin_z") | HUNG)],
    "torsion spring": [("GENERIC_SPRING", ABOUT_Y, locked_but("ang_z") | WOUND)],
    "piston": [("PISTON", (0, 0.3, np.pi / 2), SLIDE | TWIST)],
    "breaks": [("FIXED", ABOUT_Y, {"use_breaking": True, "breaking_threshold": 0.3})],
    "holds": [("FIXED", ABOUT_Y, {"use_breaking": True, "breaking_threshold": 0.6})],
    "fixed": [("FIXED", ABOUT_Y, {})],
    "point": [("POINT", ABOUT_Y, {})],
    "hinge": [("HINGE", ABOUT_Y, SWING)],
    "slider": [("SLIDER", DOWNHILL, SLIDE)],
    "turning": [("HINGE", ABOUT_Y, {}), ("MOTOR", X_ALONG_Y, TURN)],
    "sliding": [("SLIDER", DOWNHILL, {}), ("MOTOR", DOWNHILL, PULL)],
    "weak turning": [
        ("HINGE", (0, 0, 0), {}),
        ("MOTOR", X_UP, TURN | {"motor_ang_max_impulse": 9}),
    ],
    "weak sliding": [("SLIDER", (0, 0, 0), {}), ("MOTOR", (0, 0, 0), WEAK)],
    "keyed speed": [("SLIDER", (0, 0, 0), {}), ("MOTOR", (0, 0, 0), PULL | REVERSED)],
    "keyed motor": [("SLIDER", (0, 0, 0), {}), ("MOTOR", (0, 0, 0), PULL | LATE)],
    "let go": [("FIXED", ABOUT_Y, {"enabled": {1: True, 6: False}})],
    "crossed hinge": [("HINGE", ABOUT_Y, SWING | {"limit_ang_z_lower": 0.7})],
    "crossed slider": [("SLIDER", DOWNHILL, SLIDE | {"limit_lin_x_lower": 0.5})],
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("name", RIGS)
def test_a_constraint_moves_a_body_as_blender_itself_does(blender, name, order):
    dry_tank(frames=13)
    ends = rigid("Post", (0, 1, 1), 0.2, "PASSIVE"), rigid("Arm", (0.6, 0, 1), (0.6, 0.3, 0.3))
    for kind, rotation, values in RIGS[name]:
        tie(kind, *ends[::order], rotation, **values)
    for frame in range(1, 14):
        blender.scene.frame_set(frame)
    theirs = np.array(ends[1].matrix_world.translation)
    bpy.ops.flotsam.adopt_rigid_bodies()
    ours, way = path_of(run(extracted()), (0.6, 0, 1))[-1], np.linalg.norm(theirs - (0.6, 0, 1))
    assert ours == pytest.approx(theirs, abs=0.02 + 0.3 * way)  # Bullet lags behind theory.
    assert (way > 0.1) == (name not in ("fixed", "holds"))
    if name == "point":  # A quarter swing takes 0.482 s, and ends at 3.27 m/s.
        assert ours[0] == pytest.approx(-0.018 * 3.27, abs=0.01)


def locked(block, floor):
    block.lock_location[0], floor.rotation_euler.y = True, 0.1
    block.lock_rotation, block.rigid_body.friction, floor.rotation_euler.x = (True,) * 3, 0, 0.3
    floor.location.z -= 0.1


def damped(block, floor):
    block.rigid_body.linear_damping, block.location.z = 0.95, 1.8


def on_a_slope(block, floor):
    floor.rotation_euler.y = block.rotation_euler.y = 0.45
    block.location = floor.location + 0.25 * Vector((np.sin(0.45), 0, np.cos(0.45)))
    block.rigid_body.friction, floor.rigid_body.friction = 0.9, 0.2


def bouncing(block, floor):
    block.location.z, block.rigid_body.restitution, floor.rigid_body.restitution = -0.4, 0.9, 0.5


def asleep(block, floor):
    block.location.z = 1
    block.rigid_body.use_deactivation = block.rigid_body.use_start_deactivated = True


def woken(block, floor):
    asleep(block, floor)
    rigid("Hammer", (0, 0, 1.5), 0.3)
    bpy.ops.object.select_all(action="SELECT")  # Bullet first finds neighbours without the scale.
    bpy.ops.object.transform_apply(location=False)


def dynamic_later(block, floor):
    block.location.z = 1.5
    key(block.rigid_body, "enabled", {1: False, 6: True})


def dynamic_no_longer(block, floor):
    block.location.z = 1.5
    key(block.rigid_body, "enabled", {1: True, 8: False})


def under_keyed_gravity(block, floor):
    block.location.z = 1.5
    key(bpy.context.scene, "gravity", {1: 0, 4: 0, 5: 8}, 0)


@pytest.mark.parametrize(
    "rig",
    [
        *(locked, damped, on_a_slope, bouncing, asleep, woken),
        *(dynamic_later, dynamic_no_longer, under_keyed_gravity),
    ],
)
def test_a_rigid_bodys_settings_act_as_in_blender_itself(blender, rig):
    dry_tank(frames=13)
    block, floor = (
        rigid("Block", (0, 0, -0.75), 0.3),
        rigid("Floor", (0, 0, -1), (2.5, 2.5, 0.2), "PASSIVE"),
    )
    rig(block, floor)
    start, theirs = poses(block, range(1, 14))[[0, -1], :3, 3]
    bpy.ops.flotsam.adopt_rigid_bodies()
    assert problems() == ""
    ours, way = path_of(run(extracted()), start)[-1], np.linalg.norm(theirs - start)
    print(ours, theirs)
    assert ours == pytest.approx(theirs, abs=0.02 + 0.1 * float(way))
    assert (way > 0.1) == (rig != asleep)


def test_adopted_bodies_play_the_bake_and_go_back_to_bullet(blender):
    tank, _, crate = dam_break()
    blender.view_layer.objects.active, crate.flotsam.role = crate, "NONE"
    bpy.ops.rigidbody.object_add()
    crate.rigid_body.mass, crate.rigid_body.restitution = 2, 0.25
    bpy.ops.flotsam.adopt_rigid_bodies()
    assert (crate.flotsam.role, crate.flotsam.body.mass, crate.flotsam.body.bounce) == (
        "BODY",
        2,
        0.25,
    )
    before, first = snapshot(), np.array(crate.matrix_world)
    bpy.ops.flotsam.bake()
    for frame in range(1, 11):
        blender.scene.frame_set(frame)
    assert np.allclose(crate.matrix_world, cache_of(tank).moves(10)["Crate"] @ first, atol=1e-4)
    blender.scene.frame_set(1)
    bpy.ops.flotsam.free()
    assert snapshot() == before
    assert not crate.rigid_body.kinematic
    with pytest.raises(RuntimeError, match="No rigid body lacks a role"):
        bpy.ops.flotsam.adopt_rigid_bodies()


def test_a_body_follows_its_animation_and_is_thrown_at_its_release():
    dry_tank(frames=19)
    ball = cube("Ball", (0, 0, 1), 0.3, "BODY")
    key(ball, "location", {1: 0, 25: 1}, 0)
    ball.flotsam.body.use_release, ball.flotsam.body.release_frame = True, 7
    ball.flotsam.body.velocity = (0, 2, 0)
    path = path_of(run(extracted()), (0, 0, 1))
    assert path[6] == pytest.approx((0.25, 0, 1), abs=1e-3)
    assert path[18] == pytest.approx((0.75, 1, 1 - 9.81 / 8), abs=0.02)


def test_bounce_and_friction(blender):
    dry_tank(frames=22)
    for index, name in enumerate(("Bouncy", "Rough", "Slick")):
        body = cube(name, (-1, index - 1, -1.85 if index else -1), 0.3, "BODY").flotsam.body
        body.bounce, body.friction = (0.8, 0, 0)[index], (0.5, 0.9, 0)[index]
        body.velocity = (2 * bool(index), 0, 0)
    frames = run(extracted())
    assert path_of(frames, (-1, -1, -1))[12:, 2].max() == pytest.approx(
        -1.85 + 0.64 * 0.85, abs=0.1
    )
    for index, friction in ((1, 0.7), (2, 0.25)):  # The mean of its own and the tank's.
        slid = path_of(frames, (-1, index - 1, -1.85), index)[-1, 0] + 1
        assert slid == pytest.approx(2 / (9.81 * friction), rel=0.1)


def test_a_mass_replaces_the_density_and_an_offset_heels_the_body():
    cube("Water", (0, 0, -0.25), (1, 0.6, 0.5), "LIQUID")
    raft = cube("Raft", (0, 0, 0), (0.6, 0.4, 0.2), "BODY").flotsam.body
    raft.preset = "STEEL"
    assert raft.density == 7850
    raft.mass, raft.centre_offset = 20, (0.05, 0, 0)
    assert raft.preset == "CUSTOM"
    settings = cube("Tank", (0, 0, 0), (1, 0.6, 1), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.05, 36
    frames = run(extracted())[-18:]
    stern, bow = (path_of(frames, (x, 0, 0))[:, 2].mean() for x in (-0.3, 0.3))
    assert -0.1 < bow < stern - 0.05


def test_a_concave_body_carries_what_lies_in_it_and_children_ride_along(blender):
    dry_tank(frames=16)
    tray = cube("Tray", (0, 0, -1), (1.4, 1, 0.2), "BODY")
    bpy.ops.object.transform_apply(location=False)
    for x in (-0.6, 0.6):
        cube("Rim", (x, 0, 0.4), (0.2, 1, 0.6), "OBSTACLE").parent = tray
    cube("Load", (0, 0, -0.7), 0.3, "BODY")
    bpy.ops.flotsam.bake()
    blender.scene.frame_set(16)
    heights = [bpy.data.objects[name].matrix_world.translation.z for name in ("Load", "Rim")]
    assert heights == pytest.approx([-1.65, -1.5], abs=0.06)


def test_a_stream_turns_a_hinged_paddle(blender):
    cube("Tap", (0.3, 0, 0.4), (0.2, 0.2, 0.01), "INFLOW")
    settings = cube("Tank", (0, 0, 0), 1.2, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.05, 9
    cube("Paddle", (0, 0, 0), (0.9, 0.1, 0.3), "BODY").rotation_euler.x = np.pi / 2
    bpy.ops.flotsam.add_joint(kind="HINGE")
    frames = run(extracted())
    assert path_of(frames, (0, 0.1, 0))[-1] == pytest.approx((0, 0.1, 0), abs=0.002)
    assert path_of(frames, (0.4, 0, 0))[-1, 2] < -0.05
