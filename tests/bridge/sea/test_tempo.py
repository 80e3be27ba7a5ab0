"""An ocean under a Time Scale, and its keyed settings."""

import bpy
import numpy as np
import pytest
from flotsam.bridge.data.meshes import world_vertices
from flotsam.bridge.data.objects import channels_of
from flotsam.bridge.session import checking
from flotsam.solver.features.sea.grid import WaveGrid, carry
from flotsam.solver.features.sea.spectrum import Spectrum
from flotsam.solver.geometry.mesh import transform
from flotsam.solver.model.units import Units
from props import bake_quickly, cube, extracted, key, problems, reopen, shown, snapshot

pytestmark = pytest.mark.usefixtures("blender")
FPS, FIRST = 30, 11
RATE = 1 / np.sqrt(1.5)  # Of the Time of an ocean for a hull of 9 m.


def quick_sea(frames):
    """A coarse one. Returns its domain's settings and its ocean's modifier."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end, scene.frame_start = FPS, FIRST + frames - 1, FIRST
    scene.frame_set(FIRST)
    cube("Barge", (2, 1, 0), (9, 3, 1.5), "NONE")
    bpy.ops.flotsam.quick_sea()
    settings = bpy.context.object.flotsam.domain
    settings.spacing, settings.use_whitewater = 0.6, False
    ocean = settings.ocean_object
    modifier = ocean.modifiers[0]
    modifier.resolution = modifier.viewport_resolution = 8
    bpy.ops.mesh.primitive_grid_add(size=40, x_subdivisions=60, y_subdivisions=60)
    dense, ocean.data = ocean.data, bpy.context.object.data
    bpy.data.batch_remove([*dense.materials, dense])
    bpy.data.objects.remove(bpy.context.object)
    bpy.context.view_layer.objects.active = settings.id_data
    return settings, modifier


def shown_times(frames):
    ocean, found = bpy.data.objects["Ocean"], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(ocean.evaluated_get(bpy.context.evaluated_depsgraph_get()).modifiers[0].time)
    return np.array(found)


def test_a_keyed_time_scale_slows_the_patch_the_ocean_and_the_ripples_alike():
    settings, _ = quick_sea(7)
    key(settings, "time_scale", {12: 1, 14: 0.2})
    seconds = np.cumsum([0, 1, 0.8, 0.4, 0.2, 0.2, 0.2]) / FPS
    frames, before = range(11, 18), snapshot()
    bake_quickly()
    reopen()
    domain = bpy.data.objects["Sea Domain"]
    settings = domain.flotsam.domain
    assert shown_times(frames) == pytest.approx(1 + RATE * seconds, abs=1e-5)
    scene = extracted()
    assert scene.ocean.times == pytest.approx(1 + RATE * seconds, abs=1e-5)
    assert checking.staleness(bpy.context, domain, scene) == problems() == ""
    for obj in (settings.ocean_object, settings.surface_object):
        ripples = np.array([shown(obj, frame, "sea_drift")[0, 2] for frame in frames])
        assert ripples - ripples[0] == pytest.approx(seconds, abs=1e-5)
    bpy.ops.flotsam.free()
    assert shown_times(frames) == pytest.approx(1 + RATE * np.arange(7) / FPS, abs=1e-5)
    assert not [each for each in bpy.data.node_groups if each.name.startswith("Sea Domain")]
    bpy.context.scene.frame_set(FIRST)
    assert snapshot() == before


def test_a_patch_with_no_surface_has_the_waves_that_the_ocean_shows():
    settings, modifier = quick_sea(4)
    settings.time_scale, settings.use_surface, modifier.choppiness = 4, False, 0
    cache, ocean = bake_quickly(), extracted().ocean
    bpy.context.scene.frame_set(cache.frames[-1])
    points = world_vertices(settings.ocean_object, bpy.context.evaluated_depsgraph_get(), 1.0)[::9]
    k, (omega, height, phase) = ocean.waves[:, :2], ocean.waves[:, 2:].T
    errors = [
        (np.cos(points[:, :2] @ k.T - omega * time + phase) @ height - points[:, 2]).std()
        for time in (ocean.times[-1], 1 + RATE * 3 / FPS)
    ]
    assert ocean.times[-1] == pytest.approx(1 + RATE * 12 / FPS)
    assert errors[0] < errors[1] / 3


def test_a_resume_and_a_start_go_on_with_the_slowed_waves():
    settings, _ = quick_sea(3)
    settings.time_scale, settings.use_surface = 0.5, False
    folder = bake_quickly().folder
    settings.frame_end = 15
    assert bake_quickly().folder == folder
    bpy.ops.flotsam.start_from_frame(frame=14)
    settings.time_scale, settings.frame_end = 0.1, 16
    bake_quickly()
    seconds = np.cumsum([0, 0.5, 0.5, 0.5, 0.1, 0.1]) / FPS
    assert shown_times(range(11, 17)) == pytest.approx(1 + RATE * seconds, abs=1e-5)


def test_the_frames_before_a_start_keep_their_waves_and_ripples_in_a_bake_that_is_loaded():
    settings, modifier = quick_sea(3)
    settings.time_scale = 0.5
    bake_quickly()
    bpy.ops.flotsam.start_from_frame(frame=13)
    settings.time_scale, settings.frame_end = 0.1, 14
    modifier.driver_remove("time")  # As in a file that never played the first bake.
    bake_quickly()
    seconds = np.cumsum([0, 0.5, 0.5, 0.1]) / FPS
    assert shown_times(range(11, 15)) == pytest.approx(1 + RATE * seconds, abs=1e-5)
    ripples = [shown(settings.surface_object, frame, "sea_drift")[0, 2] for frame in range(11, 15)]
    assert np.subtract(ripples, ripples[0]) == pytest.approx(seconds, abs=1e-5)


def test_a_time_that_the_artist_keyed_is_not_slowed_again():
    settings, modifier = quick_sea(3)
    settings.time_scale, settings.use_surface = 0.25, False
    bake_quickly()
    last = channels_of(modifier.id_data.animation_data).fcurves[0].keyframe_points[1]
    last.co.y = 1 + 1.05 * RATE
    assert "key it to match" in problems()
    last.co.y = 1 + 0.3 * RATE
    wanted = 1 + 0.3 * RATE * np.arange(3) / FPS
    assert "key it to match" not in problems()
    assert extracted().ocean.times == pytest.approx(wanted, abs=1e-5)
    bake_quickly()
    assert shown_times(range(11, 14)) == pytest.approx(wanted, abs=1e-5)
    assert not modifier.id_data.animation_data.drivers


def given_surface(scene, index):
    """Points (n, 3) of the waves that the particles get on a frame counted from 0, in metres."""
    units = Units(scene)
    spectrum = Spectrum(scene, units)
    rest = np.random.default_rng(0).uniform(-40, 40, (4000, 3)) * (1, 1, 0) + (0, 0, spectrum.level)
    nodes = WaveGrid(spectrum, np.stack([rest.min(axis=0), rest.max(axis=0)]), index, 0.0).at(0.0)
    return transform(units.to_world, carry(nodes, rest)[0])


def test_keyed_choppiness_is_read_on_every_frame():
    _, modifier = quick_sea(3)
    modifier.wave_scale, levels = 2, []
    for modifier.choppiness in (0.2, 2):
        levels.append(given_surface(extracted(), 2)[:, 2].mean())
    key(modifier, "choppiness", {11: 0.2, 13: 2})
    assert levels[0] - levels[1] > 0.005
    assert given_surface(extracted(), 2)[:, 2].mean() == pytest.approx(levels[1], abs=1e-4)


@pytest.mark.parametrize(
    ("first", "last"), [(0, 0.1), (0.01, 0.5)], ids=["from calm", "to a storm"]
)
def test_a_keyed_scale_gives_the_waves_that_it_would_if_it_were_held(first, last):
    settings, modifier = quick_sea(3)
    settings.spacing, modifier.wave_scale, modifier.spatial_size = 0.15, last, 16
    modifier.id_data.scale.z *= 4

    def slope():
        scene = extracted()
        spectrum = Spectrum(scene, Units(scene))
        return np.linalg.norm(spectrum.terms(2, 0.0)[:, 0] * spectrum.numbers) / np.sqrt(2)

    held = slope()
    key(modifier, "wave_scale", {11: first, 13: last})
    assert slope() == pytest.approx(held, rel=0.3)
