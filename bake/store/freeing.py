"""Freeing the bakes that no file plays."""

import os
from pathlib import Path

from ...solver.errors import FlotsamError
from ..formats.files import unwritable
from . import users
from .bakes import bakes_in, delete_bake, discarded
from .locking import writing_to


def free_bake(bake: Path, asker: Path | None = None) -> str:
    """Delete it, unless a .blend other than the asker plays it. Says why, if any of it stays."""
    if not os.path.lexists(bake) and bake not in bakes_in(bake.parent):
        return ""
    if others := users.players(bake, but=asker):
        if asker:
            users.note_use(bake, asker, None)
        return f'The bake in "{bake.parent}" stays, because "{others[0].name}" plays it'
    try:
        with writing_to(bake.parent):
            delete_bake(bake)
    except OSError as error:
        raise unwritable(bake.parent, error) from None
    if bake in discarded(bake.parent):
        return f'Some of "{bake}" is in use or protected; close what holds it, and free again'
    if os.path.lexists(bake):
        return f'"{bake}" stays, because it is a link or holds files that Flotsam did not write'
    return ""


def free_cache(cache_dir: Path) -> None:
    """Delete all the bakes in a folder, or raise a sentence on what stays."""
    if not (bakes := bakes_in(cache_dir) + discarded(cache_dir)):
        raise FlotsamError(f'"{cache_dir}" holds no bake; name the folder with flotsam.json in it')
    if left := list(filter(None, map(free_bake, bakes))):
        raise FlotsamError(left[0])
