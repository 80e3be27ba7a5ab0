"""Where a domain's cache is, and which other files use it."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import bpy

from ...bake.store import blend_files
from ...bake.store.bakes import bakes_in
from ...solver.errors import FlotsamError
from ..data.objects import Object, all_objects

_AUTOMATIC = "flotsam_cache"
ADD_ON = (__package__ or "").rsplit(".", 2)[0]  # Blender gives an extension a longer name.


def kernel_dir() -> Path | None:
    """Find an installed extension's folder for compiled code, which uninstalling it deletes."""
    if not ADD_ON.startswith("bl_ext."):
        return None
    return Path(bpy.utils.extension_path_user(ADD_ON, path="kernels", create=True))


def resolved(cache_dir: str) -> Path:
    """Resolve a folder as Blender's nodes do. To them, a backslash after // is a separator."""
    if cache_dir.startswith("//"):
        cache_dir = cache_dir.replace("\\", "/")
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(cache_dir))))


def named_cache_dir(domain: Object) -> str:
    """Return the chosen cache folder as it is stored, or else an automatic one.

    That is the one this domain was last baked into, even if the file was not saved since.
    """
    chosen: str = domain.flotsam.domain.cache_dir
    if chosen and not chosen.startswith("//"):
        return str(resolved(chosen))
    if chosen and bpy.data.filepath:
        return chosen.replace("\\", "/")
    return _automatic(domain)


def name_for(cache_dir: Path, domain: Object) -> str:
    """Spell a cache folder for the domain to store. One beside the .blend moves with that."""
    if resolved(named := named_cache_dir(domain)) == cache_dir:
        return named
    if bpy.data.filepath and cache_dir.is_relative_to(home := resolved("//")):
        return f"//{cache_dir.relative_to(home).as_posix()}"
    return str(cache_dir)


def is_automatic(cache_dir: Path) -> bool:
    return cache_dir.parent.name == _AUTOMATIC


def choose_cache_dir(domain: Object) -> str:
    """Pick a folder whose content a new bake may replace, or refuse the chosen one."""
    chosen = named_cache_dir(domain)
    place = resolved(chosen)
    cure = "or pick another cache folder"
    is_own = any(os.path.lexists(place / name) for name in claimed(domain))
    for bake in bakes_in(place):
        files = other_files(bake)
        if files and is_own:  # After Save As.
            return _automatic(domain)
        rivals = other_domains(bake, domain)
        if rivals and is_automatic(place):
            return _automatic(domain)
        if files or rivals:
            name = (files + rivals)[0]
            raise FlotsamError(f'"{place}" holds the bake of "{name}"; free it there, {cure}')
        # That file may have been closed unsaved, and could still resume it.
        makers = [e for e in blend_files.notes(bake) if e != this_file() and e.is_file()]
        if makers and not (is_own or noted_domain(bake)):
            name = makers[0].name
            raise FlotsamError(f'"{place}" holds a bake that "{name}" made; press Free, {cure}')
    return chosen


def forget_if_automatic(domain: Object) -> None:
    """Forget a folder that Flotsam picked, as the file may have a new name by the next bake."""
    folder = resolved(domain.flotsam.domain.cache_dir)
    if is_automatic(folder):
        domain.flotsam.domain.property_unset("cache_dir")
        remove_if_automatic(folder)


def remove_if_automatic(cache_dir: Path) -> None:
    """Remove a cache folder that Flotsam picked, if it is empty."""
    if is_automatic(cache_dir):
        with suppress(OSError):
            cache_dir.rmdir()
            cache_dir.parent.rmdir()


def bake_folder(domain: Object) -> Path | None:
    """Find the folder that the domain plays, in the way that its nodes do."""
    settings = domain.flotsam.domain
    if not settings.bake_folder:
        return None
    moved = resolved(settings.cache_dir) / bake_name(domain)
    return moved if os.path.isdir(moved) else Path(settings.bake_folder)


def bake_name(domain: Object) -> str:
    """Name the domain's bake, if any. Its path may be another system's, so it is not parsed."""
    return str(domain.flotsam.domain.bake_folder.rpartition("/")[2])


def as_stored(folder: Path) -> str:
    """Spell a path with slashes. A share keeps its backslashes, as //server would be relative."""
    return folder.drive + folder.as_posix()[len(folder.drive) :]


def claimed(domain: Object) -> set[str]:
    """Name the bake that it plays, and the job that it has exported."""
    return {bake_name(domain), domain.flotsam.domain.exported} - {""}


def note_use(bake: Path, domain: Object, saved_as: str = "") -> None:
    """Write in a bake's folder that this file plays it with a domain."""
    if blend := saved_as or bpy.data.filepath:
        blend_files.note_use(bake, Path(blend), domain.name)


def other_files(bake: Path) -> list[str]:
    """Name the other .blend files that play a bake."""
    return [file.name for file in blend_files.files_playing(bake, but=this_file())]


def other_domains(bake: Path, domain: Object) -> list[str]:
    """Name this file's other domains whose bake it is.

    One that was not saved since it baked claims nothing, and is known only by its noted name.
    """
    if bake.name in claimed(domain):
        return []
    others = [obj for obj in all_objects() if obj != domain]
    noted = noted_domain(bake)
    unsaved = [obj for obj in others if obj.name == noted and obj.flotsam.role == "DOMAIN"]
    return [obj.name for obj in others if bake.name in claimed(obj) or obj in unsaved]


def noted_domain(bake: Path) -> str:
    """Name the domain with which this file played a bake, if a note on that can be read."""
    with suppress(FlotsamError, KeyError):
        return blend_files.notes(bake)[this_file()].domain
    return ""


def this_file() -> Path:
    return blend_files.real(bpy.data.filepath)


def _automatic(domain: Object) -> str:
    if bpy.data.filepath:
        stem = f"//{_AUTOMATIC}/{bpy.path.clean_name(Path(bpy.data.filepath).stem)}"
    else:
        # Blender empties its temporary folder on quitting, though the file may be saved by then.
        stem = bpy.utils.user_resource("DATAFILES", path=f"{_AUTOMATIC}/unsaved")

    def is_own(bake: Path) -> bool:
        is_noted = noted_domain(bake) == domain.name
        return is_noted and not (other_domains(bake, domain) or other_files(bake))

    for folder in sorted(resolved(stem).parent.glob(f"{resolved(stem).name}_*")):
        with suppress(FlotsamError):  # Another shot's damaged cache is no reason to refuse.
            if (bakes := bakes_in(folder)) and all(map(is_own, bakes)):
                return stem + folder.name.removeprefix(resolved(stem).name)
    names = (f"{stem}_{number}" for number in count(1))
    return next(name for name in names if not os.path.lexists(resolved(name)))
