"""What has been edited since a bake, going by the fingerprints that the domain keeps."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any

import bpy

from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, with_role
from ..edits.fingerprints import Fingerprints, fingerprints_of
from ..extract.tanks import may_act_on


def store_fingerprints(
    context: Context, domain: Object, outside: list[str], stale: list[str]
) -> None:
    """`outside` names the parts that never reach the tank, and `stale` what differs already."""
    stored = {"stamps": fingerprints_of(context, domain), "outside": outside, "stale": stale}
    domain.flotsam.domain.stamps = json.dumps([stored])


def upgrade_fingerprints(context: Context, domain: Object) -> None:
    """Take anew those that cannot be compared, so that edits count from the opening of the file.

    Format 1's were taken another way. Another version of Blender declares other defaults and
    sockets, which changes the fingerprints of objects but not those of the domain's settings.
    Check and Resume still compare the scene itself with the bake's.
    """
    stamps = domain.flotsam.domain.stamps
    saved_by: Any = bpy.data.version
    if domain not in with_role(context, "DOMAIN"):
        return
    if stamps.startswith("{"):
        store_fingerprints(context, domain, [], [])
    elif stamps and saved_by[:2] != bpy.app.version[:2]:
        (stored,) = json.loads(stamps)
        of_objects = {obj.name_full for obj in context.scene.objects} | {"Ocean", "Follow"}
        kept = [each for each in stored["stamps"] if each[0] not in of_objects]
        retaken = [each for each in fingerprints_of(context, domain) if each[0] in of_objects]
        stored["stamps"] = kept + retaken
        domain.flotsam.domain.stamps = json.dumps([stored])


def changed_since_bake(
    context: Context, domain: Object, outside_now: Collection[str] = ()
) -> list[str]:
    """The names of the settings and objects. One that has only been renamed is the same.

    `outside_now` names those that playing the scene has shown to stay out of the tank.
    """
    if not domain.flotsam.domain.stamps.startswith("["):
        return []
    (stored,) = json.loads(domain.flotsam.domain.stamps)
    edited = edited_since(context, domain, stored["stamps"], stored["outside"], outside_now)
    return list(dict.fromkeys([*stored["stale"], *edited]))


def was_outside(obj: Object, domain: Object) -> bool:
    """Whether the bake found that it never reaches the tank."""
    stamps = domain.flotsam.domain.stamps
    return stamps.startswith("[") and obj.name_full in json.loads(stamps)[0]["outside"]


def edited_since(
    context: Context,
    domain: Object,
    old: Fingerprints,
    outside: list[str],
    outside_now: Collection[str] = (),
) -> list[str]:
    new = fingerprints_of(context, domain)
    gone, come = _unmatched(old, new), _unmatched(new, old)
    if len(with_role(context, "DOMAIN")) > 1:
        objects = {obj.name_full: obj for obj in context.scene.objects}
        gone = [name for name in gone if name not in outside]
        come = [name for name in come if name not in outside_now]
        come = [
            name
            for name in come
            if name not in objects or may_act_on(context, objects[name], domain)
        ]
    labels = {each.label for _, each in DomainSettings.declarations().values()}
    return sorted(gone + come, key=lambda name: name not in labels)  # The settings go first.


def _unmatched(own: Fingerprints, others: Fingerprints) -> list[str]:
    spare = Counter(each for _, each in own) - Counter(each for _, each in others)
    return [name for name, each in own if spare[each]]
