"""The frames before a start go where the set-up is moved, and play right after other edits."""

from dataclasses import fields, is_dataclass

import bpy
import numpy as np
import pytest
from flotsam.bake.store.moving import moved_rigidly
from flotsam.solver.geometry.mesh import transform
from mathutils import Matrix
from props import (
    activate,
    bake_quickly,
    cube,
    dam_break,
    empty,
    extracted,
    key,
    poses,
    problems,
    shown,
)

pytestmark = pytest.mark.usefixtures("blender")

MOVES = [
    Matrix.Translation((-3, 5, 2)) @ Matrix.Rotation(0.7, 4, "Z"),
    Matrix.Translation((1, 0, 0)),
]


def held_by_an_empty():
    objects, holder = list(bpy.data.objects), empty("Set")
    for obj in objects:
        obj.parent = obj.parent or holder
    activate(bpy.data.objects["Tank"])
    return holder


def test_they_follow_through_several_moves_and_starts():
    tank, _, crate = dam_break(frames=9)
    tank.flotsam.domain.pre_roll, tank.flotsam.domain.use_attributes = 0.1, True
    holder, cache = held_by_an_empty(), bake_quickly()
    points, surface, path = cache.particles(3), cache.surface(3), poses(crate, range(1, 5))
    assert not np.allclose(path[0], path[-1], atol=0.01)
    bpy.ops.flotsam.start_from_frame(frame=5)
    for move, start in ((MOVES[0], 0), (MOVES[1], 7), (MOVES[0], 0), (Matrix(), 0)):
        holder.matrix_world, matrix = move, np.array(move)
        bake_quickly()
        moved = cache.particles(3)
        for name in ("position", "rest_position"):
            expected = transform(matrix, getattr(points, name))
            assert np.allclose(getattr(moved, name), expected, atol=1e-4)
        assert np.allclose(moved.velocity, points.velocity @ matrix[:3, :3].T, atol=1e-4)
        middle = transform(matrix, surface.vertices.mean(axis=0))
        assert np.allclose(cache.surface(3).vertices.mean(axis=0), middle, atol=0.01)
        assert np.allclose(poses(crate, range(1, 5)), matrix @ path, atol=1e-4)
        assert (cache.frames, problems()) == (list(range(1, 10)), "")
        if start:
            bpy.ops.flotsam.start_from_frame(frame=start)


def differences(old, new, path="scene"):
    if is_dataclass(old):
        for name in (each.name for each in fields(old)):
            yield from differences(getattr(old, name), getattr(new, name), f"{path}.{name}")
    elif isinstance(old, tuple):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{place}]")
    elif np.asarray(old).dtype.kind == "f" and not np.allclose(old, new, atol=1e-4):
        yield path


def test_a_moved_job_is_the_job_of_the_moved_set_up():
    *_, crate = dam_break(frames=4)
    key(cube("Gate", (1, 0.2, 0.3), 0.1, "OBSTACLE"), "location", {1: 1, 2.5: 0.8, 4: 1}, 0)
    key(cube("Bellows", (1, 0.2, 0.6), 0.1, "OBSTACLE"), "scale", {1: 0.1, 4: 0.2}, 0)
    cube("Tap", (0.2, 0.2, 0.7), 0.12, "INFLOW").rotation_euler.y = 0.5
    cube("Drain", (1.1, 0.2, 0), 0.1, "OUTFLOW")
    cube("Letter", (0.8, 0.2, 0.5), 0.2, "GUIDE")
    bpy.ops.object.effector_add(type="WIND", location=(0.5, 0.2, 0.3))
    rope = empty("Rope", (0.6, 0.2, 0.7))
    rope.flotsam.role, rope.flotsam.rope.end = "ROPE", crate
    holder, job = held_by_an_empty(), extracted()
    assert all((job.joints, job.fields, job.guides, job.obstacles[1].subframes))
    holder.matrix_world = MOVES[0]
    assert list(differences(moved_rigidly(job, np.array(MOVES[0])), extracted())) == []


def dye(name, x, color):
    liquid = cube(name, (x, 0.2, 0.6), 0.15, "LIQUID").flotsam.liquid
    liquid.use_own_liquid, liquid.color = True, color
    activate(bpy.data.objects["Tank"])


def test_they_get_a_colour_when_a_dye_is_added():
    dam_break(frames=3)
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=3)
    dye("Ink", 1, (1, 0, 0))
    cache = bake_quickly()
    after = cache.surface(3)
    is_water = after.vertices[:, 2] < 0.45
    for name in ("color", "depth_color"):
        expected = np.median(getattr(after, name)[is_water], axis=0)
        assert np.allclose(np.median(getattr(cache.surface(2), name), axis=0), expected, atol=0.01)


def test_each_liquid_keeps_its_material_when_another_is_added():
    tank, *_ = dam_break(frames=3)
    tank.flotsam.domain.use_separate_surfaces = True
    dye("Oil", 1, (1, 1, 0))
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=3)
    dye("Acid", 0.7, (0, 1, 0))
    cache = bake_quickly()
    for surface in map(cache.surface, (2, 3)):
        x, _, z = surface.vertices.T
        assert (set(surface.liquid[x > 0.9]), set(surface.liquid[z < 0.3])) == ({1}, {2})


def test_they_keep_their_motion_blur_when_time_slows_at_the_start():
    settings = dam_break(frames=3)[0].flotsam.domain
    bake_quickly()
    before = shown(settings.surface_object, 2, "velocity")
    bpy.ops.flotsam.start_from_frame(frame=3)
    settings.time_scale = 0.1
    bake_quickly()
    assert np.array_equal(shown(settings.surface_object, 2, "velocity"), before)
