"""Blender's rigid body constraints, as the solver's joints."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ...solver.parts import JOINT_KINDS, Joint
from ..data.objects import Context, Object, metres_per_unit
from ..data.recording import pose_in_metres

_X_ALONG_Z = np.eye(4)[:, [2, 0, 1, 3]]  # A hinge turns about Z, and a joint about X.


def constraint_holders(context: Context) -> list[Object]:
    found = (obj for obj in context.view_layer.objects if obj and obj.rigid_body_constraint)
    return sorted(
        (obj for obj in found if obj.rigid_body_constraint.enabled), key=lambda obj: obj.name_full
    )


def joint_of(context: Context, holder: Object, solids: Collection[Object]) -> Joint | None:
    """None if it holds no body. An end that is none of the `solids` is the still world."""
    constraint, name = holder.rigid_body_constraint, holder.name_full
    ends, metres = (constraint.object1, constraint.object2), metres_per_unit(context)
    if not any(end in solids and end.flotsam.role == "BODY" for end in ends):
        return None
    if constraint.type not in JOINT_KINDS:
        cure = "make it a fixed, point, hinge, slider or motor constraint, or disable it"
        raise FlotsamError(
            f'Constraint "{name}" is of a type that cannot be simulated; {cure}', name
        )
    pose, details = pose_in_metres(holder, metres), _details(context, constraint, metres)
    return Joint(
        name,
        constraint.type,
        ends[0].name_full if ends[0] in solids else "",
        ends[1].name_full if ends[1] in solids else "",
        pose @ _X_ALONG_Z if constraint.type == "HINGE" else pose,
        use_collisions=not constraint.disable_collisions,
        **details,
    )


def _details(context: Context, constraint: Any, metres: float) -> dict[str, Any]:
    """Bullet measures a slider by its second end, and a hinge and a motor by its first."""
    if constraint.type == "HINGE" and constraint.use_limit_ang_z:
        return {"limits": (-constraint.limit_ang_z_upper, -constraint.limit_ang_z_lower)}
    if constraint.type == "SLIDER" and constraint.use_limit_lin_x:
        return {
            "limits": (constraint.limit_lin_x_lower * metres, constraint.limit_lin_x_upper * metres)
        }
    world, render, motors = context.scene.rigidbody_world, context.scene.render, {}
    # A motor's impulse is for one of Bullet's steps.
    rate = (world.substeps_per_frame if world else 10) * render.fps / render.fps_base
    if constraint.type == "MOTOR" and constraint.use_motor_ang:
        torque = constraint.motor_ang_max_impulse * rate * metres**2
        motors["turning"] = (-constraint.motor_ang_target_velocity, torque)
    if constraint.type == "MOTOR" and constraint.use_motor_lin:
        force = constraint.motor_lin_max_impulse * rate * metres
        motors["sliding"] = (-constraint.motor_lin_target_velocity * metres, force)
    return motors
