"""Blender's rigid body constraints, as the solver's joints."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ...solver.parts import JOINT_KINDS, Joint
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, metres_per_unit
from ..data.recording import Recorder, by_frame
from .bullet import is_keyed

_ENABLED = "rigid_body_constraint.enabled"
_X_ALONG_Z = np.eye(4)[:, [2, 0, 1, 3]]  # A hinge turns about Z, and a joint about X.


def constraint_holders(context: Context) -> list[Object]:
    found = (obj for obj in context.view_layer.objects if obj and obj.rigid_body_constraint)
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
    if constraint.type not in JOINT_KINDS:
        cure = "make it a fixed, point, hinge, slider or motor constraint, or disable it"
        raise FlotsamError(
            f'Constraint "{name}" is of a type that cannot be simulated; {cure}', name
        )
    pose, details = pose_in_metres(holder, metres), _details(constraint, metres)
    keyed = recorder.watch(holder, lambda: (constraint.enabled, *_motors(constraint, metres)))
    return lambda: Joint(
        name,
        constraint.type,
        ends[0].name_full if ends[0] in solids else "",
        ends[1].name_full if ends[1] in solids else "",
        pose @ _X_ALONG_Z if constraint.type == "HINGE" else pose,
        use_collisions=not constraint.disable_collisions,
        keyed=by_frame(keyed),
        **details,
    )


def _details(constraint: Any, metres: float) -> dict[str, Any]:
    """Bullet measures a slider by its second end, and a hinge and a motor by its first.

    To it, a lower limit above the upper is none.
    """
    limits, motors = None, _motors(constraint, metres)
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
