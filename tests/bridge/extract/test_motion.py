"""Motion between the frames, solids that come and go, and what rides on a body."""

import bpy
import numpy as np
import pytest
from flotsam.bake.store.changes import changes
from flotsam.bridge.data.objects import channels_of
from flotsam.solver.simulation import Simulation
from props import bake_quickly, cube, empty, extracted, key, problems
from scenes import path_of, run

pytestmark = pytest.mark.usefixtures("blender")
ON_BOTH = pytest.mark.parametrize("device", ["CPU", "GPU"])


def pool(frames, device="CPU"):
    """0.6 m square and 0.25 m deep, round the origin."""
    water = cube("Water", (0, 0, 0.125), (0.6, 0.6, 0.25), "LIQUID")
    water.flotsam.liquid.velocity[0] = 1e-6  # So that it takes no time to settle.
    settings = cube("Tank", (0, 0, 0.5), (0.6, 0.6, 1), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.device = 0.05, frames, device
    return settings


def constant(obj):
    for curve in channels_of(obj.animation_data).fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "CONSTANT"


def inside(frame, size):
    return np.count_nonzero((np.abs(frame.position - (0, 0, 0.1)) < size / 2).all(axis=1))


def by_a_bone(blade, angle):
    bpy.ops.object.armature_add()
    blade.modifiers.new("Armature", "ARMATURE").object = rig = bpy.context.object
    blade.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    rig.pose.bones[0].rotation_mode = "XYZ"
    key(rig.pose.bones[0], "rotation_euler", {1: 0, 3: 2 * angle}, 1)


def by_keys(blade, angle):
    key(blade, "rotation_euler", {1: 0, 3: 2 * angle}, 2)


@pytest.mark.parametrize(
    ("spin", "turns", "device"),
    [(by_keys, 0.7, "CPU"), (by_keys, -1, "GPU"), (by_a_bone, 1, "CPU"), (by_a_bone, -0.7, "GPU")],
)
def test_a_blade_that_turns_fast_stirs_its_own_way(spin, turns, device):
    pool(3, device)
    spin(cube("Blade", (0, 0, 0.12), (0.2, 0.04, 0.14), "OBSTACLE"), 2 * np.pi * turns)
    last = run(extracted())[-1]
    swirl = np.cross(last.position, last.velocity)[:, 2].sum() / (last.position[:, :2] ** 2).sum()
    assert swirl * np.sign(turns) > 0.2


def jumps(block):
    key(block, "location", {1: 5, 3: 0, 6: -5}, 0)
    constant(block)


def is_switched(block):
    key(block.flotsam.obstacle, "use_collision", {1: False, 3: True, 6: False})


def is_shown(block):
    key(block, "hide_viewport", {1: True, 3: False, 6: True})


def pops_up(block):
    key(block, "scale", {1: (0, 0, 0), 3: (0.2,) * 3, 6: (0, 0, 0)})
    constant(block)


@pytest.mark.parametrize(
    ("rig", "device"),
    [
        *((rig, "CPU") for rig in (jumps, is_switched, is_shown, pops_up)),
        (jumps, "GPU"),
        (pops_up, "GPU"),
    ],
)
def test_a_solid_that_is_suddenly_there_takes_its_room_and_throws_nothing(rig, device):
    pool(12, device)
    rig(cube("Block", (0, 0, 0.1), 0.2, "OBSTACLE"))
    assert problems() == ""
    frames = run(extracted())
    assert [inside(frame, 0.2) > 40 for frame in frames[:5]] == [True, True, False, False, False]
    assert inside(frames[4], 0.2) == 0
    assert frames[-1].stats["removed"] == pytest.approx(64, abs=12)
    assert inside(frames[-1], 0.2) > 40
    assert max(np.abs(frame.velocity).max() for frame in frames[:6]) < 0.5


def test_a_solid_that_grows_from_nothing_pushes_the_liquid_away():
    pool(9)
    key(cube("Block", (0, 0, 0.1), 1, "OBSTACLE"), "scale", {1: (0, 0, 0), 9: (0.3, 0.3, 0.3)})
    frames = run(extracted())
    assert (inside(frames[-1], 0.29), len(frames[-1].id)) == (0, len(frames[0].id))


@ON_BOTH
def test_a_remeshed_solid_pushes_as_a_plain_one_does(device):
    pool(9, device)
    block = cube("Block", (0, 0, 0.45), 0.3, "OBSTACLE")
    key(block, "location", {1: 0.45, 9: 0.2}, 2)
    plain = run(extracted())[-1]
    cuts = block.modifiers.new("Cuts", "SUBSURF")
    cuts.subdivision_type = "SIMPLE"
    key(cuts, "levels", {1: 0, 3: 2, 5: 1, 7: 2})
    cache = bake_quickly()
    last = cache.particles(9)
    assert len(last.id) == len(plain.id)
    assert last.position[:, 2].mean() == pytest.approx(plain.position[:, 2].mean(), abs=0.005)
    assert plain.position[:, 2].mean() > 0.14


def test_motion_that_is_known_only_on_whole_frames_is_not_a_row_of_jumps():
    pool(7)
    block = cube("Block", (0, 0, 0.1), 0.2, "OBSTACLE")
    block.driver_add("location", 0).driver.expression = "(floor(frame) - 1) * 0.03"
    scene = extracted()
    assert scene.obstacles[0].subframes is None
    assert run(scene)[-1].stats["removed"] == 0


def test_two_steps_in_a_row_are_jumps_and_a_blade_on_them_still_turns():
    pool(9)
    blade, stand = cube("Blade", (0, 0, 0.12), (0.2, 0.04, 0.14), "OBSTACLE"), empty("Stand")
    key(blade, "rotation_euler", {1: 0, 9: 16 * np.pi}, 2)
    key(stand, "location", {1: 0, 4: 0.1, 5: 0.2}, 2)
    constant(stand)
    blade.parent = stand
    (found,) = extracted().obstacles
    assert [frame for frame in range(9) if frame in found.subframes.times] == [3, 4]
    assert found.displacements.min() > 0.5


def test_what_is_keyed_out_of_the_viewport_neither_pours_nor_drains_nor_blows():
    pool(6)
    bpy.ops.object.effector_add(type="WIND")
    parts = (
        bpy.context.object,
        *(cube(role, (0, 0, 0.5), 0.1, role) for role in ("INFLOW", "OUTFLOW")),
    )
    for obj in parts:
        key(obj, "hide_viewport", {1: True, 3: False, 5: True})
    scene = extracted()
    for values in (
        scene.fields[0].values[:, 0],
        scene.inflows[0].speeds,
        scene.outflows[0].is_open,
    ):
        assert values.tolist() == [0, 0, 1, 1, 0, 0]


def test_a_landscape_that_moves_or_has_a_thickness_is_ground_or_is_named():
    pool(4)
    bpy.ops.mesh.primitive_grid_add(size=1, location=(0, 0, 0.12), rotation=(0.2, 0, 0))
    land = bpy.context.object
    land.flotsam.role = "OBSTACLE"

    def buried():
        _, y, z = next(Simulation(extracted()).frames()).position.T
        return np.count_nonzero(z < 0.11 + 0.2 * y)

    key(land, "location", {1: 0.12, 3: 0.12, 4: 0.13}, 2)
    assert (buried(), problems()) == (0, "")
    land.scale.x = 0.45
    assert '"Grid" will have much of "Water" under it; set its Inside to Solid' in problems()
    land.scale.x, land.modifiers.new("Solidify", "SOLIDIFY").thickness = 1, 0.02
    assert buried() > 100
    assert "under it" in problems()
    land.flotsam.obstacle.inside = "SOLID"
    assert (buried(), problems()) == (0, "")


def test_a_bake_with_jumps_and_switches_resumes_bit_for_bit_and_notices_an_edit():
    settings, block = pool(8), cube("Block", (0, 0, 0.1), 0.2, "OBSTACLE")
    jumps(block)
    crate = cube("Crate", (0, 0, 0.6), 0.2, "BODY").flotsam.body
    key(crate, "use_collision", {1: False, 2: True, 4: False, 6: True})
    key(bpy.context.scene, "gravity", {1: 0, 8: 3}, 0)
    simulation = Simulation(scene := extracted())
    frames, states = zip(
        *((frame, simulation.state()) for frame in simulation.frames()), strict=True
    )
    heights = path_of(frames, (0, 0, 0.6))[:, 2]
    assert (np.diff(heights) < 0).tolist() == [False, True, True, False, False, True, True]
    for state in states[1:6]:
        *_, last = Simulation(scene, state).frames()
        assert np.array_equal(last.position, frames[-1].position)
        assert np.array_equal(last.moves, frames[-1].moves)
    settings.frame_end = 12
    assert changes(scene, extracted(), 8) == []
    key(crate, "use_collision", {3: False})
    assert changes(scene, extracted(), 8) == ["Crate"]


def test_time_stretching_is_left_to_playback(blender):
    pool(5)
    key(cube("Block", (0, 0, 0.5), 0.2, "OBSTACLE"), "location", {1: 0.5, 5: 0.2}, 2)
    plain, blender.scene.render.frame_map_new = extracted(), 50
    assert changes(plain, extracted(), 5) == []
    assert blender.scene.render.frame_map_new == 50


@ON_BOTH
def test_driven_gravity_acts_on_the_liquid(blender, device):
    pool(7, device)
    water = bpy.data.objects["Water"]
    water.location.z, water.scale = 0.5, (0.1,) * 3
    blender.scene.driver_add("gravity", 2).driver.expression = "8 if frame > 4.5 else 0"
    assert run(extracted())[-1].velocity[:, 2].mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("is_parented", [True, False])
def test_liquid_can_start_with_its_containers_velocity(is_parented):
    pool(3)
    water, case = bpy.data.objects["Water"], cube("Case", (0, 0, 0), 1, "OBSTACLE")
    water.scale, water.flotsam.liquid.use_carried_velocity = (0.2,) * 3, True
    water.parent = case if is_parented else None
    key(case, "location", {1: 0, 13: 1}, 1)
    assert extracted().liquids[0].velocity == pytest.approx((0, 2, 0), abs=1e-4)


@ON_BOTH
def test_inflows_outflows_and_fields_ride_on_a_body(blender, device):
    blender.scene.use_gravity = False
    settings = cube("Tank", (0, 0, 0), 4, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.device = 0.05, 13, device
    cube("Puddle", (1, 0, 0.6), 0.1, "LIQUID")
    cube("Drop", (1, 0.6, 0), 0.05, "LIQUID")
    cart = cube("Cart", (0, 0, 0), 0.3, "BODY")
    bpy.ops.object.transform_apply()
    cart.flotsam.body.velocity = (2, 0, 0)
    key(cart, "location", {1: 0, 13: -1}, 1)  # The bake takes the place of this.
    cube("Tap", (0, 0, -0.4), (0.1, 0.1, 0.01), "INFLOW").parent = cart
    cube("Drain", (0, 0, 0.6), 0.3, "OUTFLOW").parent = cart
    bpy.ops.object.effector_add(type="WIND", location=(0, 0.6, 0))
    field, blender.object.parent = blender.object.field, cart
    field.shape, field.use_max_distance, field.distance_max = "POINT", True, 0.3
    assert problems() == ""
    last = run(extracted())[-1]
    assert last.stats["removed"] == 8
    assert last.position[-1] == pytest.approx((1, 0, -0.4), abs=0.08)
    assert last.velocity[-1] == pytest.approx((2, 0, -1), abs=0.05)
    assert last.velocity[0, 2] == pytest.approx(0.15, abs=0.04)
