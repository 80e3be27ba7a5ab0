"""Engines, courses, ropes and springs."""

import bpy
import numpy as np
import pytest
from flotsam.solver.simulation import Simulation
from props import bake_quickly, cube, empty, extracted, key, poses, problems, shown
from scenes import G, path_of, run

pytestmark = pytest.mark.usefixtures("blender")


def dry_block(frames=25, units=1, gravity=False):
    """A cube of 10 kg and 0.4 m, in a tank with a little liquid in a corner."""
    scene = bpy.context.scene
    scene.use_gravity, scene.unit_settings.scale_length = gravity, 1 / units
    scene.gravity.z = -G * units
    cube("Water", (-3.8 * units,) * 3, 0.4 * units, "LIQUID")
    settings = cube("Tank", (0, 0, 0), 8 * units, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.1 * units, frames
    block = cube("Block", (0, 0, 0), 0.4 * units, "BODY")
    block.flotsam.body.mass = 10
    return block


def tied(block, kind, anchor, **values):
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active, bpy.context.scene.cursor.location = block, anchor
    bpy.ops.flotsam.add_joint(kind=kind)
    for name, value in values.items():
        setattr(bpy.context.object.flotsam.rope, name, value)
    return bpy.context.object


def heading(move):
    return np.arctan2(move[1, 0], move[0, 0])


@pytest.mark.parametrize("units", [1, 100])
def test_thrust_accelerates_a_body_along_its_own_axes(units):
    block = dry_block(units=units)
    block.rotation_euler.z, block.flotsam.body.thrust = np.pi / 2, (20, 0, 0)
    assert path_of(run(extracted()), (0, 0, 0))[-1] == pytest.approx((0, 1, 0), abs=0.02)


def test_keyed_thrust_ends():
    key(dry_block().flotsam.body, "thrust", {1: 20, 12: 20, 13: 0}, 0)
    assert np.diff(path_of(run(extracted()), (0, 0, 0))[-2:, 0]) * 24 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "values", [{"torque": (0, 0, 0.2)}, {"thrust": (0, -1, 0), "thrust_offset": (-0.2, 0, 0)}]
)
def test_a_torque_or_a_thrust_at_the_stern_turns_a_body(values):
    body = dry_block().flotsam.body
    for name, value in values.items():
        setattr(body, name, value)
    turned = heading(run(extracted())[-1].moves[0])
    assert turned == pytest.approx(0.2 / (10 * 0.4**2 / 6) / 2, rel=0.03)


@pytest.mark.parametrize("device", ["CPU", pytest.param("GPU", marks=pytest.mark.longest)])
def test_a_steered_boat_keeps_its_course_and_still_floats_and_pitches(device):
    cube("Water", (0, 0, 0.15), (2.6, 1.2, 0.3), "LIQUID")
    settings = cube("Tank", (0, 0, 0.5), (2.6, 1.2, 1), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.device = 0.06, 48, device
    boat = cube("Boat", (-0.8, -0.2, 0.45), (0.6, 0.36, 0.2), "BODY")
    boat.flotsam.body.use_steering, boat.flotsam.body.density = True, 400
    key(boat, "location", {1: -0.8, 48: 0.7}, 0)
    key(boat, "location", {1: -0.2, 24: -0.2, 48: 0.2}, 1)
    key(boat, "rotation_euler", {1: 0, 16: 0, 32: 0.5}, 2)
    own = poses(boat, range(1, 49))
    simulation = Simulation(scene := extracted())
    frames, states = zip(*((each, simulation.state()) for each in simulation.frames()), strict=True)
    path = path_of(frames, own[0, :3, 3])
    assert np.abs(path - own[:, :3, 3])[:, :2].max() < 0.06
    assert heading(frames[-1].moves[0]) == pytest.approx(0.5, abs=0.05)
    assert path[-12:, 2].mean() == pytest.approx(0.32, abs=0.04)
    assert np.ptp([each.moves[0][2, 0] for each in frames]) > 0.03
    *_, resumed = Simulation(scene, states[40]).frames()
    assert np.array_equal(resumed.moves, frames[-1].moves)


@pytest.mark.parametrize("mass", [0.1, 5000])
def test_a_rope_is_slack_until_it_is_taut_and_then_does_not_stretch(mass):
    block, anchor = dry_block(49, gravity=True), (1, 0, 0.5)
    block.flotsam.body.mass, _ = mass, tied(block, "ROPE", anchor, length=2)
    path = path_of(run(extracted()), (0, 0, 0))
    assert path[10] == pytest.approx((0, 0, -G * (10 / 24) ** 2 / 2), abs=0.02)
    assert np.linalg.norm(path - anchor, axis=1).max() == pytest.approx(2, rel=0.02)
    assert path[:, 0].max() > 1.3


def test_a_spring_pulls_by_hookes_law_and_never_pushes():
    block = dry_block(72, gravity=True)
    rope = tied(block, "SPRING", (0, 0, 1), length=1.5, stiffness=400, damping=80)
    height = path_of(run(extracted()), (0, 0, 0))[:, 2]
    assert height[6] == pytest.approx(-G / 32, abs=0.01)
    assert height[-1] == pytest.approx(-0.5 - 10 * G / 400, abs=0.01)
    rope.flotsam.rope.breaking_force = 100
    assert path_of(run(extracted()), (0, 0, 0))[-1, 2] < -3


@pytest.mark.parametrize(("weights", "holds"), [(0.8, False), (1.3, True)])
def test_a_rope_breaks_at_its_force_and_is_then_not_drawn(weights, holds):
    block = dry_block(13, gravity=True)
    rope = tied(block, "ROPE", (0, 0, 1), breaking_force=weights * 10 * G)
    bake_quickly()
    assert (poses(block, [13])[0, 2, 3] > -0.02) == holds
    drawn = rope.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    assert bool(drawn.mesh and drawn.mesh.vertices) == holds


def test_a_rope_tows_a_body_is_drawn_between_its_ends_and_makes_a_bake_stale():
    block, tug = dry_block(), cube("Tug", (1, 0, 0), 0.3, "OBSTACLE")
    key(tug, "location", {1: 1, 25: 3}, 0)
    bpy.context.view_layer.objects.active = block
    bpy.ops.flotsam.add_joint(kind="ROPE")
    rope = bpy.context.object
    rope.flotsam.rope.length = 1.5
    bake_quickly()
    assert problems() == ""
    for frame, lowest, start in ((1, -0.48, 0), (25, 0, 1.5)):
        points = (
            shown(rope, frame) @ np.array(rope.matrix_world)[:3, :3].T
            + rope.matrix_world.translation
        )
        assert (points[:, 0].min(), points[:, 0].max()) == pytest.approx(
            (start, tug.location.x), abs=0.06
        )
        assert points[:, 2].min() == pytest.approx(lowest, abs=0.2)
    rope.flotsam.rope.end = empty("Elsewhere", (0, 1, 0))
    assert '"Block Rope" changed' in problems()
