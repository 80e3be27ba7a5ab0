"""Making the files that show a bake's particles, as soon as the artist shows them.

A frame's file is made just before Blender reads it. Saving makes all the others, so that the saved
file plays and renders without the add-on.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...bake.store.shown_particles import show_particles
from ...solver.errors import FlotsamError
from ..data.objects import Object, all_objects
from . import paths


def show_frame(scene: Any, *_: Any) -> None:
    """Blender calls this before each update, on a render's thread too. It changes no data."""
    for domain, folder in _showing():
        first, last = domain.flotsam.domain.baked_frames
        # The nodes round a half upwards.
        _show(folder, [min(max(int((scene.frame_current_final + 0.5) // 1), first), last)])


def show_all_frames(*_: Any) -> None:
    for domain, folder in _showing():
        first, last = domain.flotsam.domain.baked_frames
        _show(folder, range(first, last + 1))


def _showing() -> Iterator[tuple[Object, Path]]:
    """Yield each domain whose particles are shown, or are read by another object, and its bake."""
    # Reading `flotsam` would create it on an object that has none.
    for domain in (each for each in all_objects() if each.is_property_set("flotsam")):
        if domain.flotsam.role == "DOMAIN" and (obj := domain.flotsam.domain.particles_object):
            is_hidden = obj.hide_viewport and obj.hide_render
            is_read = obj.users > len(obj.users_collection) + 1  # The domain is one user.
            if (is_read or not is_hidden) and (folder := paths.bake_folder(domain)):
                yield domain, folder


def _show(folder: Path, frames: Any) -> None:
    with suppress(FlotsamError, OSError):  # The panel says if a bake is damaged or gone.
        show_particles(folder, frames)
