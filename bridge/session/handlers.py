"""What must happen when a file is saved, left or opened. Playback needs none of this."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...bake.store import blend_files
from ...bake.store.bakes import SavedFile, discarded, kept_in
from ...solver.errors import FlotsamError
from ..data.objects import Object, all_objects, editable_objects
from ..display import playback
from ..keys import format_1, rest_poses
from ..settings.properties import prepare_override
from . import attachment, baking, copies, paths, screen, staleness
from .other_bakes import earlier_bake

_saved_caches: set[Path] = set()  # The cache folders that the file plays from, as it is saved.


def _domains() -> list[Object]:
    return [obj for obj in editable_objects() if paths.claimed(obj) or playback.outputs(obj)]


def _caches() -> set[Path]:
    return {folder.parent for domain in _domains() for folder in _held_by(domain)}


def _held_by(domain: Object) -> list[Path]:
    """List the folders of the bakes that it plays, has exported and remembers."""
    settings = domain.flotsam.domain
    exported = paths.resolved(settings.cache_dir) / settings.exported if settings.exported else None
    return list(filter(None, [paths.bake_folder(domain), exported, earlier_bake(domain)]))


def _played_layers() -> set[tuple[str, str]]:
    """Name each bake and layer that is played, by linked domains too."""
    return {(paths.bake_name(e), name) for e in all_objects() for name in playback.played_layers(e)}


def _note_uses(saved_as: str = "") -> None:
    for domain in _domains():
        if copies.owner(domain) == domain:
            for folder in _held_by(domain):
                paths.note_use(folder, domain, saved_as)


def before_saving(*_: Any) -> None:
    copies.mark_copies(_domains())
    for obj in editable_objects():
        rest_poses.keep_edits(obj)
        prepare_override(obj)
    # Saved elsewhere, the file finds its bake by its full path, so that must be today's.
    for domain in _domains():
        folder = paths.bake_folder(domain)
        settings = domain.flotsam.domain
        if folder and os.path.isdir(folder) and paths.as_stored(folder) != settings.bake_folder:
            settings.bake_folder = paths.as_stored(folder)
            playback.show_options(domain)
    for obj in filter(_waits_for_save, editable_objects()):
        _saved_caches.add(paths.resolved(obj.flotsam.domain.cache_dir))
        paths.forget_if_automatic(obj)  # Or each copy of this file would bake into that folder.


def _waits_for_save(obj: Object) -> bool:
    """Tell whether it is a domain that has been freed, and has left its bake to the saved file."""
    if obj.flotsam.role == "DOMAIN" and obj.flotsam.domain.cache_dir and not paths.claimed(obj):
        cache_dir = paths.resolved(obj.flotsam.domain.cache_dir)
        with suppress(FlotsamError):
            return bool(discarded(cache_dir)) and not kept_in(cache_dir)
    return False


def after_saving(saved_as: str, *_: Any) -> None:
    _note_uses(saved_as)
    for domain in _domains():
        attachment.undo_freeing(domain)
    saved = SavedFile(blend_files.real(saved_as), _played_layers())
    for cache_dir in _saved_caches | _caches():
        attachment.tidy_quietly(cache_dir, saved)
        paths.remove_if_automatic(cache_dir)
    _saved_caches.update(_caches())  # A copy may have been saved, and the file itself not.


def _drop_copied_settings(obj: Object) -> None:
    """Blender 5 leaves an older file's add-on settings behind as a custom property too.

    That copy goes on using the bake's actions and objects, and Free would leave them.
    """
    if bpy.app.version >= (5, 0, 0) and not obj.override_library:
        obj.pop("flotsam", None)


def after_opening(*_: Any) -> None:
    screen.problems.clear()
    for obj in editable_objects():
        _drop_copied_settings(obj)
        format_1.mark(obj)
        prepare_override(obj)
    copies.mark_copies_by_name(_domains())
    _note_uses()  # A .blend that was copied outside Blender can only be told of now.
    _saved_caches.clear()
    _saved_caches.update(_caches())
    for domain in _domains():
        staleness.upgrade_fingerprints(bpy.context, domain)


def before_leaving(*_: Any) -> None:
    baking.stop_all(show=False)
