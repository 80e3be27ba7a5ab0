"""A domain's bakes beside the one that it plays: to go back to, or to go on from.

Until a new bake is whole, the domain remembers the earlier one. The index's `spare` cannot serve
for that: it knows neither other caches nor fingerprints, and no undo brings it back.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...bake.cache import Cache, open_bake
from ...bake.store.bakes import best_of, kept_in, waiting_in
from ...bake.store.blend_files import bake_id
from ...bake.store.inheritance import has_same_start
from ...bake.store.job import load_job
from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..data.objects import Object
from ..data.starts import record_of
from . import paths


def earlier_bake(domain: Object) -> Path | None:
    """Find the bake that it remembers, unless that is gone or is another domain's by now."""
    if not (stored := domain.flotsam.domain.earlier_bake):
        return None
    folder = Path(json.loads(stored)["folder"])
    played = paths.bake_folder(domain)
    moved = [played.parent / folder.name] if played else []  # The project may have been moved.
    found = next(filter(os.path.isdir, [*moved, folder]), None)
    return found if found and not paths.other_domains(found, domain) else None


def remember_played(domain: Object, successor: Path) -> None:
    """Remember its bake before it plays another. A stopped bake displaces no finished one."""
    if (played := paths.bake_folder(domain)) and played.name != successor.name:
        others = [e for e in (played, earlier_bake(domain)) if e and e.name != successor.name]
        if best_of(others) == played:
            domain.flotsam.domain.earlier_bake = _record(domain)


@contextmanager
def going_back(domain: Object, restored: Path) -> Iterator[None]:
    """Remember the present bake, and give the restored one its fingerprints if they are known."""
    settings = domain.flotsam.domain
    present = _record(domain)
    stamps = json.loads(settings.earlier_bake)["stamps"] if earlier_bake(domain) == restored else ""
    yield
    settings.earlier_bake = present
    settings.stamps = stamps or settings.stamps


def _record(domain: Object) -> str:
    """Describe the played bake as JSON. While a saved file has this, the bake stays on disk."""
    if not (folder := paths.bake_folder(domain)):
        return ""
    return json.dumps({"folder": paths.as_stored(folder), "stamps": domain.flotsam.domain.stamps})


def own_bakes(domain: Object) -> list[Path]:
    """List the bake that it plays, and then those in that cache that are no other domain's."""
    played = paths.bake_folder(domain)
    cache_dir = played.parent if played else paths.resolved(paths.named_cache_dir(domain))
    kept = [each for each in kept_in(cache_dir) if not paths.other_domains(each, domain)]
    if (earlier := earlier_bake(domain)) and earlier.parent == cache_dir:
        kept.insert(0, earlier)
    return [each for each in dict.fromkeys([played, *kept]) if each and os.path.isdir(each)]


def restorable(domain: Object) -> Cache | None:
    """Find a bake that it could play in place of its present one."""
    bakes = filter(None, [earlier_bake(domain), *own_bakes(domain)])
    others = (each for each in bakes if each.name != paths.bake_name(domain))
    caches = (open_bake(each) for each in others if each != waiting_in(each.parent))
    return next((cache for cache in caches if cache.frames), None)


def bake_to_inherit_from(domain: Object, scene: Scene) -> Path | None:
    """Find the bake that has the frames before the domain's start, for a new one to inherit.

    That is the bake which the start was taken from, or one that has taken those frames over.
    """
    record = record_of(domain)
    first = scene.settings.frame_start
    if not scene.start or record["frame"] != first:
        return None
    for bake in own_bakes(domain):
        with suppress(FlotsamError):  # One that is damaged has nothing to give.
            job = load_job(bake)
            is_same = has_same_start(job, scene)
            is_heir = is_same and job.settings.frame_start == first
            # A start of format 2 does not name its bake.
            is_origin = record["bake"] == bake_id(bake) if "bake" in record else not is_same
            if (is_origin or is_heir) and first - 1 in open_bake(bake).frames:
                return bake
    return None
