"""The shapes that several tanks share. Each stays hidden for as long as any of them is baked."""

from collections.abc import Iterable

from ..data.objects import Context, Object, with_role
from ..extract.tanks import may_act_on
from . import paths
from .copies import owner
from .staleness import was_outside

_HIDDEN_ROLES = ("LIQUID", "INFLOW", "OUTFLOW", "GUIDE")


def hand_over(context: Context, objects: Iterable[Object], domain: Object) -> set[Object]:
    """Hand each shape that another domain's bake hides too to that bake, and return those."""
    baked = [obj for obj in with_role(context, "DOMAIN") if obj != domain and paths.bake_name(obj)]
    others = [each for each in baked if owner(each) == each]
    handed = set()
    for obj in objects:
        original = obj.flotsam.original
        if obj.flotsam.role in _HIDDEN_ROLES and obj.is_editable and not original.is_keyed:
            reached = (each for each in others if may_act_on(context, obj, each))
            heirs = (each for each in reached if not was_outside(obj, each))
            if heir := next(heirs, None):
                original.bake = paths.bake_name(heir)
                handed.add(obj)
    return handed
