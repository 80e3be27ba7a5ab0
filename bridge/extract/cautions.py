"""What only Blender's side can tell is wrong with a scene, or will not be simulated as it looks."""

import math
from collections.abc import Iterator
from itertools import takewhile

import bpy

from ...solver.errors import Problem
from ..data.motion import may_move
from ..data.objects import Context, Object, lineage, metres_per_unit, warning, with_role
from ..data.paths import Path
from ..keys.animation import curves_under
from . import bullet, forces
from .joints import constraint_holders
from .members import carrier_of

_EARTH = 9.81
_RESHAPING = ("scale", "delta_scale", "splines", "key_blocks", "modifiers", "vertices", "size")
_DEFORMING = ("ARMATURE", "HOOK", "WAVE", "CLOTH", "SOFT_BODY", "MESH_SEQUENCE_CACHE")
_MOVING = ("location", "rotation", "scale", "delta", "hide_viewport", "flotsam.obstacle")
_LIMITS = ("limit_", "use_limit_", "spring_", "use_spring_")


def before_playing(context: Context, domain: Object) -> list[Problem]:
    checks = (_of_fields, _of_constraints, _of_ropes, _of_guides, _of_riders, _of_instances)
    found = (problem for check in checks for problem in check(context))
    return [*_of_gravity(context, domain), *found, *bullet.unhonoured(context)]


def after_playing(domain: Object, paths: list[Path], domain_moves: bool) -> Iterator[Problem]:
    for path in paths:
        if path.deforms_on is not None and path.obj.flotsam.role != "OBSTACLE":
            fault = f"changes its shape on frame {path.deforms_on}, but keeps its first"
            yield warning(path.obj, f"{fault}; only an obstacle is followed as it deforms")
    yield from (problem for path in paths for problem in _of_drivers(path.obj))
    if domain_moves:
        yield warning(domain, "moves, but its tank stays; animate an obstacle inside it")


def _of_drivers(obj: Object) -> Iterator[Problem]:
    for each in lineage(obj):
        blocks = (each, each.data, getattr(each.data, "shape_keys", None))
        animations = filter(None, (getattr(block, "animation_data", None) for block in blocks))
        curves = [curve for animation in animations for curve in animation.drivers]
        if not all(curve.mute or curve.driver.is_valid for curve in curves):
            cure = "mend it, or allow this file's scripts to run"
            problem = warning(each, f"has a driver that fails, and so moves nothing; {cure}")
            yield problem._replace(is_fatal=bpy.app.autoexec_fail)


def _of_gravity(context: Context, domain: Object) -> Iterator[Problem]:
    metres = metres_per_unit(context)
    gravity = math.hypot(*context.scene.gravity) * metres * context.scene.use_gravity
    if metres != 1 and gravity and not 0.5 < gravity / _EARTH < 2:
        cure = f"for Earth's, set it to -{_EARTH} m/s² in the Scene tab"
        yield warning(domain, f"has a gravity of {gravity:.3g} m/s² at this unit scale; {cure}")


def _of_fields(context: Context) -> Iterator[Problem]:
    cure = "use Force, Wind, Vortex, Turbulence or Drag, as a point, a line or a plane"
    for obj in forces.force_fields(context):
        if not forces.is_supported(obj):
            yield warning(obj, f"is a field that does not act on the liquid; {cure}")
            continue
        field = obj.field
        if field.use_absorption:
            yield warning(obj, "acts through solids, although Absorption is on")
        drag = min(field.linear_drag, field.quadratic_drag) if field.type == "DRAG" else field.flow
        if drag < 0:
            yield warning(obj, "has a drag or a flow below 0, which counts as 0")
        if field.type == "TURBULENCE" and field.use_global_coords and may_move(obj):
            yield warning(obj, "takes its eddies along as it moves, although Global is on")


def _of_ropes(context: Context) -> Iterator[Problem]:
    ropes = with_role(context, "ROPE")
    bodies = with_role(context, "BODY")
    for rope in context.scene.objects:
        if rope.flotsam.role == "ROPE" and rope not in ropes:
            tied = (*lineage(rope), *lineage(rope.flotsam.rope.end))
            if body := next((each for each in tied if each in bodies), None):
                cure = "to have it hold unseen, include its collection and hide that"
                yield warning(rope, f'is excluded, and so does not hold "{body.name}"; {cure}')
    for rope in ropes:
        for end in filter(None, (rope, rope.flotsam.rope.end)):
            loose = takewhile(lambda e: e.flotsam.role not in ("BODY", "OBSTACLE"), lineage(end))
            if any(obj.animation_data or obj.constraints for obj in loose):
                cure = "parent it to an obstacle, and move that"
                yield warning(end, f"holds a rope, but is not followed as it moves; {cure}")


def _of_guides(context: Context) -> Iterator[Problem]:
    for obj in with_role(context, "GUIDE"):
        blocks = (*lineage(obj), obj.data, getattr(obj.data, "shape_keys", None))
        keyed = (curve for block in blocks for curve in curves_under(block, _RESHAPING))
        is_shaped = any(c.driver or len({p.co.y for p in c.keyframe_points}) > 1 for c in keyed)
        if is_shaped or any(each.type in _DEFORMING for each in obj.modifiers):
            cure = "only move and turn it"
            yield warning(obj, f"keeps the shape and the size of its first frame; {cure}")


def _of_constraints(context: Context) -> Iterator[Problem]:
    for holder in constraint_holders(context):
        constraint = holder.rigid_body_constraint
        ends = [end for end in (constraint.object1, constraint.object2) if end]
        if any(end.flotsam.role == "BODY" for end in ends):
            if (constraint.type, constraint.spring_type) == ("GENERIC_SPRING", "SPRING1"):
                yield warning(holder, "damps as a spring of the type Blender 2.8; pick that")
            limits = tuple(f"rigid_body_constraint.{each}" for each in _LIMITS)
            if curves_under(holder, limits):
                reason = "keeps the limits of its first frame, although they are keyed"
                yield warning(holder, reason)
            for end in ends:
                is_passive = end.rigid_body and end.rigid_body.type == "PASSIVE"
                stays = not may_move(end) or (is_passive and not end.animation_data)
                if end.flotsam.role == "NONE" and not stays:
                    yield warning(end, "holds a body, but counts as still; give it a role")


def _of_riders(context: Context) -> Iterator[Problem]:
    for obj in with_role(context, "OBSTACLE"):
        if body := carrier_of(obj):
            if obj.flotsam.obstacle.fill_level:
                cure = "model a Liquid in it, or give that body the Fill Level"
                yield warning(obj, f'is a part of "{body.name}", and so is not filled; {cure}')
            links = takewhile(lambda each: each.flotsam.role != "BODY", lineage(obj))
            if any(each.constraints or curves_under(each, _MOVING) for each in links):
                fault = f'is a rigid part of "{body.name}", as on the first frame'
                yield warning(obj, f"{fault}; to move it, make it a body on a joint")
    parts = with_role(context, "INFLOW", "OUTFLOW", "OBSTACLE", "GUIDE")
    for obj in dict.fromkeys((*parts, *forces.force_fields(context))):
        for target in (getattr(each, "target", None) for each in obj.constraints if each.enabled):
            if target and target.flotsam.role == "BODY":
                cure = "a constraint sees the body as it was before the bake"
                yield warning(obj, f'will not follow the body "{target.name}"; {cure}')


def _of_instances(context: Context) -> Iterator[Problem]:
    for obj in with_role(context, "NONE"):
        inside = obj.instance_collection.all_objects if obj.instance_collection else ()
        if any(each.flotsam.role != "NONE" for each in inside):
            yield warning(obj, "is an instance, and takes no role from its source; give it its own")
