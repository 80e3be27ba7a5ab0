"""Blender's rigid body constraints, and Flotsam's ropes, as the solver's joints."""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ...solver.parts import Joint
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, lineage, metres_per_unit, with_role
from ..data.recording import Recorder, by_frame
from .bullet import is_keyed
from .parts import settings_of

_ENABLED = "rigid_body_constraint.enabled"
_BY_AXIS = ("GENERIC", "GENERIC_SPRING", "PISTON")
_X_ALONG_Z = np.eye(4)[:, [2, 0, 1, 3]]  # A hinge turns about Z, and a joint about X.


def constraint_holders(context: Context) -> list[Object]:
    """As in Blender's own simulation, an excluded constraint still holds a body that is not."""
    in_layer, bodies = set(context.view_layer.objects), with_role(context, "BODY")
    found = (
        obj
        for obj in context.scene.objects
        if (tie := obj.rigid_body_constraint)
        and (obj in in_layer or tie.object1 in bodies or tie.object2 in bodies)
    )
    active = (o for o in found if o.rigid_body_constraint.enabled or is_keyed(o, _ENABLED))
    return sorted(active, key=lambda obj: obj.name_full)


def watch_joint(
    context: Context, holder: Object, solids: Collection[Object], recorder: Recorder
) -> Callable[[], Joint] | None:
    """What will give it, if it holds a body. An end that is none of the `solids` is the world."""
    constraint, name = holder.rigid_body_constraint, holder.name_full
    ends, metres = (constraint.object1, constraint.object2), metres_per_unit(context)
    if not any(end in solids and end.flotsam.role == "BODY" for end in ends):
        return None
    pose, details = pose_in_metres(holder, metres), _details(constraint, metres)
    if constraint.use_breaking:  # Its threshold is an impulse in one of Bullet's substeps.
        scene: Any = context.scene
        substeps = scene.rigidbody_world.substeps_per_frame if scene.rigidbody_world else 10
        rate = substeps * scene.render.fps / scene.render.fps_base
        details["breaking_force"] = constraint.breaking_threshold * metres * rate
    keyed = recorder.watch(holder, lambda: (constraint.enabled, *_motors(constraint, metres)))
    return lambda: Joint(
        name,
        "GENERIC" if constraint.type in _BY_AXIS else constraint.type,
        ends[0].name_full if ends[0] in solids else "",
        ends[1].name_full if ends[1] in solids else "",
        pose @ _X_ALONG_Z if constraint.type == "HINGE" else pose,
        use_collisions=not constraint.disable_collisions,
        keyed=by_frame(keyed),
        **details,
    )


def rope_of(rope: Object, solids: Collection[Object], metres: float) -> Joint | None:
    """If it holds a body. Each end is tied to the nearest of the `solids` among its parents."""
    name, settings = rope.name_full, settings_of(rope, metres)
    if not (end := rope.flotsam.rope.end):
        raise FlotsamError(f'Rope "{name}" has no Other End; pick one, or use Add Joint', name)
    tied = [next((e for e in lineage(each) if e in solids), None) for each in (rope, end)]
    if not any(each and each.flotsam.role == "BODY" for each in tied):
        return None
    first, second = (each.name_full if each else "" for each in tied)
    return Joint(
        name,
        settings.kind,
        first,
        second,
        pose_in_metres(rope, metres),
        use_collisions=True,
        breaking_force=settings.breaking_force or math.inf,
        end=tuple(pose_in_metres(end, metres)[:3, 3].tolist()),
        length=settings.length,
        spring=(settings.stiffness, settings.damping),
    )


def _axis(constraint: Any, way: str, axis: str, metres: float) -> list[float]:
    """A row of `Joint.axes`. Bullet measures angles the other way, but for a piston's."""
    is_linear, is_piston = way == "lin", constraint.type == "PISTON"
    if is_piston and axis != "x":
        return [0.0] * 4
    low, high = (getattr(constraint, f"limit_{way}_{axis}_{end}") for end in ("lower", "upper"))
    if not getattr(constraint, f"use_limit_{way}_{axis}") or low > high:
        low, high = -math.inf, math.inf
    limits = (
        [low * metres, high * metres] if is_linear else [low, high] if is_piston else [-high, -low]
    )
    name = axis if is_linear else f"ang_{axis}"
    is_sprung = constraint.type == "GENERIC_SPRING" and getattr(constraint, f"use_spring_{name}")
    scale = is_sprung * (1 if is_linear else metres**2)
    return limits + [
        scale * getattr(constraint, f"spring_{e}_{name}") for e in ("stiffness", "damping")
    ]


def _details(constraint: Any, metres: float) -> dict[str, Any]:
    """Bullet measures a slider by its second end, and a hinge and a motor by its first.

    To it, a lower limit above the upper is none.
    """
    limits, motors = None, _motors(constraint, metres)
    if constraint.type in _BY_AXIS:
        rows = [_axis(constraint, way, axis, metres) for way in ("lin", "ang") for axis in "xyz"]
        return {"axes": np.array(rows)}
    if constraint.type == "HINGE" and constraint.use_limit_ang_z:
        limits = -constraint.limit_ang_z_upper, -constraint.limit_ang_z_lower
    if constraint.type == "SLIDER" and constraint.use_limit_lin_x:
        limits = constraint.limit_lin_x_lower * metres, constraint.limit_lin_x_upper * metres
    if constraint.type == "MOTOR":
        is_ever = [
            getattr(constraint, name)
            or is_keyed(constraint.id_data, f"rigid_body_constraint.{name}")
            for name in ("use_motor_ang", "use_motor_lin")
        ]
        return {
            "turning": motors[:2] if is_ever[0] else None,
            "sliding": motors[2:] if is_ever[1] else None,
        }
    return {"limits": None if limits and limits[0] > limits[1] else limits}


def _motors(constraint: Any, metres: float) -> tuple[float, ...]:
    """The speed and the greatest force, in turning and in sliding. Max Impulse is that force."""
    return (
        -constraint.motor_ang_target_velocity,
        constraint.motor_ang_max_impulse * metres**2 * constraint.use_motor_ang,
        -constraint.motor_lin_target_velocity * metres,
        constraint.motor_lin_max_impulse * metres * constraint.use_motor_lin,
    )
