"""Keeping a scene's tanks apart: which guides, fields and ropes are another tank's.

A scene with one tank has all of them. `members` shares out the parts that have a shape.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...solver.errors import Problem
from ...solver.features.fields.feature import field_may_act, field_radius
from ...solver.features.guides.feature import guide_may_act
from ...solver.scene import Field, Guide, Tank
from ..data.meshes import world_box
from ..data.objects import Context, Object, has_field, lineage, metres_per_unit, with_role
from ..keys.animation import is_keyed
from ..keys.reach import can_travel, may_reach, may_reach_box
from .forces import values_of
from .members import PART_ROLES, carrier_of, tanks_of


def may_act_on(context: Context, obj: Object, domain: Object) -> bool:
    """Return False only if it is sure to belong to other tanks alone. No frame is played."""
    others = [each for each in with_role(context, "DOMAIN") if each != domain]
    if not others or obj == domain:
        return True
    role = obj.flotsam.role
    if role not in ("BODY", "LIQUID") and (body := carrier_of(obj)):
        return may_reach(body, domain) or _holds_a_body_of(obj, domain)
    if _holds_a_body_of(obj, domain):
        return True
    if has_field(obj) and may_reach(obj, domain, _radius_of(context, obj)):
        return True
    if role == "GUIDE" and not any(may_reach_box(obj, each) for each in others):
        is_fixed = not is_keyed(obj, "flotsam.guide.reach")
        return may_reach(obj, domain, obj.flotsam.guide.reach if is_fixed else math.inf)
    if role == "ROPE" or (role == "NONE" and obj.rigid_body_constraint):
        is_tied = any(each.flotsam.role == "BODY" for each in _tied_by(obj))
        return not is_tied and min([domain, *others], key=lambda e: _gap(obj, e)) == domain
    if role == "DOMAIN" or (role == "NONE" and has_field(obj)):
        return False
    return role not in (*PART_ROLES, "GUIDE") or may_reach(obj, domain)


def own_problems(context: Context, domain: Object, problems: Iterable[Problem]) -> list[Problem]:
    """Leave out the problems of objects that belong to other tanks alone."""
    objects = {obj.name_full: obj for obj in context.scene.objects}
    subjects = ((each, objects.get(each.subject)) for each in problems)
    return [each for each, obj in subjects if not obj or may_act_on(context, obj, domain)]


def rides_elsewhere(context: Context, obj: Object, members: Iterable[Object]) -> bool:
    """Tell whether it is carried by a body that is none of this domain's `members`."""
    body = carrier_of(obj)
    return body in with_role(context, "BODY") and body not in members


class Neighbours:
    """A domain's tank among the others, as they stand on the current frame."""

    def __init__(self, context: Context, domain: Object) -> None:
        tanks = tanks_of(context, domain)
        self._own = tanks.pop(domain)
        self._can_travel = can_travel(domain)
        self._others: list[Tank] = list(tanks.values())

    def own_guides(self, guides: Iterable[Guide]) -> tuple[Guide, ...]:
        """Keep this tank's guides. One that lies in other tanks alone cannot reach through."""
        return tuple(each for each in guides if not self._others or self._has_guide(each))

    def own_fields(self, fields: Iterable[Field]) -> tuple[Field, ...]:
        """Keep the fields that reach this tank, whichever tank they stand in."""
        has_all = self._can_travel or not self._others
        return tuple(each for each in fields if has_all or field_may_act(each, self._own))

    def _has_guide(self, guide: Guide) -> bool:
        poses: Any = guide.poses
        points = guide.mesh.vertices if len(guide.mesh.vertices) else poses[:1, :3, 3]
        if guide.carrier or self._own.comes_near(points, poses, 0.0):
            return True
        if any(tank.comes_near(points, poses, 0.0) for tank in self._others):
            return False
        return self._can_travel or guide_may_act(guide, self._own)


def _tied_by(obj: Object) -> list[Object]:
    """List what a rope's ends or a constraint's may hold."""
    ends = [obj, obj.flotsam.rope.end] if obj.flotsam.role == "ROPE" else []
    tie = obj.rigid_body_constraint
    held = [end for end in (tie.object1, tie.object2) if end] if tie else []
    return held + [each for end in ends for each in lineage(end)]


def _gap(obj: Object, domain: Object) -> float:
    """Measure the distance from an object's origin to the box round the domain."""
    box = world_box(domain)
    origin = np.array(obj.matrix_world)[:3, 3]
    return math.dist(origin, origin.clip(box.min(axis=0), box.max(axis=0)))


def _holds_a_body_of(obj: Object, domain: Object) -> bool:
    return any(e.flotsam.role == "BODY" and may_reach(e, domain) for e in _tied_by(obj))


def _radius_of(context: Context, obj: Object) -> float:
    """Return a field's reach in Blender's units. It is endless if the field is animated."""
    if obj.animation_data:
        return math.inf
    metres = metres_per_unit(context)
    values = np.array([values_of(obj, metres)])
    return field_radius(obj.field.shape, obj.field.falloff_type, values) / metres
