"""What several domains may claim: a duplicate's bake and objects, or a shape in two tanks."""

from collections.abc import Iterable

from ...solver.errors import Problem
from ..data.objects import Context, Object, editable_objects, with_role
from ..display import playback
from ..extract.tanks import may_act_on
from ..keys import originals
from . import paths
from .staleness import was_outside

OF_A_BAKE = ("bake_folder", "baked_frames", "stamps", "earlier_bake", "exported", "is_copy")
_HIDDEN_ROLES = ("LIQUID", "INFLOW", "OUTFLOW", "GUIDE")


def owner(domain: Object) -> Object:
    """Find the oldest of a domain's twins. A file keeps no ages, so saving marks the copies."""
    return min(_twins(domain), key=lambda obj: (obj.flotsam.domain.is_copy, obj.session_uid))


def mark_copies(domains: list[Object]) -> None:
    for domain, is_copy in [(each, each != owner(each)) for each in domains]:
        domain.flotsam.domain.is_copy = is_copy


def mark_copies_by_name(domains: list[Object]) -> None:
    """Mark the copies by the bake's notes, in a file saved in format 1 or with no add-on."""
    for domain in domains:
        twins = _twins(domain)
        folder = paths.bake_folder(domain)
        if folder and sum(not each.flotsam.domain.is_copy for each in twins) > 1:
            noted = paths.noted_domain(folder)
            domain.flotsam.domain.is_copy = noted in {each.name for each in twins} - {domain.name}


def disown_if_copied(domain: Object) -> list[Problem]:
    """Make a duplicate let go of all that is the first one's. Return what had to be kept."""
    settings = domain.flotsam.domain
    if (first := owner(domain)) == domain:
        settings.property_unset("is_copy")
        return []
    changed = originals.changed_by(paths.bake_name(domain))  # A copied scene has its own bodies.
    own = [obj for obj in changed if obj == domain or not {*obj.users_scene} & {*first.users_scene}]
    remarks = originals.restore(own)
    for name in playback.OUTPUTS:
        if getattr(settings, name) in playback.outputs(first):
            settings.property_unset(name)
    if settings.hole_nodes == first.flotsam.domain.hole_nodes:
        settings.property_unset("hole_nodes")
    remarks += playback.remove_outputs(domain)
    is_in_same_folder = settings.cache_dir == first.flotsam.domain.cache_dir
    for name in (*OF_A_BAKE, *["cache_dir"] * is_in_same_folder):
        settings.property_unset(name)
    return remarks


def hand_over(context: Context, objects: Iterable[Object], domain: Object) -> set[Object]:
    """Leave each shape that another domain's bake also hides to that bake, and return those."""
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


def _twins(domain: Object) -> list[Object]:
    """List the domain, and the objects that claim one of its bakes or its outputs."""
    own = {*paths.claimed(domain), *playback.outputs(domain)}
    objects = [obj for obj in editable_objects() if obj != domain]
    return [domain, *(o for o in objects if own & {*paths.claimed(o), *playback.outputs(o)})]
