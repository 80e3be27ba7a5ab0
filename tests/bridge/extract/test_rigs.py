"""Time, units, and every way to move something."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.data.objects import channels_of
from props import cube, dam_break, empty, extracted, key
from scenes import run

pytestmark = pytest.mark.usefixtures("blender")

FIRST_X, STROKE, FRAMES = 0.65, -0.3, 7


def centre_after_half_a_second(offset=(0, 0, 0)):
    return run(extracted())[-1].position.mean(axis=0, dtype=float) - offset


def mirrored(scene, tank):
    for axis, obj in enumerate(scene.objects):
        obj.scale[axis] *= -1


def in_centimetres(scene, tank):
    scene.unit_settings.scale_length, scene.gravity.z = 0.01, -981
    tank.flotsam.domain.spacing *= 100
    for obj in scene.objects:
        obj.location, obj.scale = 100 * obj.location, 100 * obj.scale


def far_away(scene, tank):
    for obj in scene.objects:
        obj.location.x += 800
    return (800, 0, 0)


def at_60_fps(scene, tank):
    scene.render.fps, tank.flotsam.domain.frame_end = 60, 31


def at_29_97_fps(scene, tank):
    scene.render.fps, scene.render.fps_base, tank.flotsam.domain.frame_end = 30, 1.001, 16


def from_frame_minus_10(scene, tank):
    tank.flotsam.domain.frame_start, tank.flotsam.domain.frame_end = -10, 2


def from_frame_1001(scene, tank):
    tank.flotsam.domain.frame_start, tank.flotsam.domain.frame_end = 1001, 1013


def in_slow_motion(scene, tank):
    tank.flotsam.domain.time_scale, tank.flotsam.domain.frame_end = 0.25, 49


def slowing_down(scene, tank):
    key(tank.flotsam.domain, "time_scale", {1: 0.9, 25: 0.1})
    tank.flotsam.domain.frame_end = 25


@pytest.mark.parametrize(
    "rebuild",
    [
        *(mirrored, in_centimetres, far_away, at_60_fps, at_29_97_fps),
        *(from_frame_minus_10, from_frame_1001, in_slow_motion, slowing_down),
    ],
)
def test_one_dam_break_however_the_scene_is_set(blender, rebuild):
    tank, *_ = dam_break(frames=13)
    plain = centre_after_half_a_second()
    offset = rebuild(blender.scene, tank) or 0
    off = np.linalg.norm(centre_after_half_a_second(offset) - plain) / 0.05
    print(f"{off:.3f} spacings")
    assert off < 0.5
    assert plain[0] > 0.45


def by_keys(paddle):
    key(paddle, "location", {1: FIRST_X, FRAMES: FIRST_X + STROKE}, 0)


def mover():
    key(rig := empty("Rig"), "location", {1: 0, FRAMES: STROKE}, 0)
    return rig


def by_parent(paddle):
    paddle.parent = mover()


def by_constraint(paddle):
    copy = paddle.constraints.new("COPY_LOCATION")
    copy.target, copy.use_offset = mover(), True


def by_driver(paddle):
    driver = paddle.driver_add("location", 0).driver
    driver.expression = f"{FIRST_X} + {STROKE} * (min(frame, {FRAMES}) - 1) / {FRAMES - 1}"


def by_nla(paddle):
    by_keys(paddle)
    animation = paddle.animation_data
    animation.nla_tracks.new().strips.new("Push", 1, animation.action)
    animation.action = None
    assert channels_of(animation) is None


def by_armature(paddle):
    bpy.ops.object.armature_add()
    paddle.modifiers.new("Armature", "ARMATURE").object = rig = bpy.context.object
    paddle.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    key(rig.pose.bones[0], "location", {1: 0, FRAMES: STROKE}, 0)


def by_shape_key(paddle):
    paddle.shape_key_add()
    pushed = paddle.shape_key_add()
    for point in pushed.data:
        point.co.x += STROKE / paddle.scale.x
    key(pushed, "value", {1: 0, FRAMES: 1})


def pushed(move):
    """The frames of a pool whose end is pushed in at 1.2 m/s, and where the paddle is on each."""
    bpy.data.batch_remove(bpy.data.objects)
    cube("Water", (0.32, 0.2, 0.125), (0.64, 0.4, 0.25), "LIQUID")
    move(cube("Paddle", (FIRST_X, 0.2, 0.5), (0.02, 0.8, 1.4), "OBSTACLE"))
    settings = cube("Tank", (0.4, 0.2, 0.5), (0.8, 0.4, 1), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.05, 10
    return run(extracted()), np.interp(range(1, 11), (1, FRAMES), (FIRST_X, FIRST_X + STROKE))


@pytest.mark.parametrize(
    "move", [by_parent, by_constraint, by_driver, by_nla, by_armature, by_shape_key]
)
def test_a_paddle_pushes_alike_however_it_is_moved(move):
    (keyed, _), (frames, places) = pushed(by_keys), pushed(move)
    assert all(frame.position[:, 0].max() < x for frame, x in zip(frames, places, strict=True))
    centres = [[frame.position.mean(axis=0) for frame in each] for each in (keyed, frames)]
    off = np.linalg.norm(np.subtract(*centres), axis=1).max() / 0.05
    print(f"{off:.3f} spacings")
    assert off < 0.25
    assert centres[0][-1][2] > 0.2


def test_a_keyed_inflow_moves_stops_and_changes_speed():
    tank, water, crate = dam_break(frames=25)
    water.flotsam.role, crate.flotsam.role = "INFLOW", "NONE"
    water.location.z, water.scale, tank.flotsam.domain.spacing = 0.6, (0.1, 0.1, 0.02), 0.025
    key(water, "location", {1: 0.2, 13: 1.0}, 0)
    key(water.flotsam.inflow, "speed", {1: 1, 6: 1, 7: 2})
    key(water.flotsam.inflow, "use_flow", {1: True, 13: False})
    frames = run(extracted())
    assert frames[-1].stats["litres"] == pytest.approx(10 * (1 + 2) / 4, rel=0.03)
    newest = frames[12].position[-16:]
    assert newest[:, 0].mean() == pytest.approx(1.0, abs=0.02)


def test_an_outflow_drains_only_while_it_is_open():
    _, _, drain = dam_break(frames=16)
    drain.flotsam.role = "OUTFLOW"
    key(drain.flotsam.outflow, "use_flow", {1: False, 10: True})
    removed = [frame.stats["removed"] for frame in run(extracted())]
    assert removed[9] == 0 < removed[10] < removed[15]


def test_liquid_starts_with_its_velocity_in_the_scenes_gravity(blender):
    _, water, _ = dam_break(frames=4)
    water.location.z, water.scale = 0.5, (0.2, 0.2, 0.2)
    water.flotsam.liquid.velocity, blender.scene.gravity = (1, 0, 0), (0, 0, -2)
    assert run(extracted())[-1].velocity.mean(axis=0) == pytest.approx((1, 0, -0.25), abs=0.01)
