"""A domain's bakes beside the one that it plays: to go back to, or to go on from."""

import os
from contextlib import suppress
from pathlib import Path

from ...bake.cache import Cache
from ...bake.store.bakes import kept_in, waiting_in
from ...bake.store.blend_files import bake_id
from ...bake.store.inheritance import has_same_start
from ...bake.store.job import load_job
from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..data.objects import Object
from ..data.starts import record_of
from . import earlier_bake, paths


def own_bakes(domain: Object) -> list[Path]:
    """The one that it plays, and then those in the same cache that are no other domain's."""
    played = paths.bake_folder(domain)
    cache_dir = played.parent if played else paths.resolved(paths.named_cache_dir(domain))
    kept = [each for each in kept_in(cache_dir) if not paths.other_domains(each, domain)]
    if (earlier := earlier_bake.folder_of(domain)) and earlier.parent == cache_dir:
        kept.insert(0, earlier)
    return [each for each in dict.fromkeys([played, *kept]) if each and os.path.isdir(each)]


def restorable(domain: Object) -> Cache | None:
    """A bake that it could play in place of its present one."""
    bakes = filter(None, [earlier_bake.folder_of(domain), *own_bakes(domain)])
    others = (each for each in bakes if each.name != paths.bake_name(domain))
    caches = (Cache(each.parent, each.name) for each in others if each != waiting_in(each.parent))
    return next((cache for cache in caches if cache.frames), None)


def bake_to_inherit_from(domain: Object, scene: Scene) -> Path | None:
    """The bake that has the frames before the domain's start, if a new one is to go on from them.

    That is the bake which the start was taken from, or one that has taken those frames over.
    """
    record, first = record_of(domain), scene.settings.frame_start
    if not scene.start or record["frame"] != first:
        return None
    for bake in own_bakes(domain):
        with suppress(FlotsamError):  # One that is damaged has nothing to give.
            job = load_job(bake)
            is_same = has_same_start(job, scene)
            is_heir = is_same and job.settings.frame_start == first
            # A start of format 2 does not name its bake.
            is_origin = record["bake"] == bake_id(bake) if "bake" in record else not is_same
            if (is_origin or is_heir) and first - 1 in Cache(bake.parent, bake.name).frames:
                return bake
    return None
