"""Ropes, joints, fields and domains count alike, however they are hidden."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.preview.reading import present_scene
from props import cube, empty, extracted, key, poses, problems, reopen

pytestmark = pytest.mark.usefixtures("blender")


def gathered(objects):
    """Move them to a collection within another. Returns the outer one, in the view layer."""
    outer, inner = bpy.data.collections.new("Outer"), bpy.data.collections.new("Inner")
    bpy.context.scene.collection.children.link(outer)
    outer.children.link(inner)
    for obj in objects:
        inner.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    return bpy.context.view_layer.layer_collection.children[outer.name]


def collection_disabled(objects):
    gathered(objects).collection.hide_viewport = True


def collection_hidden(objects):
    gathered(objects).hide_viewport = True


def collection_excluded(objects):
    gathered(objects).exclude = True


def disabled(objects):
    for obj in objects:
        obj.hide_viewport = True


def hidden(objects):
    for obj in objects:
        obj.hide_set(True)


def keyed_out(objects):
    for obj in objects:
        key(obj, "hide_viewport", {1: True, 3: False})


HIDINGS = [collection_disabled, collection_hidden, disabled, hidden, keyed_out]


def moored_gate():
    """A gate with a keyed motor, a spring and a wind. Returns the motor, the spring and its end."""
    cube("Water", (5, 2, 0.2), (2, 1, 0.4), "LIQUID")
    settings = cube("Tank", (5, 2, 1), (2, 1, 2), "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end = 0.1, 4
    empty("Wind", (4, 2, 1), (0, 1, 0))
    bpy.ops.object.forcefield_toggle()
    gate = cube("Gate", (5.3, 2, 1), (0.4, 0.6, 0.8), "BODY")
    gate.rotation_euler.z = 0.4
    bpy.ops.flotsam.add_joint(kind="MOTOR")
    motor = bpy.context.object
    motor.rigid_body_constraint.use_motor_ang = True
    key(motor.rigid_body_constraint, "motor_ang_target_velocity", {1: 0, 4: 3})
    motor.select_set(False)
    bpy.context.view_layer.objects.active, bpy.context.scene.cursor.location = gate, (4.5, 2, 1.8)
    bpy.ops.flotsam.add_joint(kind="SPRING")
    spring = bpy.context.object
    spring.modifiers.clear()  # Its nodes would make Blender evaluate the end.
    return motor, spring, spring.flotsam.rope.end


def readings(scene):
    """The joints' places and keyed values, and the field's pose."""
    motor, spring = scene.joints
    found = motor.places, motor.keyed, spring.places, scene.fields[0].poses
    return np.concatenate([np.ravel(each) for each in found])


def read_now():
    return present_scene(bpy.context, bpy.data.objects["Tank"])


def check_unchanged_by(hide, objects, read=extracted):
    expected = readings(read())
    hide(objects)
    reopen()  # Until then, a hidden object keeps the matrix that it last had.
    shown = {obj.name for obj in bpy.context.visible_objects}
    assert readings(read()) == pytest.approx(expected)
    assert {obj.name for obj in bpy.context.visible_objects} == shown


@pytest.mark.parametrize("read", [extracted, read_now])
@pytest.mark.parametrize("hide", HIDINGS)
def test_hidden_joints_and_ropes_are_read_as_shown_ones(hide, read):
    check_unchanged_by(hide, moored_gate(), read)


@pytest.mark.parametrize("read", [extracted, read_now])
def test_an_excluded_joint_and_an_excluded_end_hold(read):
    motor, _, end = moored_gate()
    names = set(bpy.data.objects.keys())
    check_unchanged_by(collection_excluded, (motor, end), read)
    assert set(bpy.data.objects.keys()) == names


def test_a_field_in_a_disabled_collection_acts_from_where_it_is():
    moored_gate()
    check_unchanged_by(collection_disabled, [bpy.data.objects["Wind"]])


def test_an_excluded_rope_takes_no_part_and_check_says_so():
    _, spring, end = moored_gate()
    assert "excluded" not in problems()
    collection_excluded((spring, end))
    assert [joint.kind for joint in extracted().joints] == ["MOTOR"]
    assert 'is excluded, and so does not hold "Gate"' in problems()


def test_blenders_own_simulation_keeps_an_excluded_constraint():
    block = cube("Block", (0, 0, 0), 1, "NONE")
    bpy.ops.rigidbody.object_add()
    post = cube("Post", (0, 0, 3), 1, "NONE")
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    holder = empty("Weld")
    bpy.ops.rigidbody.constraint_add(type="FIXED")
    holder.rigid_body_constraint.object1, holder.rigid_body_constraint.object2 = block, post
    collection_excluded([holder])
    reopen()
    assert poses(bpy.data.objects["Block"], range(1, 13))[-1, 2, 3] > -0.05


def test_a_disabled_domain_keeps_its_own_liquid():
    moored_gate()
    cube("Far Water", (15, 2, 0.2), 0.4, "LIQUID")
    disabled([cube("Far Tank", (15, 2, 1), 2, "DOMAIN")])
    bpy.context.view_layer.objects.active = bpy.data.objects["Tank"]
    reopen()
    assert [each.name for each in extracted().liquids] == ["Water"]
