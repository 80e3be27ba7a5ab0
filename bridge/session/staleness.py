"""What has been edited since a bake, going by the fingerprints that the domain keeps."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any

import bpy

from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, with_role
from ..edits.concerns import BAKE, Concern
from ..edits.fingerprints import OF_OBJECTS, Fingerprints, fingerprints_of
from ..extract.tanks import may_act_on


def store_fingerprints(
    context: Context, domain: Object, outside: list[str], stale: list[str]
) -> None:
    """Store them, with the parts that stay `outside` the tank, and what is `stale` already."""
    stamps = fingerprints_of(context, domain, BAKE)
    stored = {"stamps": stamps, "outside": outside, "stale": stale, "revision": BAKE.revision}
    domain.flotsam.domain.stamps = json.dumps([stored])


def upgrade_fingerprints(context: Context, domain: Object) -> None:
    """Take anew those that cannot be compared, so that edits count from the opening of the file.

    Format 1's were taken another way. Another version of Blender declares other defaults and
    sockets, which changes the fingerprints of objects but not those of the domain's settings.
    Check and Resume still compare the scene itself with the bake's.
    """
    saved_by: Any = bpy.data.version
    if domain not in with_role(context, "DOMAIN"):
        return
    if domain.flotsam.domain.stamps.startswith("{"):
        store_fingerprints(context, domain, [], [])
    elif (stored := _stored(domain)) and saved_by[:2] != bpy.app.version[:2]:
        of_objects = {*(obj.name_full for obj in context.scene.objects), *OF_OBJECTS}
        new = fingerprints_of(context, domain, BAKE._replace(revision=stored["revision"]))
        kept = [each for each in stored["stamps"] if each[0] not in of_objects]
        stored["stamps"] = kept + [each for each in new if each[0] in of_objects]
        domain.flotsam.domain.stamps = json.dumps([stored])


def changed_since_bake(
    context: Context, domain: Object, outside_now: Collection[str] = ()
) -> list[str]:
    """Name the settings and objects that have been edited. One that was only renamed is not.

    `outside_now` names those that playing the scene has shown to stay out of the tank.
    """
    if not (stored := _stored(domain)):
        return []
    old, concern = stored["stamps"], BAKE._replace(revision=stored["revision"])
    edited = edited_since(context, domain, old, stored["outside"], outside_now, concern)
    return list(dict.fromkeys([*stored["stale"], *edited]))


def was_outside(obj: Object, domain: Object) -> bool:
    """Tell whether the bake found that it never reaches the tank."""
    return obj.name_full in _stored(domain).get("outside", ())


def edited_since(
    context: Context,
    domain: Object,
    old: Fingerprints,
    outside: list[str],
    outside_now: Collection[str] = (),
    concern: Concern = BAKE,
) -> list[str]:
    new = fingerprints_of(context, domain, concern)
    gone, come = _unmatched(old, new), _unmatched(new, old)
    if len(with_role(context, "DOMAIN")) > 1:
        new_objects = (obj for obj in context.scene.objects if obj.name_full in come)
        elsewhere = {obj.name_full for obj in new_objects if not may_act_on(context, obj, domain)}
        gone = [name for name in gone if name not in outside]
        come = [name for name in come if name not in {*outside_now, *elsewhere}]
    labels = {each.label for _, each in DomainSettings.declarations().values()}
    return sorted(gone + come, key=lambda name: name not in labels)  # The settings go first.


def _stored(domain: Object) -> dict[str, Any]:
    """Return what `store_fingerprints` stored, or nothing if the domain has no such record."""
    stamps = domain.flotsam.domain.stamps
    return {"revision": 1, **json.loads(stamps)[0]} if stamps.startswith("[") else {}


def _unmatched(own: Fingerprints, others: Fingerprints) -> list[str]:
    spare = Counter(each for _, each in own) - Counter(each for _, each in others)
    return [name for name, each in own if spare[each]]
