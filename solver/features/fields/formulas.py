"""Blender's force fields, along their own axes and in SI units. A strength is an acceleration."""

import math
from typing import NamedTuple

from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import Vec, cross, dot, double, length, vec
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES
from ...solids.placement import Pose, to_local, to_tank_axes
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
# Each mode turns on from the last by these. Summed as plain angles, they would lose float32 digits.
_TURN = math.cos(TURBULENCE_ANGLE), math.sin(TURBULENCE_ANGLE)
_POLARISATION_STEP = math.remainder(TURBULENCE_POLARISATION * TURBULENCE_ANGLE, math.tau)
_PHASE_STEP = math.remainder(TURBULENCE_PHASE * TURBULENCE_ANGLE, math.tau)


class FieldLaw(NamedTuple):
    """A field's law has the `Field`'s form, and then its FIELD_VALUES on one frame, in SI units."""

    kind: int  # in FIELD_KINDS
    shape: int  # in FIELD_SHAPES
    falloff: int  # in FIELD_FALLOFFS
    side: int
    metres: float
    strength: float
    flow: float
    quadratic_drag: float
    size: float
    seed: float
    power: float
    start: float
    end: float
    radial_power: float
    radial_start: float
    radial_end: float


@formula
def velocity_in_field(law: FieldLaw, pose: Pose, x: Vec, v: Vec, spacing: float, dt: float) -> Vec:
    """Return (v + f·a·dt) / (1 + f·(c₁ + c₂|v|)·dt), for the falloff f. x and v are in spacings.

    As in Blender, a vortex that is no point also pulls inwards by (f·s)²·r, and damps by 1/s.
    """
    at = double(to_local(pose, x)) * spacing
    radial, axial = vec(at.x, at.y, 0.0), vec(0.0, 0.0, at.z)
    is_axial = law.shape == _PLANE and law.kind != _VORTEX
    away = at if law.shape == _POINT else axial if is_axial else radial
    share = _field_falloff(law, length(away if law.falloff == _SPHERE else axial), at)
    acceleration = vec(0.0, 0.0, 0.0)
    damping = 0.0
    if law.kind == _FORCE:
        acceleration = away / (length(away) + 1e-12)
    elif law.kind == _GRAVITATION:
        acceleration = away * (law.metres**2 / max(length(away), spacing) ** 3)
    elif law.kind == _WIND:
        acceleration = vec(0.0, 0.0, 1.0)
    elif law.kind == _VORTEX and law.shape == _POINT:
        acceleration = vec(-at.y, at.x, 0.0) * (length(at) / (length(radial) + 1e-12) / law.metres)
    elif law.kind == _VORTEX:
        inward = radial * (share * law.strength / law.metres)
        acceleration = (vec(-at.y, at.x, 0.0) - inward) / law.metres
        damping = dt * (share > 0)
    elif law.kind == _TURBULENCE:
        acceleration = _turbulence(at / law.size, law.seed)
    kick = to_tank_axes(pose, acceleration) * (share * law.strength * dt / spacing)
    slowing = share * dt * (law.flow + law.quadratic_drag * length(v) * spacing)
    return (kick + v) / (1 + slowing + damping)


@formula
def _field_falloff(law: FieldLaw, distance: float, at: Vec) -> float:
    """A tube also falls off with the distance from its axis, and a cone with the angle to it."""
    share = _power_falloff(distance, law.power, law.start, law.end, law.metres)
    if law.falloff != _SPHERE:
        across = length(vec(at.x, at.y, 0.0))
        unit = law.metres
        if law.falloff == _CONE:  # A shader has no atan2(0, 0).
            across = math.atan2(across, at.z + 1e-20) * (180 / math.pi)
            unit = 1.0
        share *= _power_falloff(across, law.radial_power, law.radial_start, law.radial_end, unit)
    return 0.0 if law.side * at.z < 0 else share


@formula
def _power_falloff(distance: float, power: float, start: float, end: float, unit: float) -> float:
    """Return (1 + distance − start)^−power, and nothing past the end."""
    return 0.0 if distance > end else (1 + max(distance - start, 0.0) / unit) ** -power


@formula
def _turbulence(at: Vec, seed: float) -> Vec:
    """Sum shear waves about one unit long. The sum has no divergence, and its RMS is 1."""
    velocity = vec(0.0, 0.0, 0.0)
    heading = vec(math.cos(seed), math.sin(seed), 0.0)
    for mode in range(TURBULENCE_MODES):
        z = (mode + 0.5) / TURBULENCE_MODES * 2 - 1
        direction = heading * math.sqrt(1 - z * z) + vec(0.0, 0.0, z)
        polarisation = TURBULENCE_POLARISATION * seed + _POLARISATION_STEP * mode
        across = cross(direction, vec(math.sin(polarisation), math.cos(polarisation), 0.5))
        wave_number = TURBULENCE_WAVE_NUMBERS[0] + TURBULENCE_WAVE_NUMBERS[1] * mode
        phase = TURBULENCE_PHASE * seed + _PHASE_STEP * mode
        sine = math.sin(wave_number * dot(direction, at) + phase)
        velocity += across * (sine * math.sqrt(2 / TURBULENCE_MODES) / length(across))
        heading = heading * _TURN[0] + vec(-heading.y, heading.x, 0.0) * _TURN[1]
    return velocity
