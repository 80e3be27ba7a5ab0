"""Where a domain's cache is."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import bpy

from .objects import Object

_AUTOMATIC = "flotsam_cache"
_EXTENSION = (__package__ or "").rpartition(".")[0]


def kernel_dir() -> Path | None:
    """An installed extension keeps its compiled code where uninstalling it deletes that too."""
    if not _EXTENSION.startswith("bl_ext."):
        return None
    return Path(bpy.utils.extension_path_user(_EXTENSION, path="kernels", create=True))


def resolved(cache_dir: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(cache_dir))))


def choose_cache_dir(domain: Object) -> str:
    """The set folder or a new one, as it is stored: relative to the .blend, or absolute."""
    chosen: str = domain.flotsam.domain.cache_dir
    if chosen and not chosen.startswith("//"):
        return str(resolved(chosen))
    if chosen and bpy.data.filepath:
        return chosen
    if bpy.data.filepath:
        stem = f"//{_AUTOMATIC}/{bpy.path.clean_name(Path(bpy.data.filepath).stem)}"
    else:
        # Blender empties its temporary folder on quitting, though the file may be saved by then.
        stem = bpy.utils.user_resource("DATAFILES", path=f"{_AUTOMATIC}/unsaved")
    return next(name for number in count(1) if not resolved(name := f"{stem}_{number}").exists())


def forget_if_automatic(domain: Object) -> None:
    """After Free, the next bake picks anew: the file may have been saved or renamed by then."""
    folder = resolved(domain.flotsam.domain.cache_dir)
    if folder.parent.name == _AUTOMATIC:
        domain.flotsam.domain.property_unset("cache_dir")
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()


def bake_folder(domain: Object) -> Path | None:
    """The folder that the domain plays, as its nodes find it."""
    settings = domain.flotsam.domain
    if not settings.bake_folder:
        return None
    moved = resolved(settings.cache_dir) / bake_name(domain)
    return moved if moved.is_dir() else Path(settings.bake_folder)


def bake_name(domain: Object) -> str:
    """Empty if it is not baked. The path may be another system's, so only its last word counts."""
    return str(domain.flotsam.domain.bake_folder.rpartition("/")[2])
