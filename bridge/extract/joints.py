"""Blender's own rigid bodies and their constraints, taken over."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...solver.errors import FlotsamError
from ...solver.parts import Joint
from ..data.objects import Context, Object, channels_of, link_beside, metres_per_unit
from ..data.recording import pose_in_metres
from ..setup.quick import make_active

KINDS = ("FIXED", "POINT", "HINGE", "SLIDER", "MOTOR")
_X_ALONG_Z = np.eye(4)[:, [2, 0, 1, 3]]  # A hinge turns about Z, and a joint about X.


def adopt(context: Context) -> list[Object]:
    """Give every rigid body that has no role the one that acts as it does."""
    found = [obj for obj in context.view_layer.objects if obj and obj.rigid_body]
    if not (adopted := [obj for obj in found if obj.flotsam.role == "NONE" and obj.is_editable]):
        raise FlotsamError("No rigid body lacks a role; add some under Object > Rigid Body")
    for obj in adopted:
        rigid, release = obj.rigid_body, _release_frame(obj)
        is_free = rigid.type == "ACTIVE" and rigid.enabled and not rigid.kinematic
        is_body = is_free or (rigid.type == "ACTIVE" and release is not None)
        obj.flotsam.role = "BODY" if is_body else "OBSTACLE"
        solid = obj.flotsam.body if is_body else obj.flotsam.obstacle
        solid.friction, solid.bounce = rigid.friction, rigid.restitution
        if is_body and rigid.mass != 1:  # Blender's 1 kg for any size says nothing of the object.
            solid.mass = rigid.mass
        if is_body and release is not None:
            solid.use_release, solid.release_frame = True, release
    return adopted


def add_joint(context: Context, body: Object, other: Object | None, kind: str) -> Object:
    """An empty at a body's origin, along its axes, that ties it to another solid or the world."""
    if not context.scene.rigidbody_world:  # Blender keeps its constraints in one.
        bpy.ops.rigidbody.world_add()
    holder: Object = bpy.data.objects.new(f"{body.name} {kind.title()}", None)
    link_beside(holder, body)
    context.view_layer.update()
    holder.matrix_world = pose_in_metres(body, 1.0).T.tolist()
    holder.empty_display_type, holder.empty_display_size = "ARROWS", max(body.dimensions) / 2
    make_active(context, holder)  # The operator reads the view layer, whatever its context says.
    with context.temp_override(object=holder, active_object=holder):
        bpy.ops.rigidbody.constraint_add()
    constraint = holder.rigid_body_constraint
    constraint.type, constraint.object1, constraint.object2 = kind, body, other
    return holder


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
    if constraint.type not in KINDS:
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


def _release_frame(obj: Object) -> int | None:
    """The last frame before its Animated checkbox is keyed off for good."""
    channels = channels_of(obj.animation_data)
    curve = channels.fcurves.find("rigid_body.kinematic") if channels else None
    keys = [tuple(point.co) for point in curve.keyframe_points] if curve else []
    held = [index for index, (_, value) in enumerate(keys) if value]
    return round(keys[held[-1] + 1][0]) - 1 if held and held[-1] + 1 < len(keys) else None
