"""Force fields. A strength is an acceleration, so it acts alike on liquid and on bodies."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...model.units import Units
from ...parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, Field, on_frame
from ...simd.access import load, store
from ...simd.compiler import helper, parallel, prange
from ...simd.vectors import Vec, cross, double, length, vec
from ...solids.placement import to_local, turned
from ..backend import World

_FORCE, _WIND, _VORTEX, _TURBULENCE, _DRAG = range(len(FIELD_KINDS))
_POINT, _PLANE, _LINE = range(len(FIELD_SHAPES))
_SPHERE, _TUBE, _CONE = range(len(FIELD_FALLOFFS))
_EDDIES = 8


class Form(NamedTuple):
    kind: int
    shape: int
    falloff: int
    side: int
    metres: float
    spacing: float
    dt: float


def apply_fields(world: World, fields: tuple[Field, ...], frame: int, dt: float) -> None:
    """Change the velocities over a step that follows a frame, counted from 0."""
    particles, solids = world.particles, world.solids
    bodies = solids.velocity[:, :3].astype(np.float32)
    before = bodies.copy()
    for field in fields:
        given = _sampled(field, world.units, frame, dt * world.settings.field_weight)
        _apply(particles.position, *given, particles.velocity)
        _apply(solids.centre.astype(np.float32), *given, bodies)
    solids.nudge(bodies - before)


def _sampled(field: Field, units: Units, frame: int, dt: float) -> tuple[Form, Floats, Floats]:
    kinds = FIELD_KINDS.index(field.kind), FIELD_SHAPES.index(field.shape)
    form = Form(
        *kinds, FIELD_FALLOFFS.index(field.falloff), field.side, field.metres, units.spacing, dt
    )
    pose = units.poses(on_frame(field.poses, frame))
    return form, np.vstack([pose[:3, :3], pose[:3, 3]]), on_frame(field.values, frame)


@helper
def _fade(distance: float, values: Floats, first: int, unit: float) -> float:
    """Blender's falloff: (1 + distance − start)^−power, and nothing past the end."""
    power, start, end = values[first], values[first + 1], values[first + 2]
    return 0.0 if distance > end else (1 + max(distance - start, 0.0) / unit) ** -power


@helper
def _swirl(at: Vec, seed: float) -> Vec:
    """Shear waves about one unit long, so that it stirs and never squeezes. Its RMS is 1."""
    flow = at * 0.0
    for eddy in range(_EDDIES):
        z, turn = (eddy + 0.5) / _EDDIES * 2 - 1, 2.4 * eddy + seed
        way = vec(math.cos(turn) * math.sqrt(1 - z * z), math.sin(turn) * math.sqrt(1 - z * z), z)
        across = cross(way, vec(math.sin(5 * turn), math.cos(5 * turn), 0.5))
        phase = (3 + 0.4 * eddy) * (way.x * at.x + way.y * at.y + way.z * at.z) + 7 * turn
        flow += across * (math.sin(phase) * math.sqrt(2 / _EDDIES) / length(across))
    return flow


@parallel
def _apply(position: Floats, form: Form, frames: Floats, values: Floats, velocity: Floats) -> None:
    """v ← (v + f·a·dt) / (1 + f·(flow + drag·|v|)·dt), for the falloff f. `values` are in SI."""
    strength, flow, drag, size, seed = values[0], values[1], values[2], values[3], values[4]
    for i in prange(len(position)):
        at, v_i = to_local(frames, 0, double(load(position, i))) * form.spacing, load(velocity, i)
        radial, axial = vec(at.x, at.y, 0.0), vec(0.0, 0.0, at.z)
        away = at if form.shape == _POINT else axial if form.shape == _PLANE else radial
        share = _fade(length(away if form.falloff == _SPHERE else axial), values, 5, form.metres)
        if form.falloff == _TUBE:
            share *= _fade(length(radial), values, 8, form.metres)
        elif form.falloff == _CONE:
            share *= _fade(math.degrees(math.atan2(length(radial), at.z)), values, 8, 1.0)
        if form.side * at.z < 0:
            share = 0.0
        push = at * 0.0
        if form.kind == _FORCE:
            push = away / (length(away) + 1e-12)
        elif form.kind == _WIND:
            push = vec(0.0, 0.0, 1.0)
        elif form.kind == _VORTEX:
            push = vec(-at.y, at.x, 0.0) / form.metres
        elif form.kind == _TURBULENCE:
            push = _swirl(at / size, seed)
        kick = turned(frames, 0, push) * (share * strength * form.dt / form.spacing)
        slowing = share * form.dt * (flow + drag * length(v_i) * form.spacing)
        store(velocity, i, (kick + v_i) / (1 + slowing))
