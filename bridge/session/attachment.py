"""Tying a finished bake to a domain, checking on it, and letting it go."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...bake.cache import Cache, open_bake, read_index
from ...bake.store.bakes import SavedFile, discarded, kept_in, publish_bake, tidy
from ...bake.store.changes import changes
from ...bake.store.freeing import free_bake
from ...bake.store.inheritance import inherited_frames
from ...bake.store.job import load_job
from ...bake.store.locking import writing_to
from ...bake.store.losses import Loss, loss_of
from ...solver.errors import FlotsamError, Problem
from ..data.objects import Context, Object, require_editable
from ..display import playback
from ..keys import originals
from . import other_bakes, paths
from .copies import OF_A_BAKE, disown_if_copied, hand_over, owner
from .showing import Showing
from .snapshot import take_snapshot


def listed(names: list[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in names[:3])
    return f"{quoted} and {len(names) - 3} more" if len(names) > 3 else quoted


def load(context: Context, domain: Object) -> list[Problem]:
    """Play what is in the cache folder, and return the warnings. The panel says if it is stale."""
    disown_if_copied(domain)
    cache_dir = paths.named_cache_dir(domain)
    cache = Cache(paths.resolved(cache_dir))
    if not cache.frames:
        raise FlotsamError(f'"{cache.cache_dir}" holds no frames; bake the job there first')
    showing, last = _prepared(context, domain, cache, cache_dir)
    snapshot: Any = showing.snapshot
    placed = {showing.scene.tank.name, snapshot.scene.tank.name, *(e.name for e in snapshot.rigs)}
    if wrong := [name for name in showing.outdated if name in placed]:
        cure = "put that back, or bake again"
        raise FlotsamError(f'{listed(wrong)} is not as in the bake in "{cache.cache_dir}"; {cure}')
    remarks = _play(context, domain, showing, last)
    tidy_quietly(cache.cache_dir)
    return snapshot.warnings + remarks


def restore(context: Context, domain: Object) -> list[Problem]:
    """Play the domain's other bake, as it was baked. The present one is kept in its place."""
    disown_if_copied(domain)
    if not (cache := other_bakes.restorable(domain)):
        raise FlotsamError(f'Domain "{domain.name}" has no other bake to go back to')
    showing, last = _prepared(context, domain, cache, paths.name_for(cache.cache_dir, domain))
    with writing_to(cache.cache_dir):
        publish_bake(cache.folder)
    with other_bakes.going_back(domain, cache.folder):
        return _play(context, domain, showing, last)


def _prepared(context: Context, domain: Object, cache: Cache, name: str) -> tuple[Showing, int]:
    """Compare the bake in the cache folder of this name with the scene, and find its last frame."""
    baked = load_job(cache.folder)
    snapshot = take_snapshot(context, domain)
    inherited = inherited_frames(cache.folder, baked.settings.frame_start)
    whole = cache.whole_frames(range(inherited.start, baked.settings.frames.stop))
    if not (frames := whole[len(inherited) :]):
        raise FlotsamError(f'The first frame in "{cache.cache_dir}" is damaged; resume the bake')
    outdated = changes(baked, snapshot.scene, len(frames))
    return Showing(name, cache.folder, baked, snapshot, outdated), frames[-1]


def _play(context: Context, domain: Object, showing: Showing, last: int) -> list[Problem]:
    for name, value in showing.scene.settings.of_stage("surface", "whitewater").items():
        setattr(domain.flotsam.domain, name, value)
    showing.show(context, domain, last)
    return showing.remarks


def undo_freeing(domain: Object) -> None:
    """After Free and an undo or a revert, let the cache give the bake to its readers again."""
    with suppress(FlotsamError, OSError):
        folder = paths.bake_folder(domain)
        if folder and not kept_in(folder.parent) and folder in discarded(folder.parent):
            with writing_to(folder.parent):
                if open_bake(folder).frames:
                    publish_bake(folder)


def tidy_quietly(cache_dir: Path, saved: SavedFile | None = None) -> None:
    """Tidy a cache. One that is being written, or cannot be, is left for a later time."""
    if os.path.isdir(cache_dir):
        with suppress(FlotsamError, OSError), writing_to(cache_dir):
            tidy(cache_dir, saved)


def damage(domain: Object, by_length: bool = False) -> str:
    """Describe the first baked frame that would not play. Return nothing if all will."""
    if not (folder := paths.bake_folder(domain)):
        return ""
    first, last = domain.flotsam.domain.baked_frames
    try:
        cache = open_bake(folder)
        layers = playback.played_layers(domain)
        if not os.path.isdir(folder):
            cure = "load it" if read_index(folder.parent) else "find its folder, or bake again"
            return f'The bake is gone from "{folder.parent}", or was replaced; {cure}'
        whole = cache.whole_frames(range(first, last + 1), *layers, by_length=by_length)
        if whole.stop <= last:
            return f"{cache.fault(whole.stop, *layers)}; resume to mend it"
    except FlotsamError as error:
        return str(error)
    return ""


def free(context: Context, domain: Object, waits_for_save: bool = False) -> list[Problem]:
    """Put back all that a bake changed, and delete it unless another file plays it.

    A bake in the cache folder that nothing plays goes too. With `waits_for_save`, what this file
    plays as it is saved stays on disk until it is saved again. Return what had to be kept.
    """
    require_editable(domain, "Domain")
    remarks = disown_if_copied(domain)
    settings = domain.flotsam.domain
    bakes = _bakes_to_free(domain)
    kept = dict.fromkeys(free_bake(bake, paths.this_file(), waits_for_save) for bake in bakes)
    remarks += [Problem("", sentence, is_fatal=False) for sentence in kept if sentence]
    names = {paths.bake_name(domain), *(bake.name for bake in bakes)}
    changed = [obj for name in names for obj in originals.changed_by(name)]
    shared = hand_over(context, changed, domain)
    remarks += originals.restore([obj for obj in changed if obj not in shared])
    remarks += playback.remove_outputs(domain)
    for bake in bakes:
        paths.remove_if_automatic(bake.parent)
    if not discarded(paths.resolved(settings.cache_dir)):  # Or Free must find it again.
        paths.forget_if_automatic(domain)
    for name in OF_A_BAKE:
        settings.property_unset(name)
    context.view_layer.update()
    return remarks


def lost_by_free(domain: Object) -> Loss:
    bakes = _bakes_to_free(domain) if owner(domain) == domain else []
    return loss_of(each for each in bakes if not paths.other_files(each))


def _bakes_to_free(domain: Object) -> list[Path]:
    cache_dir = paths.resolved(paths.named_cache_dir(domain))
    played = paths.bake_folder(domain)
    found = [each for each in kept_in(cache_dir) if not paths.other_domains(each, domain)]
    if played and played.parent != cache_dir:  # The folder may have been picked to be loaded next.
        found = [each for each in found if each.name in paths.claimed(domain)]
        found += other_bakes.own_bakes(domain)
    kept = other_bakes.earlier_bake(domain)
    # One in a folder that the artist has chosen, or has turned away from, is meant to stay.
    if kept and paths.is_automatic(kept.parent) and paths.is_automatic(cache_dir):
        found.append(kept)
    return list(dict.fromkeys(filter(None, [played, *found, *discarded(cache_dir)])))
