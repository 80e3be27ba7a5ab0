"""What the artist does to a scene that is baked already."""

import shutil
import time

import bpy
import pytest
from flotsam.bake.store.bakes import latest_bake
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.session import baking, checking, jobs
from flotsam.bridge.setup.rigid_bodies import add_joint
from props import cache_of, cube, dam_break, key, shown

pytestmark = pytest.mark.usefixtures("blender")


def baked(frames=2):
    objects = dam_break(frames)
    bpy.ops.flotsam.bake()
    return objects


def test_a_stopped_remesh_leaves_the_surface_that_played(blender):
    tank, *_ = baked(frames=40)
    settings = tank.flotsam.domain
    before, settings.surface_detail = len(shown(settings.surface_object, 40)), 4
    bake = baking.Bake(blender, tank, jobs.remeshed)
    while bake.poll() and not bake.run.done:
        time.sleep(0.005)
    bake.stop()
    assert 0 < bake.run.done < 40
    assert len(shown(settings.surface_object, 40)) == before
    assert len(cache_of(tank).surface(40).vertices) == before
    assert checking.damage(tank) == ""


def test_resume_takes_an_earlier_end_but_not_a_spacing_that_is_picked_anew():
    tank, _, crate = dam_break(frames=6)
    crate.flotsam.role = "OBSTACLE"
    key(crate, "location", {1: 0.6, 6: 0.7}, 0)
    bpy.ops.flotsam.bake()
    tank.flotsam.domain.frame_end = 3
    bpy.ops.flotsam.resume()
    assert tuple(tank.flotsam.domain.baked_frames) == (1, 3)
    tank.flotsam.domain.spacing = 0
    with pytest.raises(RuntimeError, match=r'"Spacing" .*changed since the bake'):
        bpy.ops.flotsam.resume()


def test_keys_that_are_set_after_a_bake_outlive_it():
    _, _, crate = baked()
    key(crate, "color", {1: 0.25, 9: 0.75}, 0)
    for operator in (bpy.ops.flotsam.bake, bpy.ops.flotsam.free):
        operator()
        assert channels_of(crate.animation_data).fcurves.find("color").evaluate(5) == 0.5
    assert len(channels_of(crate.animation_data).fcurves) == 1


def test_a_waiting_job_outlives_a_remesh_and_a_duplicate_but_not_free(blender, tmp_path):
    tank, *_ = baked()
    tank.flotsam.domain.vorticity = 1
    bpy.ops.flotsam.export_job()
    job = latest_bake(cache_of(tank).cache_dir)
    bpy.ops.flotsam.remesh()
    assert job.is_dir()
    bpy.ops.flotsam.free()
    assert not list(tmp_path.rglob("*.npz"))
    bpy.ops.flotsam.export_job()
    job = latest_bake(cache_of(tank).cache_dir)
    blender.scene.collection.objects.link(twin := tank.copy())
    blender.view_layer.objects.active = twin
    bpy.ops.flotsam.bake()
    assert job.is_dir()
    assert cache_of(twin).cache_dir != job.parent


def test_a_copied_scene_lets_go_of_its_own_objects_alone(blender):
    tank, _, crate = baked()
    bpy.ops.scene.new(type="FULL_COPY")
    copy = next(scene for scene in bpy.data.scenes if tank.name not in scene.objects)
    with blender.temp_override(scene=copy, view_layer=copy.view_layers[0]):
        bpy.ops.flotsam.free()
    assert len(copy.objects) == 3
    assert not any(obj.animation_data for obj in copy.objects)
    assert crate.animation_data.action
    assert cache_of(tank).frames == [1, 2]


@pytest.mark.parametrize("by_blender", [True, False])
def test_a_copy_of_the_file_keeps_its_bake(tmp_path, by_blender):
    cache = cache_of(baked()[0])
    bpy.ops.wm.save_mainfile()
    if by_blender:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    else:
        shutil.copy(tmp_path / "shot.blend", tmp_path / "copy.blend")
        for name in ("copy.blend", "shot.blend"):
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / name))
    bpy.ops.flotsam.free()
    assert cache.frames == [1, 2]


def test_edits_to_a_curve_and_to_a_node_input_outdate_the_bake(blender):
    tank, _, crate = dam_break(frames=2)
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1, location=(1, 0.2, 0.1))
    ring = blender.object
    ring.name, ring.data.extrude, ring.flotsam.role = "Ring", 0.1, "OBSTACLE"
    blender.view_layer.objects.active = crate
    bpy.ops.node.new_geometry_nodes_modifier()
    modifier = crate.modifiers[0]
    socket = modifier.node_group.interface.new_socket("Size", socket_type="NodeSocketFloat")
    bpy.ops.flotsam.bake()
    assert checking.staleness(blender, tank) == ""
    ring.data.splines[0].bezier_points[0].co.x -= 0.02
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, socket.identifier).value = 2.0
    else:
        modifier[socket.identifier] = 2.0
    assert '"Crate", "Ring" changed' in checking.staleness(blender, tank)


def test_a_new_joint_is_in_the_scene_even_if_its_body_is_bullets_too(blender):
    _, _, crate = dam_break()
    blender.view_layer.objects.active = crate
    bpy.ops.rigidbody.object_add()
    assert add_joint(blender, crate, None, "HINGE").name in blender.scene.objects


def test_a_body_above_a_large_tank_is_not_given_to_a_small_one_beside_it(blender):
    tank, _, crate = dam_break()
    tank.scale.x, tank.location.x, crate.location = 6, 3, (0.2, 0.2, 1.0)
    cube("Cup", (-0.8, 0.2, 0.2), 0.4, "DOMAIN")
    blender.view_layer.objects.active = tank
    with pytest.raises(RuntimeError, match='"Crate" lies outside "Tank"'):
        bpy.ops.flotsam.check()
