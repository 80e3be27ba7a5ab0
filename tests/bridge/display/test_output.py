"""What a bake gives to Cycles, to the viewport and to other programs."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.display.shading.materials import new_material
from flotsam.bridge.session import checking
from props import cache_of, cube, dam_break, shown

pytestmark = pytest.mark.usefixtures("blender")


def coverage(scene, path):
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path))
    image = bpy.data.images.load(str(path))
    return np.reshape(image.pixels, (image.size[1], image.size[0], 4))[..., 3].sum(axis=1)


@pytest.mark.parametrize(
    ("fps", "time_scale", "units"), [(24, 1, 1), (60, 1, 1), (24, 0.25, 1), (24, 1, 100)]
)
def test_a_drop_streaks_by_its_speed_times_the_shutter(blender, tmp_path, fps, time_scale, units):
    scene, render = blender.scene, blender.scene.render
    scene.unit_settings.scale_length, scene.use_gravity, render.fps = 1 / units, False, fps
    drop = cube("Drop", (0, 0, 2 * units * time_scale / fps), 0.02 * units, "LIQUID")
    drop.flotsam.liquid.velocity = (0, 0, -2 * units)
    settings = cube("Tank", (0, 0, 0), 0.5 * units, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.time_scale = 0.005 * units, 3, time_scale
    bpy.ops.flotsam.bake()
    bpy.ops.object.camera_add(location=(0, -units, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera, lens = blender.object, blender.object.data
    lens.type, lens.ortho_scale = "ORTHO", 0.2 * units
    render.engine, render.film_transparent, render.motion_blur_shutter = "CYCLES", True, 1.0
    render.resolution_x, render.resolution_y, render.dither_intensity = 40, 200, 0
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 32, False, 0
    scene.frame_set(2)
    variances = []
    for render.use_motion_blur in (False, True):
        rows = coverage(scene, tmp_path / f"{render.use_motion_blur}.png")
        variances.append(np.cov(np.arange(200) / 1000, aweights=rows, ddof=0))
    streak = np.sqrt(12 * (variances[1] - variances[0])) / (2 * time_scale / fps)
    print(f"streak {streak:.3f}")
    assert streak == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("kind", ["abc", "usdc"])
def test_the_surface_and_the_bodies_export(blender, tmp_path, kind):
    tank, _, crate = dam_break()
    bpy.ops.flotsam.bake()
    cache, path, blender.scene.frame_end = cache_of(tank), str(tmp_path / f"shot.{kind}"), 10
    blender.scene.frame_set(10)
    crate.data.name, place = "Crate", np.array(crate.location)
    if kind == "abc":
        bpy.ops.wm.alembic_export(filepath=path, start=1, end=10)
    else:
        bpy.ops.wm.usd_export(filepath=path, export_animation=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.alembic_import if kind == "abc" else bpy.ops.wm.usd_import)(filepath=path)
    (surface,) = (obj for obj in bpy.data.objects if "Surface" in obj.name and obj.type == "MESH")
    for frame in (2, 10):
        assert len(shown(surface, frame)) == len(cache.surface(frame).vertices)
    assert bpy.data.objects["Crate"].matrix_world.translation[:] == pytest.approx(place, abs=1e-4)


def test_a_preset_sets_physics_and_material_and_the_shader_gets_its_attributes(blender):
    tank, *_ = dam_break(frames=4)
    settings = tank.flotsam.domain
    settings.preset, settings.viewport_share = "HONEY", 0.25
    assert (settings.viscosity, settings.density) == (10, 1420)
    bpy.ops.flotsam.bake()
    assert len(shown(settings.particles_object, 4)) == pytest.approx(8**3 / 4, rel=0.25)
    mesh = settings.surface_object.evaluated_get(blender.evaluated_depsgraph_get()).data
    assert mesh.materials[mesh.polygons[0].material_index].name == "Flotsam Honey"
    surface = cache_of(tank).surface(4)
    wanted = {"speed": np.linalg.norm(surface.velocity, axis=1), "vorticity": surface.vorticity}
    for name, values in wanted.items():
        assert values.max() > 0.1
        assert np.allclose([each.value for each in mesh.attributes[name].data], values, atol=1e-5)


def test_each_kind_of_whitewater_renders_with_its_own_size_and_material(blender, tmp_path):
    tank, *_ = dam_break(frames=12)
    settings, scene = tank.flotsam.domain, blender.scene
    settings.use_whitewater, settings.whitewater_amount = True, 10
    bpy.ops.flotsam.bake()
    scene.frame_set(12)
    mesh = settings.surface_object.evaluated_get(blender.evaluated_depsgraph_get()).data
    foam = cache_of(tank).surface(12).foam
    assert foam.max() > 0.5
    assert np.allclose([each.value for each in mesh.attributes["foam"].data], foam)
    for obj in scene.objects:
        obj.hide_render = obj != settings.whitewater_object
    bpy.ops.object.camera_add(location=(*tank.location[:2], 5))
    scene.camera, scene.render.engine = blender.object, "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 96
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    for kind, color in zip(("spray", "foam", "bubble"), np.eye(3), strict=True):
        material, graph, _ = new_material(kind)
        glow = graph.add("ShaderNodeEmission", {0: (*color, 1)})
        graph.fill(material.node_tree.get_output_node("ALL"), {0: glow})
        setattr(settings, f"{kind}_material", material)

    def light(name):
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(tmp_path / name))
        return np.reshape(bpy.data.images.load(str(tmp_path / name)).pixels, (-1, 4)).sum(axis=0)

    settings.spray_size = settings.foam_size = settings.bubble_size = 3
    assert light("all.png")[:3].min() > 1
    settings.foam_size = 0
    assert list(light("two.png")[:3] > 0.1) == [True, False, True]
    bpy.ops.flotsam.free()
    assert (settings.whitewater_object, settings.foam_material.name) == (None, "foam")


def test_a_solids_whitewater_needs_a_remesh_and_no_bake(blender):
    tank, _, crate = dam_break()
    tank.flotsam.domain.use_whitewater = True
    bpy.ops.flotsam.bake()
    plain = len(cache_of(tank).whitewater(10).life)
    crate.flotsam.body.whitewater_amount = 20
    assert "remesh to see it" in checking.staleness(blender, tank)
    crate.name = "Renamed"
    bpy.ops.flotsam.remesh()
    assert checking.staleness(blender, tank) == ""
    assert len(cache_of(tank).whitewater(10).life) > 3 * plain
