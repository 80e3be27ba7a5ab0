"""The bake that a domain played before its present one, for as long as that is not whole.

The domain keeps its folder, which may be in another cache, and its fingerprints. A saved file thus
holds its name, and so it stays on disk like one that the file plays.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...bake.store.bakes import best_of
from ..data.objects import Object
from . import paths


def folder_of(domain: Object) -> Path | None:
    """None if there is no such bake, or if it is another domain's by now."""
    if not (stored := domain.flotsam.domain.earlier_bake):
        return None
    folder, played = Path(json.loads(stored)["folder"]), paths.bake_folder(domain)
    moved = [played.parent / folder.name] if played else []  # The project may have been moved.
    found = next(filter(os.path.isdir, [*moved, folder]), None)
    return found if found and not paths.other_domains(found, domain) else None


def remember(domain: Object, successor: Path) -> None:
    """Before the domain plays the `successor`. A second stopped bake displaces no finished one."""
    played, earlier = paths.bake_folder(domain), folder_of(domain)
    if not played or played.name == successor.name:
        return
    others = [each for each in (played, earlier) if each and each.name != successor.name]
    if best_of(others) == played:
        domain.flotsam.domain.earlier_bake = _record(domain)


def forget(domain: Object) -> None:
    domain.flotsam.domain.property_unset("earlier_bake")


@contextmanager
def swapped(domain: Object, restored: Path) -> Iterator[None]:
    """Round going back to a bake, which gets its own fingerprints again if they are known."""
    settings, present = domain.flotsam.domain, _record(domain)
    stamps = json.loads(settings.earlier_bake)["stamps"] if folder_of(domain) == restored else ""
    yield
    settings.earlier_bake, settings.stamps = present, stamps or settings.stamps


def _record(domain: Object) -> str:
    if not (folder := paths.bake_folder(domain)):
        return ""
    return json.dumps({"folder": paths.as_stored(folder), "stamps": domain.flotsam.domain.stamps})
