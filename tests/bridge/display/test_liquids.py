"""Several liquids, from the panels to Cycles."""

import bpy
import meshes
import numpy as np
import pytest
from flotsam.bake.worker.cluster import sweep
from flotsam.bridge.display.shading.materials import new_material
from flotsam.solver.errors import FlotsamError
from flotsam.solver.geometry.mesh import Mesh
from jobs import content
from props import bake_quickly, cube, extracted, key, problems, reopen, shown, snapshot

pytestmark = pytest.mark.usefixtures("blender")
BLUE, YELLOW = (0.01, 0.05, 0.7), (0.95, 0.8, 0.02)


def oil_on_water(frames=2, spacing=0.04, size=0.4):
    """The domain's settings, and the oil's."""
    cube("Water", (0, 0, 0.1), (size, size, 0.2), "LIQUID")
    oil = cube("Oil", (0, 0, 0.3), (size, size, 0.2), "LIQUID").flotsam.liquid
    settings = cube("Tank", (0, 0, 0.3), (size, size, 0.6), "DOMAIN").flotsam.domain
    oil.preset, settings.spacing, settings.frame_end = "OIL", spacing, frames
    return settings, oil


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def slots(settings):
    return [each.material.name for each in settings.surface_object.material_slots]


def picture(tmp_path, place, rotation, width):
    """Linear RGB (48, 48, 3) from the bottom row up, against white."""
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=place, rotation=rotation)
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("White")
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    scene.world.use_nodes, scene.render.engine = True, "CYCLES"
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples, scene.cycles.use_denoising = 16, False
    scene.render.image_settings.file_format = "OPEN_EXR"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(tmp_path / "picture.exr"))
    image = bpy.data.images.load(str(tmp_path / "picture.exr"))
    return np.reshape(image.pixels, (48, 48, 4))[..., :3]


def test_a_preset_gives_an_object_its_own_liquid_and_keys_are_read():
    settings, oil = oil_on_water(frames=5)
    tap = cube("Tap", (0, 0, 0.5), (0.1, 0.1, 0.01), "INFLOW").flotsam.inflow
    tap.preset = "PAINT"
    key(tap, "color", {1: BLUE, 5: YELLOW})
    key(oil, "viscosity", {1: 1, 5: 5})
    key(settings, "viscosity", {1: 0.5, 5: 0.1})
    scene = extracted()
    fluids = dict(zip((each.name for each in scene.sources), scene.fluids, strict=True))
    assert [fluids[name].density for name in ("Water", "Oil", "Tap")] == [1000, 915, 1250]
    assert fluids["Oil"].viscosities == pytest.approx([1, 2, 3, 4, 5])
    assert fluids["Water"].viscosities == pytest.approx([0.5, 0.4, 0.3, 0.2, 0.1])
    assert fluids["Tap"].colors == pytest.approx(np.linspace(BLUE, YELLOW, 5), abs=1e-5)
    settings.method = "PBF"
    assert "PBF lacks; pick DFSPH" in problems()


@pytest.mark.parametrize("look", ["PAINT", "WATER"])
def test_each_liquids_colour_is_rendered(tmp_path, look):
    settings, oil = oil_on_water()
    water = bpy.data.objects["Water"].flotsam.liquid
    water.use_own_liquid, water.color, oil.color, settings.look = True, BLUE, YELLOW, look
    bake_quickly()
    pixels = picture(tmp_path, (0, -1, 0.2), (np.pi / 2, 0, 0), 0.4)
    for rows, color in ((slice(6, 16), BLUE), (slice(32, 42), YELLOW)):
        assert pixels[rows, 12:36].mean(axis=(0, 1)) == pytest.approx(color, abs=0.12)


def test_particles_render_in_their_liquids_colour_or_by_speed(tmp_path):
    settings, _ = oil_on_water()
    settings.use_surface = False
    bake_quickly()
    for settings.particle_color, strongest in (("LIQUID", 0), ("SPEED", 2)):
        oil = picture(tmp_path, (0, -1, 0.2), (np.pi / 2, 0, 0), 0.4)[32:42].mean(axis=(0, 1))
        assert oil[strongest] > 4 * oil[2 - strongest]


def test_separate_liquids_are_closed_meshes_with_their_volumes_and_materials():
    before = oil_on_water(), snapshot()
    (settings, oil), _ = before
    cache = bake_quickly()
    assert slots(settings) == ["Flotsam Water"]
    settings.use_separate_surfaces = settings.use_whitewater = True
    bpy.ops.flotsam.remesh()
    surface, mesh = cache.surface(1), evaluated(settings.surface_object)
    assert sorted(slots(settings)) == ["Flotsam Oil", "Flotsam Water"]
    for number in range(2):
        own = surface.triangles[surface.liquid[surface.triangles[:, 0]] == number]
        part = Mesh(surface.vertices.astype(float), own)
        assert meshes.is_manifold(part)
        assert part.signed_volume == pytest.approx(0.4 * 0.4 * 0.2, rel=0.04)
    assert np.abs(surface.vertices[surface.neighbor > 0, 2] - 0.2).max() < 0.04
    for face in mesh.polygons:
        if abs(face.center.z - 0.2) > 0.05:
            assert ("Oil" in mesh.materials[face.material_index].name) == (face.center.z > 0.2)
    oil.look = "HONEY"
    assert sorted(slots(settings)) == ["Flotsam Honey", "Flotsam Water"]
    assert problems() == ""
    reopen()
    bpy.ops.flotsam.free()
    assert snapshot() == before[1]


def test_light_bends_between_separate_liquids_by_snells_law(tmp_path):
    settings, oil = oil_on_water(spacing=0.04, size=0.8)
    settings.use_separate_surfaces, oil.color = True, (1, 1, 1)
    bake_quickly()
    black, _, shader = new_material("Black")
    shader.inputs["Base Color"].default_value = (0, 0, 0, 1)
    shader.inputs["Specular IOR Level"].default_value = 0
    bpy.ops.mesh.primitive_plane_add(size=2, location=(0, 1.1, 0.02))  # Its edge is at y = 0.1.
    bpy.context.object.data.materials.append(black)
    angle = np.radians(60)
    shift = sum(d * np.tan(np.arcsin(np.sin(angle) / n)) for d, n in ((0.2, 1.47), (0.18, 1.333)))
    place = np.array([0, 0.1 - shift - np.sin(angle), 0.4 + np.cos(angle)])
    rows = picture(tmp_path, place, (angle, 0, 0), 0.06)[..., 2].mean(axis=1)
    edge = ((rows - rows[-4:].mean()) / (rows[:4].mean() - rows[-4:].mean())).mean()
    print(edge)
    # Through air between them it would be totally reflected; with one index, it is 0.14 off.
    assert edge == pytest.approx(0.5, abs=0.08)


def test_an_artists_material_stays_with_its_liquid():
    settings, oil = oil_on_water(spacing=0.066)
    bake_quickly()
    settings.surface_object.active_material = bpy.data.materials.new("My Water")
    settings.use_separate_surfaces = True
    bake_quickly()
    assert slots(settings) == ["Flotsam Oil", "My Water"]
    oil.id_data.name, oil.look = "Zest", "HONEY"
    assert slots(settings) == ["Flotsam Honey", "My Water"]
    settings.surface_object.material_slots[0].material = bpy.data.materials.new("My Oil")
    bpy.ops.flotsam.free()
    bake_quickly()
    assert slots(settings) == ["My Water", "My Oil"]
    assert bpy.data.objects["Water"].name == extracted().sources[0].name


def test_one_liquid_gets_its_plain_material_back():
    settings, oil = oil_on_water(spacing=0.066)
    settings.use_separate_surfaces = settings.use_attributes = True
    bake_quickly()
    settings.surface_object.material_slots[0].material = bpy.data.materials.new("My Oil")
    oil.use_own_liquid = False
    assert bake_quickly().particles(1).color is None
    assert slots(settings) == ["Flotsam Water", "My Oil"]
    assert "Volume Absorption" in bpy.data.materials["Flotsam Water"].node_tree.nodes
    settings.look, oil.density = "MILK", 500
    assert (slots(settings)[0], problems()) == ("Flotsam Milk", "")


def test_what_a_bake_does_not_read_makes_it_no_staler():
    settings, _ = oil_on_water(spacing=0.066)
    bpy.data.objects["Water"].flotsam.liquid.use_own_liquid = True
    cache = bake_quickly()
    settings.preset, bpy.context.scene.render.frame_map_old = "MILK", 200
    assert problems() == ""
    with pytest.raises(FlotsamError, match="so viscosity changes nothing"):
        sweep(cache.cache_dir, {"viscosity": [1, 2]}, None, 1)


def test_a_texture_sticks_to_the_liquid():
    drop = cube("Drop", (0, 0, 0.8), 0.3, "LIQUID")
    settings = cube("Tank", (0, 0, 0.5), 1, "DOMAIN").flotsam.domain
    drop.flotsam.liquid.velocity = (0.5, 0, 0)
    settings.spacing, settings.frame_end, settings.use_attributes = 0.05, 7, True
    cache = bake_quickly()
    way = (cache.particles(7).position - cache.particles(1).position).mean(axis=0)
    assert np.linalg.norm(way) > 0.3
    for obj in (settings.surface_object, settings.particles_object):
        assert np.allclose(shown(obj, 7) - shown(obj, 7, "rest_position"), way, atol=0.01)
    ages = [each.value for each in evaluated(settings.surface_object).attributes["age"].data]
    assert np.allclose(ages, 6 / 24)


def test_a_longer_bake_of_a_mixture_equals_an_unbroken_one_and_edits_are_noticed():
    settings, oil = oil_on_water(frames=6, spacing=0.066)
    settings.color_mixing, settings.use_attributes = 1, True
    key(oil, "viscosity", {1: 0.1, 6: 50})
    unbroken = content(bake_quickly().cache_dir)
    settings.frame_end = 3
    cache = bake_quickly()
    settings.frame_end = 6
    bpy.ops.flotsam.resume()
    assert content(cache.cache_dir) == unbroken
    oil.color = BLUE
    settings.look = "MILK"
    assert '"Oil", "Material" changed' in problems()


@pytest.mark.parametrize("is_separate", [False, True])
def test_a_tank_that_starts_dry_gets_closed_coloured_meshes(is_separate):
    for x, color in ((-0.1, BLUE), (0.1, YELLOW)):
        tap = cube("Tap", (x, 0, 0.4), (0.12, 0.12, 0.01), "INFLOW").flotsam.inflow
        tap.preset, tap.color, tap.viscosity = "PAINT", color, 0.001
    settings = cube("Tank", (0, 0, 0.25), 0.5, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.use_separate_surfaces = 0.03, 14, is_separate
    settings.use_whitewater = settings.use_attributes = True
    cache = bake_quickly()
    assert [name[:13] for name in slots(settings)] == ["Flotsam Paint"] * (1 + is_separate)
    for frame in cache.frames[1:]:
        surface = cache.surface(frame)
        assert meshes.is_manifold(meshes.mesh_of(cache, frame))
        high = surface.vertices[:, 2] > 0.25
        wanted = np.where(surface.vertices[high, :1] < 0, BLUE, YELLOW)
        assert np.isclose(surface.color[high], wanted, atol=0.01).mean() > 0.98
