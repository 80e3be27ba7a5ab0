"""What must happen when a file is saved, left or opened. Playback needs none of this."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import baking, paths, playback
from .objects import Object


def _baked() -> list[Object]:
    objects: list[Object] = list(bpy.data.objects)
    return [obj for obj in objects if obj.flotsam.domain.bake_folder and obj.is_editable]


@persistent
def _find_moved_bakes(*_: Any) -> None:
    """Saved elsewhere, the file finds its bake by its full path, so that must be today's."""
    for domain in _baked():
        folder, settings = paths.bake_folder(domain), domain.flotsam.domain
        if folder and folder.as_posix() != settings.bake_folder:
            settings.bake_folder = folder.as_posix()
            playback.show_options(domain)


@persistent
def _note_uses(saved_as: str, *_: Any) -> None:
    for domain in sorted(_baked(), key=lambda obj: -obj.session_uid):
        if folder := paths.bake_folder(domain):
            paths.note_use(folder, domain, saved_as)


@persistent
def _note_copied_file(*_: Any) -> None:
    """A .blend that was copied outside Blender can only be told of once it is opened."""
    for domain in _baked():
        if (folder := paths.bake_folder(domain)) and not paths.noted_domain(folder):
            paths.note_use(folder, domain)


@persistent
def _stop_bakes(*_: Any) -> None:
    baking.stop_all(show=False)


_HANDLERS = {
    "save_pre": _find_moved_bakes,
    "save_post": _note_uses,
    "load_pre": _stop_bakes,
    "load_post": _note_copied_file,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    baking.stop_all()
    for name, handler in _HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, name)):
            handlers.remove(handler)
