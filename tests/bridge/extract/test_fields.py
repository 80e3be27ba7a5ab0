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
