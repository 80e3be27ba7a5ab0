"""Blender's force fields, for the solver."""

import math
from collections.abc import Callable

import numpy as np

from ...solver.parts import FIELD_FALLOFFS, FIELD_KINDS, FIELD_SHAPES, Field
from ..data.objects import Context, Object
from ..data.recording import Recorder, by_frame, pose_in_metres

_SIDES = {"BOTH": 0, "POSITIVE": 1, "NEGATIVE": -1}


def force_fields(context: Context) -> list[Object]:
    """Those that are disabled in viewports are off, as they are for Blender's own physics."""
    found = (obj for obj in context.view_layer.objects if obj and obj.field)
    active = (obj for obj in found if obj.field.type != "NONE" and not obj.hide_viewport)
    return sorted(active, key=lambda obj: obj.name_full)


def is_supported(obj: Object) -> bool:
    field = obj.field
    shapes = field.shape in FIELD_SHAPES and field.falloff_type in FIELD_FALLOFFS
    return bool(field.type in FIELD_KINDS and shapes)


def watch_field(obj: Object, recorder: Recorder, metres: float) -> Callable[[], Field]:
    """What will give the field, once the recorder has played."""
    poses = recorder.watch(obj, lambda: _pose(obj, metres))
    values, field = recorder.watch(obj, lambda: _values(obj, metres)), obj.field
    form = field.shape, field.falloff_type, _SIDES[field.z_direction], metres
    return lambda: Field(obj.name_full, field.type, by_frame(poses), by_frame(values), *form)


def _pose(obj: Object, metres: float) -> object:
    """A field that is mirrored along its axis blows the other way."""
    return pose_in_metres(obj, metres) @ np.diag([1, *[math.copysign(1, obj.scale.z)] * 2, 1])


def _values(obj: Object, metres: float) -> tuple[float, ...]:
    """In the order of FIELD_VALUES."""
    field = obj.field
    is_drag, radial = field.type == "DRAG", 1.0 if field.falloff_type == "CONE" else metres
    return (
        0.0 if is_drag else field.strength * metres,
        max(field.linear_drag if is_drag else field.flow, 0.0),
        max(field.quadratic_drag / metres, 0.0) if is_drag else 0.0,
        (field.size or 1.0) * metres,
        field.seed,
        field.falloff_power,
        field.distance_min * metres * field.use_min_distance,
        field.distance_max * metres if field.use_max_distance else math.inf,
        field.radial_falloff,
        field.radial_min * radial * field.use_radial_min,
        field.radial_max * radial if field.use_radial_max else math.inf,
    )
