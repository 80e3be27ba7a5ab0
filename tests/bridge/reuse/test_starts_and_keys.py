"""Start from This Frame, and Keep Keys."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.session import checking
from props import (
    bake_quickly,
    cube,
    dam_break,
    empty,
    extracted,
    key,
    poses,
    problems,
    reopen,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("blender")


def test_a_start_outlasts_renaming_the_cache_and_the_file_and_can_be_cleared(blender):
    tank, water, crate = dam_break(frames=14)
    tank.flotsam.domain.pre_roll, tank.flotsam.domain.use_surface = 0.125, False
    cache = bake_quickly()
    points, places = [cache.particles(f).position for f in (10, 14)], poses(crate, (10, 11))
    blender.scene.frame_set(10)
    bpy.ops.flotsam.start_from_frame()
    assert "changed since the bake" in checking.staleness(blender, tank)
    bpy.ops.flotsam.free()
    water.name, crate.name = "Milk", "Box"
    reopen()
    cache, tank, crate = bake_quickly(), bpy.data.objects["Tank"], bpy.data.objects["Box"]
    assert cache.frames == list(range(10, 15))
    assert np.allclose(cache.particles(10).position, points[0], atol=1e-5)
    assert np.linalg.norm(cache.particles(14).position - points[1], axis=1).mean() < 0.025
    assert np.allclose(poses(crate, (10, 11))[:, :3, 3], places[:, :3, 3], atol=0.0125)
    assert checking.staleness(bpy.context, tank) == ""
    settings = tank.flotsam.domain
    settings.frame_end = 15
    bpy.ops.flotsam.resume()
    assert tuple(settings.baked_frames) == (10, 15)
    bpy.ops.flotsam.clear_start()
    assert (settings.frame_start, settings.pre_roll) == (1, 0.125)
    assert "Tank Start" not in bpy.data.meshes


def test_a_crate_goes_on_from_a_start_as_it_went_without_one(blender):
    """It tumbles against the far wall, so one run is chance. The median of several is not."""
    tank, _, crate = dam_break(frames=14)
    tank.flotsam.domain.pre_roll, tank.flotsam.domain.use_surface = 0.125, False
    gaps = []
    for crate.location.x in np.linspace(0.58, 0.63, 7):
        bake_quickly()
        (unbroken,) = poses(crate, [14])
        bpy.ops.flotsam.start_from_frame(frame=10)
        bake_quickly()
        gaps.append(np.abs(poses(crate, [14])[0] - unbroken)[:3, 3].max())
        bpy.ops.flotsam.free()
        bpy.ops.flotsam.clear_start()
    assert np.median(gaps) < 0.025


def test_a_start_can_be_moved_to_the_first_frame_and_made_finer():
    settings = dam_break(frames=6)[0].flotsam.domain
    centre = bake_quickly().particles(6).position.mean(axis=0)
    bpy.ops.flotsam.start_from_frame(frame=6)
    settings.frame_start, settings.frame_end, settings.spacing = 1, 2, 0.025
    position = bake_quickly().particles(1).position
    assert len(position) == 16**3
    assert position.mean(axis=0) == pytest.approx(centre, abs=0.01)


def test_a_frame_that_is_not_baked_is_refused():
    dam_break(frames=2)
    with pytest.raises(RuntimeError, match="no bake"):
        bpy.ops.flotsam.start_from_frame()
    bake_quickly()
    before = snapshot()
    with pytest.raises(RuntimeError, match="go to one from 1 to 2"):
        bpy.ops.flotsam.start_from_frame(frame=7)
    assert snapshot() == before


def under_a_moving_parent(crate):
    crate.parent = parent = empty("Rig")
    crate.rotation_mode, crate.delta_location.x = "QUATERNION", 0.02
    key(parent, "location", {1: 0, 8: 1}, 2)


def keyed_and_constrained(crate):
    key(crate, "location", {1: 0.6, 8: 0.2}, 0)
    key(crate, "color", {1: 0.0, 8: 1.0}, 0)
    key(crate.flotsam.body, "use_collision", {1: True, 8: False})
    crate.constraints.new("COPY_ROTATION").target = empty("Aim", rotation=(0, 0, 0.3))


@pytest.mark.parametrize("rig", [lambda _: None, under_a_moving_parent, keyed_and_constrained])
def test_kept_keys_outlast_free_and_another_bake(blender, rig):
    *_, crate = dam_break(frames=8)
    rig(crate)
    own = crate.animation_data and crate.animation_data.action
    bake_quickly()
    baked = poses(crate, range(1, 9))
    assert baked[-1, 0, 3] > 0.63
    for obj in blender.view_layer.objects:
        obj.select_set(obj == crate)
    bpy.ops.flotsam.keep_keys()
    for act in (lambda: None, bpy.ops.flotsam.free, bake_quickly, bpy.ops.flotsam.free):
        act()
        assert np.allclose(poses(crate, range(1, 9)), baked, atol=1e-4)
    assert not [
        each.name for each in (*bpy.data.objects, *bpy.data.actions) if "Flotsam" in each.name
    ]
    if own:
        assert own.use_fake_user
        assert crate.color[0] == 1
        assert extracted().obstacles[0].is_present.tolist() == [1] * 7 + [0]


def test_keep_keys_needs_a_baked_body():
    cube("Crate", (0, 0, 0), 1, "BODY")
    with pytest.raises(RuntimeError, match="select a body"):
        bpy.ops.flotsam.keep_keys()


def tank_of(size, spacing, frames):
    settings = cube("Tank", np.divide(size, 2), size, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.use_surface = spacing, frames, False
    return settings


def test_a_closed_bottle_that_has_moved_keeps_its_liquid():
    tank_of((1.2, 0.4, 0.8), 0.05, 9)
    bottle = cube("Bottle", (0.25, 0.2, 0.3), (0.36, 0.36, 0.5), "OBSTACLE")
    cube("Water", (0.25, 0.2, 0.2), (0.3, 0.3, 0.25), "LIQUID")
    key(bottle, "location", {1: 0.25, 9: 0.6}, 0)
    count = len(bake_quickly().particles(8).id)
    bpy.ops.flotsam.start_from_frame(frame=8)
    assert len(bake_quickly().particles(9).id) == count > 0


@pytest.mark.parametrize("kind", ["ROPE", "HINGE"])
def test_a_body_stays_tied_to_what_is_animated(blender, kind):
    tank_of((3, 0.4, 0.8), 0.1, 16).fill_level = 0.4
    tug = cube("Tug", (0.9, 0.2, 0.55), 0.2, "OBSTACLE")
    key(tug, "location", {1: 0.9, 24: 2.3}, 0)
    barge = cube("Barge", (0.4, 0.2, 0.4), 0.25, "BODY")
    tug.select_set(True)
    bpy.ops.flotsam.add_joint(kind=kind)
    bake_quickly()
    before = poses(barge, (12, 16))[:, :3, 3]
    bpy.ops.flotsam.start_from_frame(frame=12)
    bake_quickly()
    assert np.allclose(poses(barge, (12, 16))[:, :3, 3], before, atol=0.05)
    assert "too short" not in problems()


def test_the_liquid_of_a_deleted_tap_stays_as_it_was(blender):
    tank_of((0.6, 0.4, 0.8), 0.05, 6)
    bpy.ops.mesh.primitive_plane_add(size=0.15, location=(0.3, 0.2, 0.6))
    tap = blender.object
    tap.flotsam.role, tap.flotsam.inflow.use_own_liquid = "INFLOW", True
    tap.flotsam.inflow.color = 1, 0, 0
    count = len(bake_quickly().particles(5).id)
    bpy.ops.flotsam.start_from_frame(frame=5)
    bpy.data.objects.remove(tap)
    assert np.allclose(bake_quickly().particles(6).color, [(1, 0, 0)] * count, atol=0.02)


def test_a_liquid_that_was_renamed_and_edited_is_not_filled_again():
    _, water, _ = dam_break(frames=3)
    bake_quickly()
    water.name, water.flotsam.liquid.use_own_liquid = "Milk", True
    bpy.ops.flotsam.start_from_frame(frame=3)
    assert len(bake_quickly().particles(3).id) == 8**3
