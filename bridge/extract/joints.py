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
from ..keys.animation import is_keyed
from .parts import settings_of

_BY_AXIS = ("GENERIC", "GENERIC_SPRING", "PISTON")
_X_ALONG_Z = np.eye(4)[:, [2, 0, 1, 3]]  # A hinge turns about Z, and a joint about X.


def constraint_holders(context: Context) -> list[Object]:
    """Find the objects with constraints. As in Blender, an excluded one still holds a body."""
    in_layer = set(context.view_layer.objects)
    bodies = with_role(context, "BODY")
    active = (
        obj
        for obj in context.scene.objects
        if (tie := obj.rigid_body_constraint)
        and (obj in in_layer or tie.object1 in bodies or tie.object2 in bodies)
        and _is_ever_on(tie, "enabled")
    )
    return sorted(active, key=lambda obj: obj.name_full)


def watch_joint(
    context: Context, holder: Object, solids: Collection[Object], recorder: Recorder
) -> Callable[[], Joint] | None:
    """Watch a joint if it holds a body. An end that is none of the `solids` is the world."""
    constraint = holder.rigid_body_constraint
    ends = constraint.object1, constraint.object2
    metres = metres_per_unit(context)
    if not any(end in solids and end.flotsam.role == "BODY" for end in ends):
        return None
    pose = pose_in_metres(holder, metres)
    details = _details(constraint, metres)
    if constraint.use_breaking:  # Its threshold is an impulse in one of Bullet's substeps.
        scene = context.scene
        substeps = scene.rigidbody_world.substeps_per_frame if scene.rigidbody_world else 10
        rate = substeps * scene.render.fps / scene.render.fps_base
        details["breaking_force"] = constraint.breaking_threshold * metres * rate
    keyed = recorder.watch(holder, lambda: (constraint.enabled, *_motors(constraint, metres)))
    return lambda: Joint(
        holder.name_full,
        "GENERIC" if constraint.type in _BY_AXIS else constraint.type,
        ends[0].name_full if ends[0] in solids else "",
        ends[1].name_full if ends[1] in solids else "",
        pose @ _X_ALONG_Z if constraint.type == "HINGE" else pose,
        use_collisions=not constraint.disable_collisions,
        keyed=by_frame(keyed),
        **details,
    )


def rope_of(rope: Object, solids: Collection[Object], metres: float) -> Joint | None:
    """Read a rope if it holds a body. Each end is tied to its nearest parent among the `solids`."""
    name = rope.name_full
    settings = settings_of(rope, metres)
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
    """Return a row of `Joint.axes`. Bullet measures all angles but a piston's the other way."""
    is_linear = way == "lin"
    is_piston = constraint.type == "PISTON"
    if is_piston and axis != "x":
        return [0.0] * 4
    low, high = (getattr(constraint, f"limit_{way}_{axis}_{end}") for end in ("lower", "upper"))
    if not getattr(constraint, f"use_limit_{way}_{axis}") or low > high:
        low, high = -math.inf, math.inf
    if is_linear:
        low, high = low * metres, high * metres
    elif not is_piston:
        low, high = -high, -low
    name = axis if is_linear else f"ang_{axis}"
    is_sprung = constraint.type == "GENERIC_SPRING" and getattr(constraint, f"use_spring_{name}")
    scale = is_sprung * (1 if is_linear else metres**2)
    spring = (getattr(constraint, f"spring_{each}_{name}") for each in ("stiffness", "damping"))
    return [low, high, *(scale * each for each in spring)]


def _details(constraint: Any, metres: float) -> dict[str, Any]:
    """Return the arguments of a `Joint` that depend on the constraint's type.

    Bullet measures a slider by its second end, and a hinge and a motor by its first. To it, a lower
    limit above the upper is no limit.
    """
    limits = None
    if constraint.type in _BY_AXIS:
        rows = [_axis(constraint, way, axis, metres) for way in ("lin", "ang") for axis in "xyz"]
        return {"axes": np.array(rows)}
    if constraint.type == "HINGE" and constraint.use_limit_ang_z:
        limits = -constraint.limit_ang_z_upper, -constraint.limit_ang_z_lower
    if constraint.type == "SLIDER" and constraint.use_limit_lin_x:
        limits = constraint.limit_lin_x_lower * metres, constraint.limit_lin_x_upper * metres
    if constraint.type == "MOTOR":
        motors = _motors(constraint, metres)
        return {
            "turning": motors[:2] if _is_ever_on(constraint, "use_motor_ang") else None,
            "sliding": motors[2:] if _is_ever_on(constraint, "use_motor_lin") else None,
        }
    return {"limits": None if limits and limits[0] > limits[1] else limits}


def _is_ever_on(constraint: Any, name: str) -> bool:
    return getattr(constraint, name) or is_keyed(constraint.id_data, constraint.path_from_id(name))


def _motors(constraint: Any, metres: float) -> tuple[float, ...]:
    """Return the speed and the greatest force (Max Impulse), in turning and then in sliding."""
    return (
        -constraint.motor_ang_target_velocity,
        constraint.motor_ang_max_impulse * metres**2 * constraint.use_motor_ang,
        -constraint.motor_lin_target_velocity * metres,
        constraint.motor_lin_max_impulse * metres * constraint.use_motor_lin,
    )
