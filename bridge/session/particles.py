"""Making the files that show a bake's particles, as soon as the artist shows them.

A frame's file is made as it is baked, or else just before Blender reads it. Saving makes all
the others, so that the saved file plays and renders without the add-on.
"""

import math
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...bake.formats.files import DamagedError
from ...bake.store.shown_particles import show_particles
from ...solver.errors import FlotsamError
from ..data.objects import Object, all_objects, is_shown_by
from . import paths


def show_current_frame(scene: Any, *_: Any) -> None:
    """Blender calls this before each update, on a render's thread too. It changes no data."""
    now = math.floor(scene.frame_current_final + 0.5)  # The nodes round a half upwards.
    for domain in _domains():
        first, last = domain.flotsam.domain.baked_frames
        show_frames(domain, [min(max(now, first), last)])


def show_all_frames(*_: Any) -> None:
    for domain in _domains():
        first, last = domain.flotsam.domain.baked_frames
        show_frames(domain, range(first, last + 1))


def show_frames(domain: Object, frames: Iterable[int]) -> None:
    """Make these frames' files, if the particles are shown or another object reads them."""
    if not (obj := domain.flotsam.domain.particles_object):
        return
    is_hidden = obj.hide_viewport and obj.hide_render and not obj.animation_data
    others = obj.users - len(obj.users_collection) - 1  # The domain is one user.
    # A duplicate of the domain is another, and reads nothing.
    is_read = others > 0 and others >= sum(is_shown_by(each, obj) for each in _domains())
    if (is_read or not is_hidden) and (folder := paths.bake_folder(domain)):
        try:
            with suppress(DamagedError):  # The panel says if a bake is damaged or gone.
                show_particles(folder, frames)
        except (FlotsamError, OSError) as error:
            print(f'Flotsam cannot show the particles of "{domain.name}": {error}', file=sys.stderr)


def _domains() -> list[Object]:
    # Reading `flotsam` would create it on an object that has none.
    known = (obj for obj in all_objects() if obj.is_property_set("flotsam"))
    return [obj for obj in known if obj.flotsam.role == "DOMAIN"]
