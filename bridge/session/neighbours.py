"""The shapes that several tanks share. Each stays hidden for as long as any of them is baked."""

from collections.abc import Iterable

import bpy

from ..data.objects import Object
from . import paths
from .copies import owner
from .staleness import may_act_on, was_outside

_HIDDEN_ROLES = ("LIQUID", "INFLOW", "OUTFLOW", "GUIDE")


def hand_over(objects: Iterable[Object], domain: Object) -> set[Object]:
    """Give those that another domain's bake hides too over to that bake, and return them."""
    everything: list[Object] = list(bpy.data.objects)
    baked = [obj for obj in everything if obj != domain and paths.bake_name(obj)]
    others = [each for each in baked if owner(each) == each]
    handed = set()
    for obj in objects:
        original = obj.flotsam.original
        if obj.flotsam.role in _HIDDEN_ROLES and obj.is_editable and not original.is_keyed:
            heirs = (each for each in others if _takes_part(obj, each))
            if heir := next(heirs, None):
                original.bake = paths.bake_name(heir)
                handed.add(obj)
    return handed


def _takes_part(obj: Object, domain: Object) -> bool:
    is_beside = {*obj.users_scene} & {*domain.users_scene}
    return bool(is_beside) and may_act_on(obj, domain) and not was_outside(obj, domain)
