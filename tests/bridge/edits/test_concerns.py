"""A bake, the estimate, the set-up's view and Live each see the edits that concern them."""

import json

import bpy
import pytest
from flotsam.bridge.edits.concerns import BAKE, ESTIMATE, GROUPS, LIVE, SET_UP
from flotsam.bridge.edits.fingerprints import fingerprints_of
from flotsam.bridge.preview.estimates import estimate
from flotsam.bridge.preview.reading import LiveEdits
from flotsam.bridge.session.staleness import Record, changed_since_bake
from flotsam.bridge.settings.properties import SETTINGS
from props import cube, dam_break

CONCERNS = {"bake": BAKE, "estimate": ESTIMATE, "set-up": SET_UP, "live": LIVE}
READ_ANEW = "bake set-up live"  # Live begins again.
FOLLOWED = "bake set-up followed"


@pytest.fixture
def tank(blender):
    tank, _, crate = dam_break()
    blender.view_layer.objects.active = crate
    bpy.ops.rigidbody.object_add()
    cube("Rock", (1, 0.2, 0.1), 0.1, "OBSTACLE")
    cube("Oil", (0.9, 0.2, 0.5), 0.1, "LIQUID").flotsam.liquid.use_own_liquid = True
    cube("Pump", (0, 0, 1), 0.5, "INFLOW").parent = crate
    bpy.ops.object.effector_add(type="FORCE")
    blender.object.name = "Fan"
    return tank


def edit(name, path, value):
    owner = bpy.data.objects.get(name) or bpy.context.scene
    above, _, setting = path.rpartition(".")
    setattr(owner.path_resolve(above) if above else owner, setting, value)


def seen_by(tank, change):
    """Return the concerns that see a change, and "followed" if Live is sent it as it runs."""
    context = bpy.context
    context.view_layer.update()
    edits = LiveEdits(context)

    def look():
        context.view_layer.update()
        seen = {name: fingerprints_of(context, tank, each) for name, each in CONCERNS.items()}
        return seen | {"followed": edits.read(context, tank)}

    before = look()
    change()
    return {name for name, each in look().items() if each != before[name]}


@pytest.mark.parametrize(
    ("name", "path", "value", "concerned"),
    [
        ("Scene", "render.fps_base", 1.001, f"{READ_ANEW} estimate"),
        ("Scene", "gravity", (0, 0, -1), f"{FOLLOWED} estimate"),
        ("Tank", "flotsam.domain.look", "HONEY", READ_ANEW),
        ("Tank", "flotsam.domain.frame_end", 50, "estimate set-up live"),
        ("Tank", "flotsam.domain.device", "GPU", "estimate set-up live"),
        ("Tank", "flotsam.domain.surface_detail", 3, "estimate"),
        ("Tank", "flotsam.domain.live_particles", 500, "live"),
        ("Tank", "flotsam.domain.vorticity", 1, f"{FOLLOWED} estimate"),
        ("Tank", "flotsam.domain.viscosity", 1, f"{READ_ANEW} followed estimate"),
        ("Water", "flotsam.liquid.density", 500, ""),
        ("Oil", "flotsam.liquid.density", 500, f"{READ_ANEW} estimate"),
        ("Rock", "location", (0.9, 0.2, 0.1), f"{FOLLOWED} estimate"),
        ("Crate", "rigid_body.linear_damping", 0.9, READ_ANEW),
        ("Crate", "lock_rotation", (True, True, True), READ_ANEW),
        ("Pump", "flotsam.inflow.speed", 3, f"{FOLLOWED} estimate"),
        ("Pump", "location", (0, 0, 2), f"{READ_ANEW} estimate"),
        ("Fan", "field.strength", 9, "bake followed"),
        ("Fan", "field.z_direction", "POSITIVE", READ_ANEW),
        ("Fan", "field.use_gravity_falloff", True, READ_ANEW),
    ],
)
def test_an_edit_is_seen_by_those_that_it_concerns(tank, name, path, value, concerned):
    assert seen_by(tank, lambda: edit(name, path, value)) == set(concerned.split())


def test_live_is_sent_every_setting_that_is_declared_live(blender):
    tank, *_ = dam_break()
    objects = [tank, *(cube(e, (0.5, 0.2, 0.3), 0.1, e) for e in GROUPS if e in SETTINGS)]
    for obj in objects:
        group = getattr(obj.flotsam, obj.flotsam.role.lower())
        for name, (default, declared) in SETTINGS[obj.flotsam.role].declarations().items():
            if declared.is_live:
                seen = seen_by(tank, lambda: setattr(group, name, not default))  # noqa: B023
                assert seen & {"live", "followed"} == {"followed"}, name
                group.property_unset(name)


def test_an_input_that_is_switched_to_an_attribute_is_seen(tank):
    bpy.context.view_layer.objects.active = rock = bpy.data.objects["Rock"]
    bpy.ops.node.new_geometry_nodes_modifier()
    interface = rock.modifiers[0].node_group.interface
    name = interface.new_socket("Height", socket_type="NodeSocketFloat").identifier

    def switch():
        bpy.ops.object.geometry_nodes_input_attribute_toggle(
            input_name=name, modifier_name=rock.modifiers[0].name
        )

    assert seen_by(tank, switch) == set(READ_ANEW.split())


def test_the_domains_liquid_counts_in_an_open_sea_beside_an_own_one(tank):
    for name in ("Water", "Pump"):
        bpy.data.objects.remove(bpy.data.objects[name])
    assert seen_by(tank, lambda: edit("Tank", "flotsam.domain.density", 900)) == {"estimate"}
    tank.flotsam.domain.use_open_sea = True
    assert "bake" in seen_by(tank, lambda: edit("Tank", "flotsam.domain.density", 800))


def test_the_estimate_follows_a_body_that_is_lifted(blender):
    tank, _, crate = dam_break(frames=48)
    before = estimate(blender, tank)
    crate.location.z += 0.3
    assert estimate(blender, tank).needs.disk > before.needs.disk


def test_what_is_newly_seen_does_not_outdate_an_earlier_releases_bake(blender, tank):
    stamps = fingerprints_of(blender, tank, BAKE._replace(revision=1))
    assert stamps != fingerprints_of(blender, tank, BAKE)
    tank.flotsam.domain.stamps = json.dumps([{"stamps": stamps, "outside": [], "stale": []}])
    assert changed_since_bake(blender, tank) == []
    Record(fingerprints_of(blender, tank, BAKE)).store(tank)
    edit("Crate", "rigid_body.linear_damping", 0.9)
    assert changed_since_bake(blender, tank) == ["Crate", "Pump"]  # The pump rides on it.
