"""Check names the object, the fault and the cure."""

import re

import bpy
import pytest
from flotsam.bridge.session import checking, screen
from props import cube, dam_break, empty, key, problems, reopen

pytestmark = pytest.mark.usefixtures("blender")
CASES = {}


def says(message):
    return lambda spoil: CASES.setdefault(spoil, message)


def tie(kind, body, other=None):
    holder = empty("Tie")
    bpy.ops.rigidbody.world_add()
    bpy.ops.rigidbody.constraint_add(type=kind)
    holder.rigid_body_constraint.object1, holder.rigid_body_constraint.object2 = body, other
    return holder.rigid_body_constraint


def sheet(role, rotation=(0, 0, 0), size=0.2):
    bpy.ops.mesh.primitive_plane_add(size=size, location=(0.8, 0.2, 0.5), rotation=rotation)
    bpy.context.object.flotsam.role = role
    return bpy.context.object


@says('Plane: "Plane" is a sheet, which cannot be filled; close it')
def a_sheet_of_liquid(tank, water, crate):
    sheet("LIQUID")


@says('Plane: "Plane" has no volume to weigh; close it')
def a_sheet_as_a_body(tank, water, crate):
    sheet("BODY", (0.3, 0.2, 0.1))


@says("Plane: Inflow .* so narrow that it will drip; lower the spacing to 0.017 m")
def a_narrow_inflow(tank, water, crate):
    sheet("INFLOW", size=0.05)


@says('Plane: "Plane" has a speed that is negative or not a number')
def a_speed_that_is_no_number(tank, water, crate):
    inflow = sheet("INFLOW").flotsam.inflow
    key(inflow, "speed", {1: 1, 5: float("nan")})


@says("Crate: Body .* is so thin .*; tick its Thicken, or lower the spacing to 0.01 m")
def a_small_body(tank, water, crate):
    crate.scale = (0.04,) * 3


@says('Crate: The vertex count of "Crate" changes on frame 2; keep')
def a_growing_mesh(tank, water, crate):
    crate.flotsam.role = "OUTFLOW"
    key(crate.modifiers.new("Array", "ARRAY"), "count", {1: 1, 2: 2})


@says('Crate: Body "Crate" would warp .*; apply the scale of "Rig"')
def a_body_that_its_parent_skews(tank, water, crate):
    crate.parent, crate.rotation_euler.z = empty("Rig"), 0.5
    crate.parent.scale.x = 1.2


@says(r"Tank: .* gravity of 0.0981 m/s² at this unit scale; for Earth's")
def a_change_of_units(tank, water, crate):
    bpy.context.scene.unit_settings.scale_length = 0.01


@says('Water: "Water" has vertices that are not numbers; delete')
def a_vertex_that_is_no_number(tank, water, crate):
    water.data.vertices[0].co.x = float("nan")


@says('Crate: On "Crate", Density is nan; set it from 1 to 25000')
def a_density_that_is_no_number(tank, water, crate):
    crate.flotsam.body.density = float("nan")


@says('Crate: "Crate" lacks a pose on some frame')
def a_pose_that_is_no_number(tank, water, crate):
    crate.flotsam.role = "OBSTACLE"
    key(crate, "location", {1: 0.6, 5: float("nan")}, 0)


@says("Gravity or the frame rate is not a usable number")
def gravity_that_is_no_number(tank, water, crate):
    bpy.context.scene.gravity.z = float("nan")


@says('Tank: Domain "Tank" has no volume; give')
def a_flat_domain(tank, water, crate):
    tank.scale.z = 0


@says('Tank: Domain "Tank" has no faces; give')
def an_empty_domain(tank, water, crate):
    tank.data.clear_geometry()


@says('Tank: Domain "Tank" is thinner than one particle; lower its spacing to 0.1 m')
def a_coarse_spacing(tank, water, crate):
    tank.flotsam.domain.spacing = 0.5


@says('Water: Liquid "Water" has no volume inside "Tank"')
def liquid_that_only_touches(tank, water, crate):
    water.location.z = 1.0000001


@says(r"Tank: .* has 1,000,000 particles .* which need .* free; raise its spacing to 0\.\d+ m")
def more_than_the_disk_holds(tank, water, crate):
    tank.flotsam.domain.spacing, tank.flotsam.domain.frame_end = 0.004, 1_000_000


@says("Tank: .* too small for these waves; shorten")
def high_waves(tank, water, crate):
    tank.flotsam.domain.wave_height = 1


@says('Tank: Waves need gravity towards the floor of "Tank"')
def waves_without_gravity(tank, water, crate):
    tank.flotsam.domain.wave_height, bpy.context.scene.use_gravity = 0.01, False


@says('Tank: Domain "Tank" starts dry, so it makes no waves')
def waves_in_a_tank_that_only_an_inflow_fills(tank, water, crate):
    tank.flotsam.domain.wave_height, water.flotsam.role = 0.01, "NONE"
    sheet("INFLOW")


@says('Tank: "Tank" moves, but its tank stays; animate an obstacle')
def a_moving_domain(tank, water, crate):
    key(tank, "location", {1: 0.6, 5: 0.7}, 0)


@says('Crate: "Crate" changes its shape on frame 2, but keeps its first')
def a_held_body_that_grows(tank, water, crate):
    crate.flotsam.body.use_release, crate.flotsam.body.release_frame = True, 5
    key(crate, "scale", {1: 0.16, 5: 0.3}, 0)


@says("is a field that does not act on the liquid; use Force")
def a_magnet(tank, water, crate):
    bpy.ops.object.effector_add(type="MAGNET")


@says('Tie: "Tie" damps as a spring of the type Blender 2.8; pick')
def an_old_spring(tank, water, crate):
    tie("GENERIC_SPRING", crate).spring_type = "SPRING1"


@says('Crate: Rope "Crate" has no Other End; pick')
def a_rope_with_one_end(tank, water, crate):
    crate.flotsam.role = "ROPE"


@says('"Crate Rope" is too short for its ends, and is let out to 0.637 m; raise')
def a_short_rope(tank, water, crate):
    bpy.context.view_layer.objects.active = crate
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.flotsam.add_joint(kind="ROPE")
    bpy.context.object.flotsam.rope.length = 0.3


@says('Crane: "Crane" holds a rope, but is not followed as it moves; parent')
def a_rope_on_a_moving_empty(tank, water, crate):
    bpy.context.view_layer.objects.active = crate
    bpy.ops.flotsam.add_joint(kind="ROPE")
    rope = bpy.context.object
    rope.flotsam.rope.end = crane = empty("Crane")
    key(crane, "location", {1: 0, 5: 1}, 0)


@says('Screw: "Screw" is a rigid part of "Crate", as on the first frame; to move it')
def a_propeller_on_a_body(tank, water, crate):
    screw = cube("Screw", (0, 0, 1), 0.5, "OBSTACLE")
    screw.parent = crate
    key(screw, "rotation_euler", {1: 0, 5: 9}, 2)


@says('Crane: "Crane" holds a body, but counts as still; give it a role')
def a_moving_anchor(tank, water, crate):
    key(crane := cube("Crane", (0, 0, 1), 0.1, "NONE"), "location", {1: 0, 5: 1}, 0)
    tie("POINT", crate, crane)


@says('Copy: "Copy" is an instance, and takes no role from its source')
def an_instance_without_a_role(tank, water, crate):
    holder = empty("Copy")
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    holder.instance_collection.objects.link(crate)


@says('Rig: "Rig" has a driver that fails, and so moves nothing; mend')
def a_broken_driver(tank, water, crate):
    crate.flotsam.role, crate.parent = "OBSTACLE", empty("Rig")
    crate.parent.driver_add("location", 0).driver.expression = "frame / missing"


@says('Crate: "Crate" is closed, and will hold "Water" within it; set its Inside')
def liquid_in_a_closed_obstacle(tank, water, crate):
    crate.flotsam.role, crate.location, crate.scale = "OBSTACLE", water.location, (0.5,) * 3


@says('Crate: "Crate" has its Center of Mass over 10 times its size away')
def a_far_centre_of_mass(tank, water, crate):
    crate.flotsam.body.centre_offset = (1e6, 0, 0)


@says('Tank: "Tank" shows its frames more than once under Time Stretching')
def time_stretching(tank, water, crate):
    bpy.context.scene.render.frame_map_new = 200


def bullet(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add()
    return obj.rigid_body


@says("Crate: .* ignores the Rigid Body World's Speed(.|\n)*World's Field Weights")
def a_rigid_body_world_of_its_own(tank, water, crate):
    bullet(crate)
    world = bpy.context.scene.rigidbody_world
    world.time_scale = world.effector_weights.gravity = 0.5


@says(
    "Collision Collections\n.* keeps one Mass.*\n.* stays free.*\n.* not as its rigid body's Shape"
)
def rigid_body_settings_that_are_not_honoured(tank, water, crate):
    rigid = bullet(crate)
    rigid.collision_collections, rigid.collision_shape = [False] * 20, "SPHERE"
    key(rigid, "mass", {1: 1, 5: 2})
    key(rigid, "kinematic", {1: False, 5: True})


@says('Crate: "Crate" is locked along the nearest axes of "Tank"')
def a_lock_in_a_turned_tank(tank, water, crate):
    bullet(crate)
    crate.lock_location[0], tank.rotation_euler.z = True, 0.3


@says('Tie: "Tie" keeps the limits of its first frame')
def keyed_limits(tank, water, crate):
    key(tie("HINGE", crate), "limit_ang_z_upper", {1: 0, 5: 1})


@says("although Absorption is on\n.* below 0.*\n.* although Global is on")
def field_settings_that_are_not_honoured(tank, water, crate):
    bpy.ops.object.effector_add(type="TURBULENCE")
    field = bpy.context.object.field
    field.use_absorption, field.flow, field.use_global_coords = True, -1, True
    key(field.id_data, "location", {1: 0, 5: 1}, 0)


@says('Plane: "Plane" will not follow the body "Crate"; a constraint')
def an_obstacle_that_tracks_a_body(tank, water, crate):
    sheet("OBSTACLE").constraints.new("COPY_LOCATION").target = crate


@says('Twin: Body "Twin" lies right on "Crate"; move or delete one')
def a_body_duplicated_in_place(tank, water, crate):
    cube("Twin", crate.location, crate.scale, "BODY")


@pytest.mark.parametrize("spoil", CASES)
def test_check_says(spoil):
    objects = dam_break()
    assert problems() == ""
    spoil(*objects)
    assert re.search(CASES[spoil], problems()), problems()


def test_all_faults_are_listed_and_a_click_selects(blender):
    _, water, crate = dam_break()
    water.location.z, crate.scale.z = 5, 0
    assert [line.partition(":")[0] for line in problems().splitlines()] == ["Water", "Crate"]
    bpy.ops.flotsam.select(subject="Water")
    assert blender.selected_objects == [blender.object] == [water]


def test_two_domains_need_an_active_one():
    dam_break()
    cube("Other", (5, 0, 0), 1, "DOMAIN")
    empty("Empty")
    with pytest.raises(RuntimeError, match="are all domains; make one the active"):
        bpy.ops.flotsam.check()


def test_the_selection_takes_a_role_and_settings():
    with pytest.raises(RuntimeError, match="Nothing selected can take a role"):
        bpy.ops.flotsam.set_role(role="BODY")
    crates = [cube("Crate", (x, 0, 0), 1, "NONE") for x in range(3)]
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.flotsam.set_role(role="BODY")
    crates[-1].flotsam.body.preset = "CORK"
    bpy.ops.flotsam.copy_settings()
    assert {(each.flotsam.role, each.flotsam.body.preset) for each in crates} == {("BODY", "CORK")}


def test_check_returns_its_problems_and_only_the_operator_lists_them(blender):
    tank, _, crate = dam_break()
    cube("Twin", crate.location, crate.scale, "BODY")
    (found,) = checking.check(blender, tank)
    assert "lies right on" in found.message
    assert screen.problems == {}
    bpy.ops.flotsam.check()
    assert screen.problems == {tank.session_uid: [found]}
    reopen()
    assert screen.problems == {}
