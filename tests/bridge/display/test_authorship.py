"""Materials and node trees are known as Flotsam's until they are edited, in either Blender.

Each file in fixtures/nodes has an object for every material (at a depth of 0.83) and every tree
that one release could make. The last has them with their hashes. The files are never made again.
"""

from pathlib import Path

import bpy
import pytest
from flotsam.bridge.display import authorship

FIXTURES = sorted((Path(__file__).parents[2] / "fixtures" / "nodes").glob("*.blend"))
DEPTH = 0.83


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def objects(blender, request):
    bpy.ops.wm.open_mainfile(filepath=str(request.param))
    assert len(bpy.data.objects) in (10, 26)
    return list(bpy.data.objects)


def tree_of(obj):
    return obj.modifiers[0].node_group if "kind" in obj else obj.active_material.node_tree


def is_artists(obj):
    if "kind" in obj:
        return authorship.is_artists_tree(tree_of(obj), obj["kind"])
    return authorship.is_artists_material(obj.active_material, DEPTH)


def outdated(objects):
    materials = (obj.active_material for obj in objects if "look" in obj)
    return {authorship.outdated_look(each, DEPTH) for each in materials} - {""}


def test_what_nobody_edited_is_flotsams(objects):
    for obj in objects:
        for node in tree_of(obj).nodes:
            node.location.x += 50
            node.select = True
    assert [obj["tag"] for obj in objects if is_artists(obj)] == []
    of_format_1 = {"WATER", "OIL", "HONEY", "particles", "whitewater"}
    assert outdated(objects) == (of_format_1 if "format-1" in bpy.data.filepath else set())


def change_a_number(tree):
    """In a clear liquid it is the Density, which depends on the bake."""
    for kind, name in (("VOLUME_ABSORPTION", "Density"), ("BSDF_PRINCIPLED", "Alpha")):
        if node := next((each for each in tree.nodes if each.type == kind), None):
            node.inputs[name].default_value *= 0.99
            return
    tree.nodes["Transform Geometry"].inputs["Translation"].default_value[2] = 0.01


def remove_a_link(tree):
    tree.links.remove(tree.links[0])


def mute_a_node(tree):
    """Blender 5.2 does not let a Group Input be muted."""
    next(each for each in tree.nodes if each.type != "GROUP_INPUT").mute = True


def add_a_node(tree):
    tree.nodes.new("ShaderNodeMath")


@pytest.mark.parametrize("edit", [change_a_number, remove_a_link, mute_a_node, add_a_node])
def test_an_edit_makes_it_the_artists(objects, edit):
    for obj in objects:
        edit(tree_of(obj))
    assert [obj["tag"] for obj in objects if not is_artists(obj)] == []
    assert outdated(objects) == set()


def test_a_material_from_a_bake_of_another_depth_is_the_artists(blender):
    material = authorship.stamped_material("WATER", DEPTH)
    assert not authorship.is_artists_material(material, DEPTH)
    assert authorship.is_artists_material(material, 2 * DEPTH)
