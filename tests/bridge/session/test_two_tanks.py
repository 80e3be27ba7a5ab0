"""Work on one tank leaves another alone, and what does not shape a bake never keeps it back."""

import bpy
import pytest
from flotsam.bridge.preview import views
from flotsam.bridge.session import baking
from jobs import content
from props import (
    activate,
    bake_quickly,
    begun,
    cache_of,
    cube,
    dam_break,
    empty,
    key,
    problems,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("blender")


def sink():
    """A second tank, two metres along Y."""
    cube("Sink Water", (0.3, 2, 0.1), (0.6, 0.4, 0.2), "LIQUID")
    tank = cube("Sink", (0.3, 2, 0.3), (0.6, 0.4, 0.6), "DOMAIN")
    tank.flotsam.domain.spacing, tank.flotsam.domain.frame_end = 0.1, 2
    return tank


def assert_resumes_as_unbroken(tank):
    activate(tank).flotsam.domain.frame_end += 3
    assert "since the bake" not in problems()
    cache = cache_of(tank)
    folder = cache.folder
    assert bake_quickly().folder == folder
    assert cache.frames[-1] == tank.flotsam.domain.frame_end
    return content(cache.cache_dir)


def move(rock):
    rock.location.z += 0.1


def delete(rock):
    bpy.data.objects.remove(rock)


def add_more(rock):
    cube("A Plug", (0.1, 2, 0.1), 0.1, "OUTFLOW")
    cube("A Stone", (0.1, 2, 0.3), 0.1, "OBSTACLE")
    cube("A Cork", (0.5, 2, 0.4), 0.15, "BODY")


def deform(rock):
    rock.shape_key_add()
    (bulge := rock.shape_key_add()).data[0].co.z -= 0.2
    key(bulge, "value", {1: 0, 5: 1})


def add_rope(rock):
    cork = cube("A Cork", (0.5, 2, 0.4), 0.15, "BODY")
    cork.select_set(True)
    bpy.context.scene.cursor.location = (0.5, 2, 0.55)
    bpy.ops.flotsam.add_joint(kind="ROPE")
    activate(cork).select_set(True)
    bpy.ops.flotsam.add_joint(kind="HINGE")


def add_guide(rock):
    cube("A Guide", (0.3, 2, 0.4), 0.1, "GUIDE")


@pytest.mark.parametrize("edit", [move, delete, add_more, deform, add_rope, add_guide])
def test_an_edit_in_another_tank_leaves_a_bake_fresh_and_resumable(edit):
    sink()
    rock = cube("Rock", (0.3, 2, 0.1), 0.2, "OBSTACLE")
    key(rock, "location", {1: 0.3, 9: 0.4}, 0)
    tank, *_ = dam_break(frames=6)
    cube("Step", (1, 0.2, 0.05), (0.2, 0.5, 0.1), "OBSTACLE")
    activate(tank)
    unbroken = content(bake_quickly().cache_dir)
    bpy.ops.flotsam.free()
    tank.flotsam.domain.frame_end = 3
    bake_quickly()
    edit(rock)
    assert assert_resumes_as_unbroken(tank) == unbroken


def test_an_obstacle_that_comes_over_from_another_tank_is_a_change():
    sink()
    rock = cube("Rock", (0.3, 2, 0.1), 0.2, "OBSTACLE")
    dam_break(frames=2)
    bake_quickly()
    rock.location = 1, 0.2, 0.1
    with pytest.raises(RuntimeError, match='"Rock" changed since the bake'):
        bpy.ops.flotsam.resume()


def filled(tank):
    tank.flotsam.domain.fill_level = 0.2


def with_a_filled_cup(tank):
    cup = cube("Cup", (1, 0.2, 0.4), 0.3, "OBSTACLE").flotsam.obstacle
    cup.inside, cup.fill_level = "CONTAINER", 0.6


def at_sea(tank):
    tank.scale, tank.flotsam.domain.spacing = (2, 1.8, 1.2), 0.1
    tank.flotsam.domain.use_open_sea = True


def from_a_start(tank):
    oil = cube("Oil", (1, 0.2, 0.1), 0.2, "LIQUID").flotsam.liquid
    oil.use_own_liquid, oil.density = True, 800
    activate(tank)
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=2)


@pytest.mark.parametrize("setup", [filled, with_a_filled_cup, at_sea, from_a_start])
def test_renaming_everything_leaves_a_bake_fresh_and_resumable(setup):
    tank, *_ = dam_break(frames=3)
    setup(tank)
    activate(tank)
    bake_quickly()
    parts = [obj for obj in bpy.data.objects if obj.flotsam.role != "NONE"]
    for number, obj in enumerate(reversed(parts)):  # Their order by name turns round.
        obj.name = f"Part {number}"
    assert_resumes_as_unbroken(tank)


@pytest.mark.parametrize("order", [1, -1])
def test_a_shape_is_hidden_for_as_long_as_a_tank_that_it_reaches_is_baked(order):
    tanks = [sink(), dam_break(frames=2)[0]][::order]
    drains = [cube(f"{each.name} Drain", each.location, 0.05, "OUTFLOW") for each in tanks]
    gutter = cube("Gutter", (0.5, 1, 0.55), (0.05, 3, 0.05), "OUTFLOW")
    before = snapshot()

    def hidden():
        return [obj.hide_render for obj in (*drains, gutter)]

    activate(tanks[0])
    bake_quickly()
    assert hidden() == [True, False, True]
    activate(tanks[1])
    bake_quickly()
    bpy.ops.flotsam.free()
    assert hidden() == [True, False, True]
    activate(tanks[0])
    bpy.ops.flotsam.free()
    assert snapshot() == before


def test_stop_acts_on_the_active_tank_alone():
    other, (tank, *_) = sink(), dam_break(frames=5000)
    begun(tank, 0)
    activate(other)
    bpy.ops.flotsam.show_setup()
    activate(tank)
    for _ in range(2):
        bpy.ops.flotsam.stop()
        assert (baking.running, bool(views.of(other))) == ({}, True)
    activate(other)
    bpy.ops.flotsam.stop()
    assert not views.current


@pytest.mark.parametrize("operator", ["check", "export_job", "bake"])
def test_values_that_are_not_keyed_yet_outlast_the_reading_of_the_scene(blender, operator):
    prop, lamp = cube("Prop", (5, 5, 5), 1, "NONE"), bpy.data.lights.new("Lamp", "POINT")
    blender.collection.objects.link(bpy.data.objects.new("Lamp", lamp))
    prop.shape_key_add()
    smile, holder = prop.shape_key_add(name='a "b".c'), empty("Holder")
    holder['my."own'] = 0.0
    prop.data.materials.append(material := bpy.data.materials.new("Paint"))
    material.use_nodes = True
    gloss = material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
    for owner, path in ((lamp, "energy"), (smile, "value"), (gloss, "default_value")):
        key(owner, path, {1: 0, 9: 1})
    key(prop, "rotation_euler", {1: 0, 9: 1}, 1)
    holder.keyframe_insert('["my.\\"own"]', frame=1)
    dam_break(frames=3)
    blender.scene.frame_set(5)
    lamp.energy = smile.value = gloss.default_value = prop.rotation_euler.y = 0.25
    holder['my."own'] = 0.25
    getattr(bpy.ops.flotsam, operator)()
    blender.view_layer.update()
    values = lamp.energy, smile.value, gloss.default_value, holder['my."own']
    assert (*values, prop.matrix_world.to_euler().y) == pytest.approx([0.25] * 5)


@pytest.mark.parametrize("name", ["x" * 63, "ü" * 30, "🌊" * 14])
def test_long_names_leave_nothing_behind(name):
    tank, _, crate = dam_break(frames=2)
    crate.name, tank.name = name, name[:-1]
    before = snapshot()
    for tank.flotsam.domain.vorticity in (0, 1):
        bake_quickly()
    bpy.ops.flotsam.free()
    assert (snapshot(), tank.flotsam.domain.surface_name) == (before, "")
