"""Force fields. A strength is an acceleration, so it acts alike on liquid and on bodies."""

import math

from ...definitions.arrays import Floats
from ...devices.cpu.step import Step
from ...devices.step import BaseStep
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import helper, parallel, prange
from ...numerics.simd.vectors import Vec, cross, dot, double, length, vec
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES
from ...solids.placement import pose_at, to_local, to_tank_axes
from .conditions import FieldForm, ForceField
from .parameters import (
    TURBULENCE_ANGLE,
    TURBULENCE_MODES,
    TURBULENCE_PHASE,
    TURBULENCE_POLARISATION,
    TURBULENCE_WAVE_NUMBERS,
)

_FORCE, _WIND, _VORTEX, _TURBULENCE, _DRAG, _GRAVITATION = range(len(FIELD_KINDS))
_POINT, _PLANE, _LINE = range(len(FIELD_SHAPES))
_SPHERE, _TUBE, _CONE = range(len(FIELD_FALLOFFS))


def apply(step: Step) -> None:
    particles, dt = step.particles, step.dt * step.settings.field_weight
    for field in step.given(ForceField):
        _apply(particles.position, *field, step.units.spacing, dt, particles.velocity)
    push_bodies(step)


def push_bodies(step: BaseStep) -> None:
    if not step.given(ForceField):
        return
    solids, dt = step.solids, step.dt * step.settings.field_weight
    centre, before = solids.poses[3::4].astype("f4"), solids.velocity[:, :3].astype("f4")
    after = before.copy()
    for field in step.given(ForceField):
        weights = step.boundaries.field_weights[:, field.form.kind]
        for weight in set(weights.tolist()) - {0}:
            pushed = after.copy()
            _apply(centre, *field, step.units.spacing, dt * weight, pushed)
            after[weights == weight] = pushed[weights == weight]
    free, change = solids.inverse_mass > 0, after - before
    solids.velocity[free, :3] += change[free]
    solids.impulse[free, :3] += change[free] / solids.inverse_mass[free, None]


@helper
def _falloff(distance: float, values: Floats, first: int, unit: float) -> float:
    """Blender's falloff: (1 + distance − start)^−power, and nothing past the end."""
    power, start, end = values[first], values[first + 1], values[first + 2]
    return 0.0 if distance > end else (1 + max(distance - start, 0.0) / unit) ** -power


@helper
def _turbulence(at: Vec, seed: float) -> Vec:
    """Shear waves about one unit long, whose sum has no divergence. Its RMS is 1."""
    velocity = at * 0.0
    for mode in range(TURBULENCE_MODES):
        z, angle = (mode + 0.5) / TURBULENCE_MODES * 2 - 1, TURBULENCE_ANGLE * mode + seed
        radius, twist = math.sqrt(1 - z * z), TURBULENCE_POLARISATION * angle
        direction = vec(math.cos(angle) * radius, math.sin(angle) * radius, z)
        across = cross(direction, vec(math.sin(twist), math.cos(twist), 0.5))
        wave_number = TURBULENCE_WAVE_NUMBERS[0] + TURBULENCE_WAVE_NUMBERS[1] * mode
        phase = wave_number * dot(direction, at) + TURBULENCE_PHASE * angle
        velocity += across * (math.sin(phase) * math.sqrt(2 / TURBULENCE_MODES) / length(across))
    return velocity


@parallel
def _apply(
    position: Floats,
    form: FieldForm,
    frames: Floats,
    values: Floats,
    spacing: float,
    dt: float,
    velocity: Floats,
) -> None:
    """v ← (v + f·a·dt) / (1 + f·(c₁ + c₂|v|)·dt), for the falloff f. `values` are in SI.

    As in Blender, a vortex that is no point also pulls inwards by (f·s)²·r, and damps by 1/s.
    """
    strength, linear_drag, drag, size, seed = values[0], values[1], values[2], values[3], values[4]
    for i in prange(len(position)):
        at, v_i = (
            to_local(pose_at(frames, 0), double(load(position, i))) * spacing,
            load(velocity, i),
        )
        radial, axial = vec(at.x, at.y, 0.0), vec(0.0, 0.0, at.z)
        is_axial = form.shape == _PLANE and form.kind != _VORTEX
        away = at if form.shape == _POINT else axial if is_axial else radial
        share = _falloff(length(away if form.falloff == _SPHERE else axial), values, 5, form.metres)
        if form.falloff == _TUBE:
            share *= _falloff(length(radial), values, 8, form.metres)
        elif form.falloff == _CONE:
            share *= _falloff(math.degrees(math.atan2(length(radial), at.z)), values, 8, 1.0)
        if form.side * at.z < 0:
            share = 0.0
        acceleration, damping = at * 0.0, 0.0
        if form.kind == _FORCE:
            acceleration = away / (length(away) + 1e-12)
        elif form.kind == _GRAVITATION:
            acceleration = away * (form.metres**2 / max(length(away), spacing) ** 3)
        elif form.kind == _WIND:
            acceleration = vec(0.0, 0.0, 1.0)
        elif form.kind == _VORTEX and form.shape == _POINT:
            acceleration = vec(-at.y, at.x, 0.0) * (
                length(at) / (length(radial) + 1e-12) / form.metres
            )
        elif form.kind == _VORTEX:
            inward = radial * (share * strength / form.metres)
            acceleration, damping = (vec(-at.y, at.x, 0.0) - inward) / form.metres, dt * (share > 0)
        elif form.kind == _TURBULENCE:
            acceleration = _turbulence(at / size, seed)
        kick = to_tank_axes(pose_at(frames, 0), acceleration) * (share * strength * dt / spacing)
        slowing = share * dt * (linear_drag + drag * length(v_i) * spacing)
        store(velocity, i, (kick + v_i) / (1 + slowing + damping))
