"""Blender's force fields, for the solver."""

import math
from collections.abc import Callable

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, Field
from ..data.motion import Riding, pose_in_metres
from ..data.objects import Context, Object, has_field
from ..data.recording import by_frame
from ..keys.animation import is_keyed
from .parts import Reading

_SIDES = {"BOTH": 0, "POSITIVE": 1, "NEGATIVE": -1}
_MOST_DRAG = 2.0  # Blender takes no more.
_NOISE = (0.168, 0.37)  # What a Noise of 1 adds to a strength has this mean and deviation.


def force_fields(context: Context) -> list[Object]:
    """Find the fields. One that is disabled in viewports is off, as in Blender's own physics."""
    found = (obj for obj in context.view_layer.objects if obj and has_field(obj))
    shown = (obj for obj in found if not obj.hide_viewport or is_keyed(obj, "hide_viewport"))
    return sorted(shown, key=lambda obj: obj.name_full)


def is_supported(obj: Object) -> bool:
    field = obj.field
    shapes = field.shape in FIELD_SHAPES and field.falloff_type in FIELD_FALLOFFS
    return bool(field.type in FIELD_KINDS and shapes)


def watch_field(obj: Object, reading: Reading) -> Callable[[], Field]:
    """Return a function that gives the field, once the recorder has played."""
    recorder, metres, shown, _ = reading
    field = obj.field
    riding = Riding(reading.carrier, metres)
    poses = recorder.watch(obj, lambda: riding.relative(placement(obj, metres)))
    values = recorder.watch(obj, lambda: values_of(obj, metres))
    noises = recorder.watch(obj, lambda: field.noise * field.apply_to_location)
    name = obj.name_full
    carrier = reading.carrier_name
    kind = "GRAVITATION" if field.type == "FORCE" and field.use_gravity_falloff else field.type
    shape, falloff, side = field.shape, field.falloff_type, _SIDES[field.z_direction]

    def make() -> Field:
        rows = by_frame(values)
        if any(noises):
            count = len(recorder.frames)
            gusts = np.random.default_rng(field.seed).normal(*_NOISE, count) * noises
            rows = np.broadcast_to(rows, (count, rows.shape[1])).copy()
            if kind == "DRAG":
                rows[:, 1:3] = (rows[:, 1:3] + np.outer(gusts, (1, 1 / metres))).clip(0)
            else:
                rows[:, 0] += gusts * metres
        if shown is not None:
            rows = np.broadcast_to(rows, (len(shown), rows.shape[1])).copy()
            rows[:, :3] *= shown[:, None]
        return Field(name, kind, by_frame(poses), rows, shape, falloff, side, metres, carrier)

    return make


def placement(obj: Object, metres: float) -> Floats:
    """Return a field's pose. One that is mirrored along its axis blows the other way."""
    flip = np.diag([1, *[math.copysign(1, obj.scale.z)] * 2, 1])
    return np.asarray(pose_in_metres(obj, metres) @ flip)


def values_of(obj: Object, metres: float) -> tuple[float, ...]:
    """Return a field's values in SI units, in the order of FIELD_VALUES."""
    field = obj.field
    is_on = field.apply_to_location
    linear, quadratic = min(field.linear_drag, _MOST_DRAG), min(field.quadratic_drag, _MOST_DRAG)
    is_drag = field.type == "DRAG"
    radial = 1.0 if field.falloff_type == "CONE" else metres
    return (
        0.0 if is_drag else field.strength * metres * is_on,
        max(linear if is_drag else field.flow, 0.0) * is_on,
        max(quadratic / metres, 0.0) * is_on if is_drag else 0.0,
        (field.size or 1.0) * metres,
        field.seed,
        field.falloff_power,
        field.distance_min * metres * field.use_min_distance,
        field.distance_max * metres if field.use_max_distance else math.inf,
        field.radial_falloff,
        field.radial_min * radial * field.use_radial_min,
        field.radial_max * radial if field.use_radial_max else math.inf,
    )
