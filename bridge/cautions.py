"""What only Blender's side can tell is wrong with a scene, or will not be simulated as it looks."""

import math
from collections.abc import Iterator

from ..solver.errors import Problem
from . import bullet, forces
from .members import carrier_of
from .objects import Context, Object, metres_per_unit, with_role
from .recording import Path, may_move

_EARTH = 9.81


def before_playing(context: Context, domain: Object) -> list[Problem]:
    found = (*_of_gravity(context, domain), *_of_fields(context), *_of_constraints(context))
    return [*found, *_of_riders(context), *_of_instances(context)]


def after_playing(domain: Object, paths: list[Path], domain_moves: bool) -> list[Problem]:
    cure = "only an obstacle is followed as it deforms"
    found = [
        _warning(
            path.obj, f"changes its shape on frame {path.deforms_on}, but keeps its first; {cure}"
        )
        for path in paths
        if path.deforms_on is not None and path.obj.flotsam.role != "OBSTACLE"
    ]
    if domain_moves:
        found.append(_warning(domain, "moves, but its tank stays; animate an obstacle inside it"))
    return found


def _warning(obj: Object, text: str) -> Problem:
    return Problem(obj.name_full, f'"{obj.name_full}" {text}', is_fatal=False)


def _of_gravity(context: Context, domain: Object) -> Iterator[Problem]:
    scene, metres = context.scene, metres_per_unit(context)
    gravity = math.hypot(*scene.gravity) * metres * scene.use_gravity
    if metres != 1 and gravity and not 0.5 < gravity / _EARTH < 2:
        cure = f"for Earth's, set it to -{_EARTH} m/s² in the Scene tab"
        yield _warning(domain, f"has a gravity of {gravity:.3g} m/s² at this unit scale; {cure}")


def _of_fields(context: Context) -> Iterator[Problem]:
    cure = "use Force, Wind, Vortex, Turbulence or Drag, as a point, a line or a plane"
    for obj in forces.force_fields(context):
        if not forces.is_supported(obj):
            yield _warning(obj, f"is a field that does not act on the liquid; {cure}")


def _of_constraints(context: Context) -> Iterator[Problem]:
    for holder in bullet.constraint_holders(context):
        constraint = holder.rigid_body_constraint
        ends = [end for end in (constraint.object1, constraint.object2) if end]
        if any(end.flotsam.role == "BODY" for end in ends):
            if constraint.use_breaking:
                yield _warning(holder, "will not break; use a release frame to let a body go")
            for end in ends:
                is_passive = end.rigid_body and end.rigid_body.type == "PASSIVE"
                stays = not may_move(end) or (is_passive and not end.animation_data)
                if end.flotsam.role == "NONE" and not stays:
                    yield _warning(end, "holds a body, but counts as still; give it a role")


def _of_riders(context: Context) -> Iterator[Problem]:
    for obj in with_role(context, "INFLOW", "OUTFLOW") + forces.force_fields(context):
        if body := carrier_of(obj):
            cure = "clear its parent, or make the parent an obstacle"
            yield _warning(obj, f'will not follow the body "{body.name}"; {cure}')


def _of_instances(context: Context) -> Iterator[Problem]:
    for obj in with_role(context, "NONE"):
        inside = obj.instance_collection.all_objects if obj.instance_collection else ()
        if any(each.flotsam.role != "NONE" for each in inside):
            yield _warning(
                obj, "is an instance, and takes no role from its source; give it its own"
            )
