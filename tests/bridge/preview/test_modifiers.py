"""The set-up's view and Live see every edit to what shapes an object, and nothing else."""

import bpy
import pytest
from flotsam.bridge.edits.concerns import LIVE, SET_UP
from flotsam.bridge.edits.fingerprints import fingerprints_of
from flotsam.bridge.preview import views
from jobs import wait_for
from props import cube, dam_break, empty, key

pytestmark = pytest.mark.usefixtures("blender")


def carved(obj):
    """It gets a hollow, which leaves its bounds as they are."""
    modifier = obj.modifiers.new("Hollow", "BOOLEAN")
    modifier.object = cube("Cutter", obj.location, 0.1, "NONE")
    return modifier


def with_nodes(obj):
    """Nodes that read a number and an object, and an inner group."""
    tree, inner = (bpy.data.node_groups.new(name, "GeometryNodeTree") for name in ("Out", "In"))
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    for kind in ("Geometry", "Float", "Object"):
        tree.interface.new_socket(kind, socket_type=f"NodeSocket{kind}")
    given, made = (tree.nodes.new(kind) for kind in ("NodeGroupInput", "NodeGroupOutput"))
    tree.links.new(given.outputs[0], made.inputs[0])
    tree.nodes.new("GeometryNodeGroup").node_tree = inner
    inner.nodes.new("ShaderNodeMath")
    modifier = obj.modifiers.new("Nodes", "NODES")
    modifier.node_group = tree
    return modifier, inner.nodes[0]


def set_input(modifier, name, value):
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


@pytest.mark.parametrize("concern", [SET_UP, LIVE])
@pytest.mark.parametrize("is_hidden", [False, True])
def test_each_edit_to_a_modifier_is_seen(blender, concern, is_hidden):
    tank, *_ = dam_break()
    rock = cube("Rock", (0.9, 0.2, 0.2), 0.3, "OBSTACLE")
    hollow, bevel = carved(rock), rock.modifiers.new("Bevel", "BEVEL")
    (nodes, math), target = with_nodes(rock), empty("Target")
    key(bevel, "width", {1: 0.01, 9: 0.02})
    rock.hide_viewport = is_hidden

    def swap():
        rock.modifiers.remove(bevel)
        rock.modifiers.new("Faces", "TRIANGULATE")

    edits = {
        "a setting": lambda: setattr(bevel, "segments", 3),
        "a keyed setting": lambda: setattr(bevel, "width", 0.05),
        "a switch": lambda: setattr(bevel, "show_viewport", False),
        "the order": lambda: rock.modifiers.move(0, 1),
        "another modifier": swap,
        "the cutter's place": lambda: setattr(hollow.object.location, "z", 0.22),
        "the cutter's mesh": lambda: setattr(hollow.object.data.vertices[0].co, "x", -0.6),
        "the cutter's modifier": lambda: hollow.object.modifiers.new("Round", "SUBSURF"),
        "its place beside the cutter": lambda: setattr(rock.location, "x", 0.92),
        "an input": lambda: set_input(nodes, "Float", 2.0),
        "an input's object": lambda: set_input(nodes, "Object", target),
        "that object's place": lambda: setattr(target.location, "x", 1),
        "an inner node": lambda: setattr(math.inputs[0], "default_value", 3),
    }
    for name, edit in edits.items():
        blender.view_layer.update()
        before = fingerprints_of(blender, tank, concern)
        assert fingerprints_of(blender, tank, concern) == before, name
        edit()
        blender.view_layer.update()
        assert fingerprints_of(blender, tank, concern) != before, name


def test_live_runs_on_when_an_object_with_modifiers_is_dragged_or_hidden(blender):
    tank, *_ = dam_break()
    rock = cube("Rock", (0.9, 0.2, 0.2), 0.3, "OBSTACLE")
    bevel, mirror = (rock.modifiers.new(kind, kind) for kind in ("BEVEL", "MIRROR"))
    mirror.mirror_object = empty("Middle")
    mirror.mirror_object.parent = rock
    blender.view_layer.update()
    before = fingerprints_of(blender, tank, LIVE)
    rock.location.x, bevel.show_expanded, bevel.name = 0.8, False, "Round"
    rock.hide_set(True)
    blender.view_layer.update()
    assert fingerprints_of(blender, tank, LIVE) == before


def test_the_set_up_shows_a_hollow_that_is_cut_into_the_liquid(blender):
    _, water, _ = dam_break()
    cutter = carved(water).object
    cutter.scale, cutter.location.z = (0.2, 0.2, 0.2), 3

    def shows(count):
        blender.view_layer.update()
        views.poll(blender)
        return f"{count} particles" in views.current.caption

    bpy.ops.flotsam.show_setup()
    try:
        wait_for(lambda: shows(8**3))
        cutter.location.z = 0.2
        wait_for(lambda: shows(8**3 - 4**3), seconds=60)
    finally:
        views.close()
