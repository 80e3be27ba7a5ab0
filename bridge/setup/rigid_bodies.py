"""Giving Blender's own rigid bodies roles, and adding joints."""

import bpy

from ...solver.errors import FlotsamError
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, channels_of, link_beside
from ..keys.animation import curves_on
from .quick import make_active


def adopt(context: Context) -> list[Object]:
    """Give every rigid body that has no role the one that acts as it does."""
    found = [obj for obj in context.view_layer.objects if obj and obj.rigid_body]
    if not (adopted := [obj for obj in found if obj.flotsam.role == "NONE" and obj.is_editable]):
        raise FlotsamError("No rigid body lacks a role; add some under Object > Rigid Body")
    for obj in adopted:
        rigid = obj.rigid_body
        release = _release_frame(obj)
        is_keyed = bool(curves_on(obj, "rigid_body.enabled"))
        is_free = rigid.type == "ACTIVE" and (rigid.enabled or is_keyed) and not rigid.kinematic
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
    """Tie a body to another solid or to the world, by an empty with the body's own pose."""
    if kind in ("ROPE", "SPRING"):
        return _add_rope(context, body, other, kind)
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
    constraint.type = kind
    constraint.object1, constraint.object2 = body, other
    return holder


def _add_rope(context: Context, body: Object, other: Object | None, kind: str) -> Object:
    """Run a rope from the other object's origin, or else from the 3D cursor, to the body's."""
    name = f"{body.name} {kind.title()}"
    rope: Object = bpy.data.objects.new(name, bpy.data.curves.new(name, "CURVE"))
    end: Object = bpy.data.objects.new(f"{name} End", None)
    context.view_layer.update()
    for obj, parent in ((rope, other), (end, body)):
        link_beside(obj, body)
        obj.location = parent.matrix_world.translation if parent else context.scene.cursor.location
        if parent:
            obj.parent, obj.matrix_parent_inverse = parent, parent.matrix_world.inverted_safe()
    end.empty_display_size = max(body.dimensions) / 4
    settings = rope.flotsam.rope
    settings.length = (rope.location - end.location).length or max(body.dimensions)
    rope.flotsam.role = "ROPE"
    settings.kind = kind
    settings.end = end
    make_active(context, rope)
    return rope


def _release_frame(obj: Object) -> int | None:
    """Find the last frame before its Animated checkbox is keyed off for good."""
    channels = channels_of(obj.animation_data)
    curve = channels.fcurves.find("rigid_body.kinematic") if channels else None
    keys = [tuple(point.co) for point in curve.keyframe_points] if curve else []
    held = [index for index, (_, value) in enumerate(keys) if value]
    return round(keys[held[-1] + 1][0]) - 1 if held and held[-1] + 1 < len(keys) else None
