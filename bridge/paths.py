"""Where a domain's cache is, and which other files use it."""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import bpy

from ..bake.cache import read_index
from ..bake.files import write_json
from ..bake.store import USERS
from ..solver.errors import FlotsamError
from .objects import Object

_AUTOMATIC = "flotsam_cache"
_EXTENSION = (__package__ or "").rpartition(".")[0]


def kernel_dir() -> Path | None:
    """An installed extension keeps its compiled code where uninstalling it deletes that too."""
    if not _EXTENSION.startswith("bl_ext."):
        return None
    return Path(bpy.utils.extension_path_user(_EXTENSION, path="kernels", create=True))


def resolved(cache_dir: str) -> Path:
    """As Blender's nodes read it, to which a backslash after // is a separator on any system."""
    if cache_dir.startswith("//"):
        cache_dir = cache_dir.replace("\\", "/")
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(cache_dir))))


def named_cache_dir(domain: Object) -> str:
    """The set folder as it is stored, relative to the .blend or absolute; or an automatic one.

    That is the one this domain was last baked into, even if the file was not saved since.
    """
    chosen: str = domain.flotsam.domain.cache_dir
    if chosen and not chosen.startswith("//"):
        return str(resolved(chosen))
    if chosen and bpy.data.filepath:
        return chosen.replace("\\", "/")
    return _automatic(domain)


def choose_cache_dir(domain: Object) -> str:
    """A folder that a new bake may replace the content of."""
    chosen = named_cache_dir(domain)
    bakes = bakes_in(resolved(chosen))
    rivals = [name for bake in bakes for name in other_users(bake)]
    if rivals and bake_name(domain) in [bake.name for bake in bakes]:  # After Save As.
        return _automatic(domain)
    others: list[Object] = [obj for obj in bpy.data.objects if obj != domain]
    exporters = {noted_domain(bake) for bake in bakes if bake != bake_folder(domain)}
    waiting = [obj.name for obj in others if obj.name in exporters and obj.flotsam.role == "DOMAIN"]
    if waiting and resolved(chosen).parent.name == _AUTOMATIC:  # A duplicate of an exported domain.
        return _automatic(domain)
    rivals += waiting + [obj.name for obj in others if bake_folder(obj) in bakes]
    if rivals:
        cure = "free it there, or pick another cache folder"
        raise FlotsamError(f'"{resolved(chosen)}" holds the bake of "{rivals[0]}"; {cure}')
    return chosen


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


def note_use(bake: Path, domain: Object | None, saved_as: str = "") -> None:
    """Write in a bake's folder that this file plays it with a domain, or no longer does."""
    if blend := saved_as or bpy.data.filepath:
        users, own = _users(bake), Path(os.path.realpath(blend))
        users.pop(own, None)
        users |= {own: domain.name} if domain else {}
        # Relative paths follow a project that is moved. A cache that cannot be written is safe.
        with suppress(OSError):
            write_json(bake / USERS, {_relative(file, bake): name for file, name in users.items()})


def other_users(bake: Path) -> list[str]:
    """The names of the other .blend files that play a bake."""
    return [file.name for file in _users(bake) if file != _this_file() and file.is_file()]


def noted_domain(bake: Path) -> str:
    return _users(bake).get(_this_file(), "")


def _automatic(domain: Object) -> str:
    if bpy.data.filepath:
        stem = f"//{_AUTOMATIC}/{bpy.path.clean_name(Path(bpy.data.filepath).stem)}"
    else:
        # Blender empties its temporary folder on quitting, though the file may be saved by then.
        stem = bpy.utils.user_resource("DATAFILES", path=f"{_AUTOMATIC}/unsaved")
    played = [bake_folder(obj) for obj in bpy.data.objects if obj != domain]
    for folder in sorted(resolved(stem).parent.glob(f"{resolved(stem).name}_*")):
        bakes = bakes_in(folder)
        own = (noted_domain(each) == domain.name and not other_users(each) for each in bakes)
        if bakes and all(own) and not set(bakes) & set(played):
            return stem + folder.name.removeprefix(resolved(stem).name)
    return next(name for number in count(1) if not resolved(name := f"{stem}_{number}").exists())


def bakes_in(cache_dir: Path) -> list[Path]:
    index = read_index(cache_dir)
    return [cache_dir / index[key] for key in ("bake", "next") if key in index]


def _this_file() -> Path:
    return Path(os.path.realpath(bpy.data.filepath))


def _users(bake: Path) -> dict[Path, str]:
    try:
        users = json.loads((bake / USERS).read_bytes())
    except (OSError, ValueError):
        return {}
    return {Path(os.path.realpath(bake / file)): name for file, name in users.items()}


def _relative(file: Path, bake: Path) -> str:
    is_on_one_drive = file.drive == bake.drive
    return Path(
        os.path.relpath(file, os.path.realpath(bake)) if is_on_one_drive else file
    ).as_posix()
