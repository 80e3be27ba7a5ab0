"""Blender's force fields, on a weightless drop and a crate."""

import bpy
import numpy as np
import pytest
from props import cube, extracted, key
from scenes import path_of, run


@pytest.fixture
def field(blender):
    """At the origin, with the drop 1 m along x, for a quarter of a second."""
    blender.scene.use_gravity = False
    cube("Water", (1, 0, 0), 0.2, "LIQUID")
    settings = cube("Tank", (0, 0, 0), 4, "DOMAIN").flotsam.domain
    settings.spacing, settings.frame_end, settings.surface_tension = 0.05, 7, 0
    bpy.ops.object.effector_add()
    blender.object.field.strength = 2
    return blender.object.field


def gained():
    return run(extracted())[-1].velocity.mean(axis=0)


@pytest.mark.parametrize(("kind", "velocity"), [("FORCE", (0.5, 0, 0)), ("WIND", (0, 0, 0.5))])
def test_a_strength_is_an_acceleration(field, kind, velocity):
    field.type, field.flow = kind, 0
    assert gained() == pytest.approx(velocity, abs=0.02)


def blenders_own(frames, count=1):
    """How far its particles have moved, from the drop's place and with its velocity."""
    mesh = bpy.data.meshes.new("Emitter")
    mesh.from_pydata([START], [], [])
    bpy.context.collection.objects.link(emitter := bpy.data.objects.new("Emitter", mesh))
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_start, settings.frame_end = count, 1, 1
    settings.emit_from, settings.normal_factor, settings.object_align_factor = "VERT", 0, THROW
    settings.timestep, settings.subframes = 1 / 24, 7
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)
    particles = emitter.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0]
    return np.mean([each.location for each in particles.particles], axis=0)


START, THROW = (1, 0, 0.5), (0, 0.5, 0)
TUBE = {"falloff_type": "TUBE", "falloff_power": 1, "radial_falloff": 2}
FIELDS = {
    "force": ("FORCE", {}),
    "force from a plane": ("FORCE", {"shape": "PLANE", "falloff_power": 1}),
    "force from a line": ("FORCE", {"shape": "LINE", "flow": 2}),
    "gravitation": ("FORCE", {"use_gravity_falloff": True, "strength": -3}),
    "past a least distance": ("FORCE", {"use_min_distance": True, "distance_min": 0.6} | TUBE),
    "on one side": ("FORCE", {"z_direction": "NEGATIVE"}),
    "not on location": ("WIND", {"apply_to_location": False}),
    "wind in a tube": ("WIND", TUBE),
    "wind in a cone": ("WIND", {"falloff_type": "CONE", "radial_falloff": 0.2}),
    "noise": ("WIND", {"noise": 10, "strength": 0}),
    "vortex": ("VORTEX", {"falloff_power": 1}),
    "vortex from a point": ("VORTEX", {"shape": "POINT"}),
    "drag": ("DRAG", {"linear_drag": 1.5, "quadratic_drag": 2}),
}
ON_BOTH = ("gravitation", "vortex", "vortex from a point")


@pytest.mark.parametrize(
    ("name", "device"), [*((name, "CPU") for name in FIELDS), *((name, "GPU") for name in ON_BOTH)]
)
def test_a_field_moves_a_drop_as_it_moves_blenders_particles(field, name, device):
    (field.type, values), water = FIELDS[name], bpy.data.objects["Water"]
    for setting, value in ({"strength": 3} | values).items():
        setattr(field, setting, value)
    field.id_data.rotation_euler = (0.3, 0, 0)
    water.location, water.scale, water.flotsam.liquid.velocity = START, (0.05,) * 3, THROW
    settings = bpy.data.objects["Tank"].flotsam.domain
    settings.frame_end, settings.device, seeds = 13, device, range(1, 2 + 30 * (name == "noise"))
    ours = [run(extracted())[-1].position[0] for field.seed in seeds]
    theirs, unmoved = blenders_own(13, len(seeds) ** 2), np.add(START, np.divide(THROW, 2))
    print(np.mean(ours, axis=0), theirs)
    way = np.linalg.norm(theirs - unmoved)
    assert np.mean(ours, axis=0) == pytest.approx(theirs, abs=0.005 + 0.15 * way)
    assert (way > 0.05) == (name not in ("on one side", "not on location"))


def test_falloff_range_and_animation(field):
    field.falloff_power = 2
    assert gained()[0] == pytest.approx(0.5 / 4, rel=0.05)
    field.use_max_distance, field.distance_max = True, 0.5
    assert gained()[0] == pytest.approx(0, abs=1e-3)
    field.use_max_distance, field.falloff_power = False, 0
    key(field, "strength", {3: 2, 4: 0})
    assert gained()[0] == pytest.approx(0.25, rel=0.05)


def test_drag_slows_liquid_and_bodies(field):
    field.type, field.linear_drag, field.quadratic_drag = "DRAG", 2, 0
    bpy.data.objects["Water"].flotsam.liquid.velocity = (0, 1, 0)
    cube("Crate", (-1, 0, 0), 0.3, "BODY").flotsam.body.velocity = (0, 1, 0)
    frames = run(extracted())
    assert frames[-1].velocity[:, 1].mean() == pytest.approx(np.exp(-0.5), rel=0.05)
    assert path_of(frames, (-1, 0, 0))[-1, 1] == pytest.approx((1 - np.exp(-0.5)) / 2, rel=0.05)


def test_turbulence_stirs_by_its_seed(field):
    field.type, field.size, field.seed = "TURBULENCE", 0.2, 1
    first = run(extracted())[-1].velocity
    field.seed = 2
    assert 0.1 < np.linalg.norm(first.std(axis=0)) < 0.7
    assert np.abs(run(extracted())[-1].velocity - first).mean() > 0.05
