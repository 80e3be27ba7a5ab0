"""The panel says that a bake is stale after any edit that changes it, and after no other."""

import bpy
import pytest
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.session import checking
from flotsam.solver.settings import BodySettings, DomainSettings
from props import bake_quickly, cube, dam_break, empty, key, problems, reopen

pytestmark = pytest.mark.usefixtures("blender")
EDITS = []


def outdates(prepare):
    """It gets a paddle with keys on its X, and yields once that is ready to be baked."""
    EDITS.append(prepare)
    return prepare


def first_curve(block):
    return channels_of(block.animation_data).fcurves[0]


def stale(name="Tank"):
    return checking.staleness(bpy.context, bpy.data.objects[name])


@pytest.fixture
def paddle(blender):
    dam_break(frames=2)[0].flotsam.domain.use_surface = False
    key(obj := cube("Paddle", (1, 0.2, 0.2), 0.2, "OBSTACLE"), "location", {1: 1, 4: 0.9}, 0)
    return obj


@outdates
def interpolation(paddle):
    yield
    first_curve(paddle).keyframe_points[0].interpolation = "CONSTANT"


@outdates
def left_handle(paddle):
    first, last = first_curve(paddle).keyframe_points
    first.interpolation, last.handle_left_type, last.handle_right_type = "BEZIER", "FREE", "FREE"
    yield
    last.handle_left.y += 0.1


@outdates
def curve_modifier(paddle):
    noise = first_curve(paddle).modifiers.new("NOISE")
    noise.strength = 0.1
    yield
    noise.phase = 3


@outdates
def channel_beside_a_keyed_one(paddle):
    yield
    paddle.location.z = 0.3


@outdates
def strip_timing(paddle):
    animation = paddle.animation_data
    strip = animation.nla_tracks.new().strips.new("Push", 1, animation.action)
    animation.action = None
    yield
    strip.scale = 2


@outdates
def shape_key_vertex(paddle):
    paddle.shape_key_add()
    key(bulge := paddle.shape_key_add(), "value", {1: 0, 4: 1})
    yield
    bulge.data[0].co.x -= 0.2


@outdates
def drivers_variable(paddle):
    control, driver = empty("Control"), paddle.driver_add("location", 2).driver
    control["height"], driver.type = 0.2, "SUM"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = control, '["height"]'
    yield
    control["height"] = 0.3


@outdates
def bone_weight(paddle):
    bpy.ops.object.armature_add()
    paddle.modifiers.new("Armature", "ARMATURE").object = rig = bpy.context.object
    (group := paddle.vertex_groups.new(name="Bone")).add(range(8), 1, "REPLACE")
    key(rig.pose.bones[0], "location", {1: 0, 4: 0.1}, 0)
    yield
    group.remove([0])


@outdates
def lattice_point(paddle):
    bpy.ops.object.add(type="LATTICE", location=paddle.location)
    paddle.modifiers.new("Lattice", "LATTICE").object = lattice = bpy.context.object
    yield
    lattice.data.points[0].co_deform.z += 0.2


@outdates
def displacing_texture(paddle):
    displace = paddle.modifiers.new("Displace", "DISPLACE")
    displace.texture, displace.strength = bpy.data.textures.new("Clouds", "CLOUDS"), 0.1
    yield
    displace.texture.noise_scale = 2


@outdates
def node_link(paddle):
    bpy.context.view_layer.objects.active = paddle
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = paddle.modifiers[0].node_group
    ball = tree.nodes.new("GeometryNodeMeshIcoSphere")
    yield
    tree.links.new(ball.outputs[0], tree.nodes["Group Output"].inputs[0])


@outdates
def parent_inverse(paddle):
    paddle.parent = empty("Rig")
    yield
    paddle.matrix_parent_inverse[2][3] = 0.1


@outdates
def bodys_own_key(paddle):
    key(crate := bpy.data.objects["Crate"], "location", {1: 0.3, 4: 0.4}, 2)
    yield
    first_curve(crate).keyframe_points[0].co.y = 0.2


@outdates
def keyed_gravity(paddle):
    key(bpy.context.scene, "gravity", {1: -9, 4: -2}, 2)
    yield
    first_curve(bpy.context.scene).keyframe_points[0].co.y = -1


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_outdates_the_bake_and_playing_does_not(paddle, edit):
    next(steps := edit(paddle))
    bake_quickly()
    for frame in (3, 1):
        bpy.context.scene.frame_set(frame)
        assert stale() == ""
    next(steps, None)
    assert "changed since the bake" in stale()


def test_no_rig_looks_edited_after_reopening(paddle):
    for edit in EDITS:
        if edit not in (strip_timing, node_link):
            next(edit(paddle))
    bake_quickly()
    bpy.context.scene.frame_set(3)
    reopen()
    assert stale() == ""


def test_names_colours_and_materials_outdate_nothing(paddle):
    bake_quickly()
    for obj in (paddle, bpy.data.objects["Crate"]):
        obj.name, obj.active_material = f"Red {obj.name}", bpy.data.materials.new("Red")
        key(obj, "color", {1: 0, 4: 1}, 0)
    assert problems() == ""


def test_check_sees_what_no_setting_of_an_object_shows(paddle):
    driver = paddle.driver_add("location", 2).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = empty("Dial"), "empty_display_size"
    target.id.empty_display_size = 0.2
    bake_quickly()
    target.id.empty_display_size = 0.3
    assert stale() == ""
    assert '"Paddle" changed since the bake' in problems()


def test_two_domains_share_a_floor_but_not_their_own_obstacles(paddle):
    floor = cube("Floor", (0.6, 1.5, -0.05), (2, 4, 0.2), "OBSTACLE")
    cube("Tea", (0.2, 3, 0.2), 0.3, "LIQUID")
    cup = cube("Cup", (0.2, 3, 0.3), 0.6, "DOMAIN").flotsam.domain
    cup.spacing, cup.frame_end = 0.05, 2
    for name in ("Tank", "Cup"):
        bpy.context.view_layer.objects.active = bpy.data.objects[name]
        bake_quickly()
    assert stale("Tank") == stale("Cup") == ""
    first_curve(paddle).keyframe_points[1].co.y = 0.8
    bpy.data.objects["Crate"].flotsam.body.density = 100
    assert (stale("Cup"), problems()) == ("", "")
    floor.location.z -= 0.02
    assert all('"Floor"' in stale(name) for name in ("Tank", "Cup"))
    key(paddle, "location", {2: (0.3, 3, 0.2)})
    assert '"Paddle"' in stale("Cup")


def test_a_setting_that_a_later_release_adds_makes_no_bake_stale(blender, monkeypatch):
    tank, *_ = dam_break(3)
    with monkeypatch.context() as earlier:
        for kind, later in ((DomainSettings, "vorticity"), (BodySettings, "spin")):
            known = {name: each for name, each in kind.declarations().items() if name != later}
            earlier.setattr(kind, "declarations", staticmethod(known.copy))
        bake_quickly()
    assert checking.staleness(blender, tank) == ""
    tank.flotsam.domain.vorticity = 1
    assert '"Vorticity" changed' in checking.staleness(blender, tank)
