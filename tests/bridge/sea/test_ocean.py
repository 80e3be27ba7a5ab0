"""An open sea in Blender: its ocean, the seam, and the quick set-up."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np
import pytest
from flotsam.bridge.data.meshes import world_vertices
from flotsam.bridge.session import checking
from flotsam.examples import models
from flotsam.solver.geometry.shapes import hull
from flotsam.solver.simulation import Simulation
from jobs import content
from mathutils.bvhtree import BVHTree
from props import bake_quickly, cache_of, cube, empty, extracted, key, problems, reopen, snapshot

pytestmark = pytest.mark.usefixtures("blender")
SPACING = 0.1


def add_ocean(**settings):
    bpy.ops.mesh.primitive_grid_add(size=12, x_subdivisions=64, y_subdivisions=64)
    ocean = bpy.context.object
    ocean.name, modifier = "Ocean", ocean.modifiers.new("Ocean", "OCEAN")
    usual = {"spatial_size": 16, "wind_velocity": 2.5, "wave_scale": 0.12, "resolution": 8}
    for name, value in (usual | {"viewport_resolution": 8} | settings).items():
        setattr(modifier, name, value)
    key(modifier, "time", {1: 1, 241: 11})
    return ocean


def add_patch(ocean, frames=4, size=(2.6, 2.2, 1.4)):
    tank = cube("Patch", (0.3, -0.2, 0.1), size, "DOMAIN")
    settings = tank.flotsam.domain
    settings.spacing, settings.frame_end = SPACING, frames
    settings.use_open_sea, settings.ocean_object = True, ocean
    return tank


def shown_mesh(obj, frame):
    bpy.context.scene.frame_set(frame)
    evaluated, mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()), bmesh.new()
    mesh.from_mesh(evaluated.data)
    mesh.transform(obj.matrix_world)
    return mesh


def material_of(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return {mesh.materials[each.material_index].name for each in mesh.polygons}


@pytest.mark.parametrize(
    ("settings", "scale", "metres"),
    [
        ({}, 1, 1),
        ({"resolution": 7}, 1, 1),
        ({"geometry_mode": "DISPLACE", "size": 0.75, "depth": 1}, (0.5, 0.5, 2), 0.5),
    ],
)
def test_the_waves_are_those_of_the_modifier(settings, scale, metres):
    bpy.context.scene.unit_settings.scale_length = metres
    ocean = add_ocean(choppiness=0, wave_alignment=0.5, viewport_resolution=3, **settings)
    ocean.location, ocean.rotation_euler.z, ocean.scale = (0.7, 0.2, 0.15), 0.6, np.ones(3) * scale
    key(ocean.modifiers[0], "wave_scale", {1: 0.12, 30: 0.2})
    add_patch(ocean, 30)
    before = snapshot()
    found = extracted().ocean
    assert snapshot() == before
    ocean.modifiers[0].viewport_resolution = ocean.modifiers[0].resolution
    bpy.context.scene.frame_set(30)
    points = world_vertices(ocean, bpy.context.evaluated_depsgraph_get(), metres)[::7]
    k, (omega, height, phase) = found.waves[:, :2], found.waves[:, 2:].T
    waves = np.cos(points[:, :2] @ k.T - omega * found.times[29] + phase) @ height
    error = found.level + found.scales[29] * waves - points[:, 2]
    assert np.sqrt(np.mean(error**2)) < 0.03 * points[:, 2].std()  # It lacks Nyquist's frequency.


@pytest.mark.parametrize("viewport", [8, 5])
def test_the_patch_fills_its_hole_and_meets_the_ocean(viewport):
    ocean = add_ocean(viewport_resolution=viewport)
    ocean.rotation_euler.z, ocean.location.z, ocean.scale = 0.5, 0.1, (0.8, 0.8, 0.8)
    tank = add_patch(ocean, size=(3.6, 3, 1.4))
    tank.rotation_euler.z = -0.3
    whole = BVHTree.FromBMesh(shown_mesh(ocean, 4))
    bake_quickly()
    surface = tank.flotsam.domain.surface_object
    holed, patch = shown_mesh(ocean, 4), shown_mesh(surface, 4)
    trees = [BVHTree.FromBMesh(each) for each in (holed, patch)]
    own_rim = [each.co for each in patch.verts if each.is_boundary]
    edges = [e for e in holed.edges if e.is_boundary and e.verts[0].co.xy.length < 3]
    other_rim = [e.verts[0].co.lerp(e.verts[1].co, share) for e in edges for share in (0.25, 0.5)]
    assert len(edges) > 8
    for rim, tree in zip((own_rim, other_rim), trees, strict=True):
        assert max(tree.find_nearest(each)[3] for each in rim) < 0.05 * SPACING
    places = [(x, y, 9) for x, y in np.random.default_rng(0).uniform(-2.5, 2.5, (2000, 2))]
    hits = np.array([[tree.ray_cast(e, (0, 0, -1))[3] or 0 for tree in trees] for e in places])
    assert ((hits > 0).sum(axis=1) == 1).mean() > 0.995
    wanted = np.array([whole.ray_cast(each, (0, 0, -1))[3] for each in places])
    is_patch = hits[:, 1] > 0
    assert np.sqrt(np.mean((hits[:, 1] - wanted)[is_patch] ** 2)) < 0.2 * wanted.std()
    turned = sum(each.calc_area() for each in patch.faces if each.normal.z < 0)
    assert turned < 1e-3 * sum(each.calc_area() for each in patch.faces)
    assert material_of(surface) == material_of(ocean) == {"Flotsam Sea"}
    ocean.data.materials.append(bpy.data.materials.new("Mine"))
    assert material_of(surface) == material_of(ocean) == {"Mine"}


def test_foam_trails_behind_on_the_ocean_and_a_resume_gives_the_same(tmp_path):
    ocean = add_ocean(wave_scale=0.03)
    tank, post = add_patch(ocean, 10), cube("Post", (0.6, -0.2, 0), (0.4, 0.4, 0.8), "OBSTACLE")
    key(post, "location", {1: 0.6, 25: 5.6}, index=0)
    settings = tank.flotsam.domain
    settings.follow_object, settings.use_whitewater = post, True
    bake_quickly()
    settings.frame_end = 20
    resumed = content(bake_quickly().cache_dir)
    reopen()
    tank, ocean = bpy.data.objects["Patch"], bpy.data.objects["Ocean"]
    assert checking.staleness(bpy.context, tank, extracted()) == ""
    mesh, behind = shown_mesh(ocean, 20), cache_of(tank).surface(20).vertices[:, 0].min()
    foam = mesh.verts.layers.float["foam"]
    white = np.array([each.co for each in mesh.verts if each[foam] > 0.05])
    assert white[:, 0].min() < behind - 1.5
    assert np.abs(white[:, 1] + 0.2).max() < 1.1
    bpy.ops.flotsam.free()
    assert content(bake_quickly().cache_dir) == resumed


def test_edits_make_it_stale_and_free_takes_the_hole_away(blender):
    ocean = add_ocean()
    tank = add_patch(ocean, 2)
    before = snapshot()
    bake_quickly()
    ocean.modifiers[0].viewport_resolution = 4
    assert checking.staleness(blender, tank, extracted()) == ""
    ocean.modifiers[0].random_seed = 3
    assert '"Ocean" changed' in checking.staleness(blender, tank)
    with pytest.raises(RuntimeError, match='"Ocean" changed'):
        bpy.ops.flotsam.resume()
    bake_quickly()
    assert [each.type for each in ocean.modifiers] == ["OCEAN", "NODES"]
    bpy.ops.flotsam.free()
    assert len(ocean.modifiers) == 1
    assert snapshot() == before


def test_a_patch_follows_a_bodys_child_or_its_own_keys():
    tank, boat = add_patch(None), cube("Boat", (0, 0, 0), 0.5, "BODY")
    empty("Mast").parent = boat
    bpy.context.view_layer.objects.active = tank
    key(tank, "location", {1: 0.3, 4: 0.9}, index=0)
    assert extracted().route[:, 0] == pytest.approx([0.3, 0.5, 0.7, 0.9])
    assert "moves" not in problems()
    tank.flotsam.domain.follow_object = bpy.data.objects["Mast"]
    assert extracted().followed == "Boat"


def test_check_names_what_is_wrong_with_an_ocean():
    ocean = add_ocean()
    add_patch(ocean)
    assert problems() == ""
    ocean.location.x = 30
    assert "is not all round" in problems()
    ocean.animation_data_clear()
    assert "stand still" in problems()
    key(ocean, "location", {1: 0, 4: 1}, index=0)
    assert "keep it still" in problems()
    ocean.rotation_euler.x = 0.2
    assert "does not lie level" in problems()
    ocean.modifiers.clear()
    assert "has no Ocean modifier" in problems()


def mesh_object(model):
    mesh = bpy.data.meshes.new("Hull")
    mesh.from_pydata(model[0].tolist(), [], model[1])
    bpy.context.collection.objects.link(obj := bpy.data.objects.new("Hull", mesh))
    obj.select_set(True)
    return obj


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (models.model_of(hull(6, 2, 1.3)), 0.05),
        (models.turned([(0, 0), (1, 0), (1.2, 1), (1.15, 1), (0.95, 0.05), (0, 0.05)]), 10),
    ],
    ids=["a toy boat", "a huge open tub"],
)
def test_quick_sea_floats_any_hull_upright_where_it_is(blender, model, scale):
    obj = mesh_object(model)
    obj.location, obj.rotation_euler.z, obj.scale = (40, 3, -2), 1.0, (scale,) * 3
    blender.scene.frame_end = 24
    bpy.ops.flotsam.quick_sea()
    blender.object.flotsam.domain.ocean_object.modifiers[0].wave_scale *= 0.5
    scene = extracted()
    assert problems() == ""
    assert 40_000 < scene.particle_estimate < 200_000
    coarse = replace(scene.settings, spacing=2 * scene.spacing, time_scale=2 * scale**0.5)
    *_, last = Simulation(replace(scene, settings=coarse)).frames()
    centre = scene.bodies[0].mesh.bounds.mean(axis=0)
    assert abs((last.moves[0] @ (*centre, 1))[2] - centre[2]) < 0.25 * scale
    assert last.moves[0][2, 2] > np.cos(0.25)


def test_quick_sea_needs_a_hull():
    with pytest.raises(RuntimeError, match="select a mesh"):
        bpy.ops.flotsam.quick_sea()
    bpy.ops.mesh.primitive_plane_add()
    before = snapshot()
    with pytest.raises(RuntimeError, match="is flat"):
        bpy.ops.flotsam.quick_sea()
    assert snapshot() == before
