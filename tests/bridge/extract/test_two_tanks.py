"""What is in one tank is not read into another."""

from dataclasses import replace

import bpy
import pytest
from flotsam.bake.store.changes import changes
from flotsam.bridge.edits.concerns import LIVE
from flotsam.bridge.edits.fingerprints import fingerprints_of
from flotsam.bridge.session import checking
from flotsam.bridge.setup.rigid_bodies import add_joint
from flotsam.solver.settings import WATER_COLOR
from props import bake_quickly, cube, extracted, key, problems

pytestmark = pytest.mark.usefixtures("blender")


def tanks(gap=0.2):
    """Two filled tanks side by side. The first is from 0 to 0.6 along X."""
    found = [
        cube(name, (0.3 + k * (0.6 + gap), 0.2, 0.3), (0.6, 0.4, 0.6), "DOMAIN")
        for k, name in enumerate(("Near", "Far"))
    ]
    for settings in (each.flotsam.domain for each in found):
        settings.spacing, settings.frame_end, settings.fill_level = 0.05, 3, 0.3
        settings.use_surface = False
    return found


def activate(tank):
    bpy.context.view_layer.objects.active = tank
    bpy.context.view_layer.update()


def names(tank, group):
    activate(tank)
    return [each.name for each in getattr(extracted(), group)]


def force(name, place, radius=0.0):
    bpy.ops.object.effector_add(type="FORCE", location=place)
    obj = bpy.context.object
    obj.name, obj.field.use_max_distance, obj.field.distance_max = name, radius > 0, radius
    return obj


def ride(obj, body):
    bpy.context.view_layer.update()
    obj.parent, obj.matrix_parent_inverse = body, body.matrix_world.inverted()


def test_a_guide_does_not_reach_through_the_walls_of_its_tank():
    near, far = tanks()
    cube("Letter", (0.95, 0.2, 0.3), 0.2, "GUIDE")
    cube("Cloud", (0.7, 0.2, 0.9), 0.1, "GUIDE")
    cube("Moon", (1.3, 0.2, 0.9), 0.1, "GUIDE")
    key(cube("Traveller", (1.2, 0.2, 0.3), 0.1, "GUIDE"), "location", {1: 1.2, 3: 0.3}, 0)
    for obj in bpy.data.objects:
        obj.flotsam.guide.reach = 0.5
    assert names(near, "guides") == ["Cloud", "Traveller"]
    assert names(far, "guides") == ["Cloud", "Letter", "Moon", "Traveller"]


def test_a_field_acts_where_it_reaches_unless_it_rides_in_another_tank():
    near, far = tanks()
    boat = cube("Boat", (1.1, 0.2, 0.3), 0.2, "BODY")
    force("Everywhere", (1.1, 0.2, 0.3)), force("Local", (1.1, 0.2, 0.3), 0.3)
    force("Wide", (1.1, 0.2, 0.3), 0.6)
    ride(force("Propeller", (1, 0.2, 0.3)), boat)
    ride(cube("Bow wave", (0.5, 0.2, 0.3), 0.1, "GUIDE"), boat)
    assert names(near, "fields") == ["Everywhere", "Wide"]
    assert names(near, "guides") == []
    assert names(far, "fields") == ["Everywhere", "Local", "Propeller", "Wide"]
    assert names(far, "guides") == ["Bow wave"]


def test_a_body_against_the_wall_between_two_tanks_is_in_one():
    near, far = tanks(gap=0)
    cube("Crate", (0.7, 0.2, 0.3), 0.2, "BODY")
    assert (names(near, "bodies"), names(far, "bodies")) == ([], ["Crate"])


def test_a_fill_level_in_another_tank_gives_this_one_no_second_liquid():
    near, _ = tanks()
    near.flotsam.domain.fill_level = 0
    cube("Oil", (0.3, 0.2, 0.1), 0.2, "LIQUID").flotsam.liquid.use_own_liquid = True
    cube("Cup", (1.1, 0.2, 0.3), 0.3, "OBSTACLE").flotsam.obstacle.fill_level = 0.5
    activate(near)
    assert extracted().color == WATER_COLOR


def without_faces(role):
    obj = cube("Broken", (1.1, 0.2, 0.3), 0.2, role)
    obj.data.clear_geometry()


def rope_with_no_end():
    crate = cube("Crate", (1.1, 0.2, 0.3), 0.2, "BODY")
    bpy.context.scene.cursor.location = 1.1, 0.2, 0.55
    add_joint(bpy.context, crate, None, "ROPE").flotsam.rope.end = None


def field_that_is_absorbed():
    force("Fan", (1.1, 0.2, 0.3), 0.2).field.use_absorption = True


FAULTS = {
    **{role: lambda role=role: without_faces(role) for role in ("OBSTACLE", "LIQUID", "GUIDE")},
    "rope": rope_with_no_end,
    "field": field_that_is_absorbed,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_check_lists_a_fault_for_its_own_tank_alone(fault):
    near, far = tanks()
    FAULTS[fault]()
    activate(near)
    assert problems() == ""
    activate(far)
    assert problems() != ""


def test_a_domain_without_faces_does_not_stop_another():
    near, far = tanks()
    far.data.clear_geometry()
    activate(near)
    assert problems() == ""


def test_edits_in_another_tank_leave_a_bake_and_live_alone(blender):
    near, _ = tanks()
    crate = cube("Crate", (1.1, 0.2, 0.3), 0.2, "BODY")
    blender.scene.cursor.location = 1.1, 0.2, 0.55
    rope, hinge = (add_joint(blender, crate, None, kind) for kind in ("ROPE", "HINGE"))
    guide, fan = cube("Letter", (1, 0.2, 0.3), 0.2, "GUIDE"), force("Fan", (1.1, 0.2, 0.3), 0.2)
    activate(near)
    bake_quickly()
    before = fingerprints_of(blender, near, LIVE)
    rope.flotsam.rope.length, hinge.location.z, crate.scale.z = 0.3, 0.4, 0.1
    guide.flotsam.guide.reach, fan.field.strength = 0.7, 5
    activate(near)
    assert fingerprints_of(blender, near, LIVE) == before
    assert problems() == ""
    guide.location.x = 0.4
    activate(near)
    assert fingerprints_of(blender, near, LIVE) != before
    assert "Letter" in checking.staleness(blender, near)


def test_a_job_that_holds_a_far_guide_and_field_is_like_one_without_them():
    """Release 0.1.0 gave every tank all of them."""
    near, far = tanks(gap=3)
    cube("Letter", (3.9, 0.2, 0.3), 0.2, "GUIDE"), force("Fan", (3.9, 0.2, 0.3), 0.2)
    activate(far)
    other = extracted()
    activate(near)
    scene = extracted()
    assert changes(replace(scene, guides=other.guides, fields=other.fields), scene, 3) == []
