"""Freeing the bakes that no file plays."""

import os
from pathlib import Path

from ...solver.errors import FlotsamError
from ..formats.files import reporting_unwritable
from . import blend_files
from .bakes import delete_bake, discard_bake, discarded, kept_in
from .locking import writing_to


def free_bake(bake: Path, asker: Path | None = None, waits_for_save: bool = False) -> str:
    """Delete a bake unless a .blend other than the asker plays it, and say why if any stays.

    With `waits_for_save`, a bake that the asker plays as it is saved is only discarded.
    """
    if not os.path.lexists(bake) and bake not in kept_in(bake.parent):
        return ""
    if others := blend_files.files_playing(bake, but=asker):
        if asker and not waits_for_save:
            blend_files.note_use(bake, asker, None)
        return f'The bake in "{bake.parent}" stays, because "{others[0].name}" plays it'
    with reporting_unwritable(bake.parent), writing_to(bake.parent):
        if waits_for_save and blend_files.files_playing(bake):
            discard_bake(bake)
            return "The saved file still plays the bake, so its files go when you save"
        delete_bake(bake)
    if bake in discarded(bake.parent):
        return f'Some of "{bake}" is in use or protected; close what holds it, and free again'
    if os.path.lexists(bake):
        return f'"{bake}" stays, because it is a link or holds files that Flotsam did not write'
    return ""


def free_cache(cache_dir: Path) -> None:
    """Delete all the bakes in a folder, or raise a sentence on what stays."""
    if not (bakes := kept_in(cache_dir) + discarded(cache_dir)):
        raise FlotsamError(f'"{cache_dir}" holds no bake; name the folder with flotsam.json in it')
    if left := list(filter(None, map(free_bake, bakes))):
        raise FlotsamError(left[0])
