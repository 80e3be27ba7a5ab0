"""The panels, the menus, and the operators that build scenes."""

import types

import bpy
import pytest
from flotsam.bake.store.job import load_job
from flotsam.bridge.extract.extraction import extract
from flotsam.bridge.preview.estimates import estimate
from flotsam.bridge.session import adapter, baking, checking, paths
from flotsam.bridge.settings.properties import ROLES
from flotsam.examples import EXAMPLES
from flotsam.panels import PANELS, menus
from flotsam.solver.devices.gpu.device.adapters import choose_adapter
from jobs import wait_for
from props import cube, dam_break

pytestmark = pytest.mark.usefixtures("blender")


class Layout:
    """Records what is drawn, and holds each call to what Blender's own layout accepts."""

    def __init__(self):
        self.drawn = []

    def __getattr__(self, name):
        known = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(known.keys())
            if "icon" in options:
                assert options["icon"] in known["icon"].enum_items
            if name == "prop":
                assert arguments[1] in arguments[0].bl_rna.properties
            if name == "operator":
                getattr(bpy.ops.flotsam, arguments[0].partition(".")[2]).get_rna_type()
            self.drawn += [each for each in (*arguments, options.get("text")) if type(each) is str]
            return self

        return call


def drawn():
    layout = Layout()
    for panel in PANELS:
        if panel.poll(bpy.context):
            own = (
                each for each in reversed(panel.__mro__) if each.__module__.startswith("flotsam")
            )
            members = {name: value for each in own for name, value in vars(each).items()}
            kinds = types.FunctionType | str | tuple
            methods = {k: v for k, v in members.items() if isinstance(v, kinds) and k[0] != "_"}
            type("Panel", (), methods | {"layout": layout})().draw(bpy.context)
    for draw in menus.ENTRIES.values():
        draw(types.SimpleNamespace(layout=layout), bpy.context)
    return " | ".join(layout.drawn)


@pytest.mark.parametrize("name", [each[0] for each in ROLES])
def test_each_role_draws_its_own_settings(name):
    cube("Thing", (0, 0, 0), 1, name)
    text = drawn()
    assert ("flotsam.bake" in text) == (name == "DOMAIN")
    assert ("reach" in text) == (name == "GUIDE")
    assert ("centre_offset" in text) == (name == "BODY")
    assert ("1,000 L/s" in text) == (name == "INFLOW")
    assert ("holds no liquid" in text) == (name == "DOMAIN")


def test_the_domain_shows_its_size_then_progress_then_the_result(blender):
    tank, *_ = dam_break(frames=3)
    assert "About 510" in drawn()
    bake = baking.Bake(blender, tank)
    assert "flotsam.stop" in drawn()
    bake.wait()
    assert "Frames 1 to 3 are baked" in drawn()


def test_every_part_and_the_liquid_itself_have_the_bake_button(blender):
    tank, water, crate = dam_break(frames=2)
    other = cube("Other", (9, 0, 0), 1, "DOMAIN")
    blender.view_layer.objects.active = water
    bpy.ops.flotsam.bake()
    assert (bool(tank.flotsam.domain.bake_folder), other.flotsam.domain.bake_folder) == (True, "")
    for obj in (water, crate, tank.flotsam.domain.surface_object):
        blender.view_layer.objects.active = obj
        assert {"flotsam.bake", "flotsam.live"} <= set(drawn().split(" | "))
        assert ("flotsam.keep_keys" in drawn()) == (obj == crate)
    assert "Baked by Tank" in drawn()
    assert "role" not in drawn().split(" | ")


def test_the_panel_names_the_adapter_or_says_why_there_is_none(blender, monkeypatch):
    tank, *_ = dam_break(frames=3)
    assert "Looking" not in drawn()
    tank.flotsam.domain.device = "GPU"
    assert "Looking" in drawn()
    wait_for(lambda: choose_adapter().name in drawn(), 60)
    adapter.stop_looking()
    monkeypatch.setenv("FLOTSAM_GPU", "Voodoo")
    wait_for(lambda: 'No graphics card is named "Voodoo"' in drawn(), 60)
    adapter.stop_looking()
    with pytest.raises(RuntimeError, match="No graphics card is named"):
        bpy.ops.flotsam.check()


def test_a_change_of_device_leaves_a_bake_fresh_and_resumes_it(blender):
    tank, *_ = dam_break(frames=3)
    bpy.ops.flotsam.bake()
    settings = tank.flotsam.domain
    settings.device = "GPU"
    assert checking.staleness(blender, tank) == ""
    settings.frame_end = 5
    bpy.ops.flotsam.resume()
    assert tuple(settings.baked_frames) == (1, 5)
    assert load_job(paths.bake_folder(tank)).settings.device == "GPU"


def test_quick_liquid_builds_a_tank_round_the_selection(blender):
    water = cube("Cube", (3, 0, 1), 2, "NONE")
    bpy.ops.flotsam.quick_liquid()
    scene = extract(blender, blender.object).scene
    assert (water.flotsam.role, water.display_type) == ("LIQUID", "WIRE")
    assert 1 / 1.5 < estimate(blender, blender.object).needs.disk / 175e6 < 1.5  # As it is baked.
    assert scene.liquid_volume == pytest.approx(8)
    assert 20_000 < scene.particle_estimate < 40_000


def test_quick_liquid_needs_a_selection():
    with pytest.raises(RuntimeError, match="select a mesh"):
        bpy.ops.flotsam.quick_liquid()


@pytest.mark.parametrize(
    "name", [pytest.param(e, marks=[pytest.mark.long] * (e in ("boat", "buoy"))) for e in EXAMPLES]
)
def test_an_example_added_twice_gives_two_separate_scenes(blender, name):
    scenes = []
    for _ in range(2):
        bpy.ops.flotsam.add_example(name=name)
        scenes.append(extract(blender, blender.object)[0])
    assert scenes[1].liquid_volume == pytest.approx(scenes[0].liquid_volume, rel=1e-4)
    assert len(scenes[1].bodies) == len(scenes[0].bodies)


def test_the_buttons_come_before_any_setting(blender):
    for blender.view_layer.objects.active in dam_break():
        assert drawn().split(" | ")[:3] == ["role", "VIEW3D_MT_flotsam_object", ""]
        assert drawn().split(" | ")[3] == "flotsam.show_setup"
