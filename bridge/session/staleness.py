"""What has been edited since a bake, going by the fingerprints that the domain keeps."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import bpy

from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, with_role
from ..edits.concerns import BAKE
from ..edits.fingerprints import OF_OBJECTS, Fingerprints, fingerprints_of
from ..extract.tanks import may_act_on


class Record(NamedTuple):
    """What a domain stores, as JSON, of the scene that was baked."""

    stamps: Fingerprints
    outside: Sequence[str] = ()  # the parts that never reach the tank
    stale: Sequence[str] = ()  # what differed from the bake already
    revision: int = BAKE.revision

    def store(self, domain: Object) -> None:
        domain.flotsam.domain.stamps = json.dumps([self._asdict()])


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
        Record(fingerprints_of(context, domain, BAKE)).store(domain)
    elif (stored := _stored(domain)) and saved_by[:2] != bpy.app.version[:2]:
        of_objects = {*(obj.name_full for obj in context.scene.objects), *OF_OBJECTS}
        new = fingerprints_of(context, domain, BAKE._replace(revision=stored.revision))
        kept = [each for each in stored.stamps if each[0] not in of_objects]
        stored._replace(stamps=kept + [e for e in new if e[0] in of_objects]).store(domain)


def was_outside(obj: Object, domain: Object) -> bool:
    """Tell whether the bake found that it never reaches the tank."""
    return bool((stored := _stored(domain)) and obj.name_full in stored.outside)


def changed_since_bake(
    context: Context, domain: Object, outside_now: Collection[str] = (), old: Record | None = None
) -> list[str]:
    """Name the settings and objects that differ from the stored record, or from an `old` one.

    One that was only renamed is the same. `outside_now` names those that playing the scene has
    shown to stay out of the tank.
    """
    if not (old := old or _stored(domain)):
        return []
    new = fingerprints_of(context, domain, BAKE._replace(revision=old.revision))
    gone, come = _unmatched(old.stamps, new), _unmatched(new, old.stamps)
    if len(with_role(context, "DOMAIN")) > 1:
        new_objects = (obj for obj in context.scene.objects if obj.name_full in come)
        elsewhere = {obj.name_full for obj in new_objects if not may_act_on(context, obj, domain)}
        gone = [name for name in gone if name not in old.outside]
        come = [name for name in come if name not in outside_now and name not in elsewhere]
    labels = {each.label for _, each in DomainSettings.declarations().values()}
    edited = sorted(gone + come, key=lambda name: name not in labels)  # The settings go first.
    return list(dict.fromkeys([*old.stale, *edited]))


def _stored(domain: Object) -> Record | None:
    stamps = domain.flotsam.domain.stamps
    return Record(**{"revision": 1} | json.loads(stamps)[0]) if stamps.startswith("[") else None


def _unmatched(own: Fingerprints, others: Fingerprints) -> list[str]:
    spare = Counter(each for _, each in own) - Counter(each for _, each in others)
    return [name for name, each in own if spare[each]]
