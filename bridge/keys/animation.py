"""Finding the artist's animation, which is all but what a bake added."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats
from ..data.objects import channels_of
from .baked_keys import has_artists_work, is_artists


def action_holders(block: Any) -> list[Any]:
    """Return a data-block's animation data, and then its strips."""
    if not (animation := getattr(block, "animation_data", None)):
        return []
    return [animation, *(each for track in animation.nla_tracks for each in _nested(track.strips))]


def artists_strips(block: Any) -> list[tuple[Any, Any]]:
    """Return the artist's strips that play, each after its track. A stashed one does not play."""
    animation = getattr(block, "animation_data", None)
    is_baked = is_baked_body(block)
    return [
        (track, strip)
        for track in (animation.nla_tracks if animation else ())
        for strip in (() if track.mute and not track.is_solo else _nested(track.strips))
        if not (is_baked and strip.action and not has_artists_work(strip.action))
    ]


def artists_curves(block: Any) -> list[Any]:
    """Return a data-block's drivers, and the curves of its action and strips."""
    if not (animation := getattr(block, "animation_data", None)):
        return []
    baked = baked_drivers(block)
    curves = [curve for curve in animation.drivers if curve not in baked]
    for holder in (animation, *(strip for _, strip in artists_strips(block))):
        if channels := channels_of(holder):
            curves += filter(is_artists if is_baked_body(block) else None, channels.fcurves)
    return curves


def curves_on(block: Any, path: str) -> list[Any]:
    """Return the artist's curves of one property, with those that are muted."""
    return [curve for curve in artists_curves(block) if curve.data_path == path]


def curves_under(block: Any, prefixes: tuple[str, ...]) -> list[Any]:
    """Return the artist's curves whose data paths begin with one of the prefixes."""
    return [curve for curve in artists_curves(block) if curve.data_path.startswith(prefixes)]


def is_keyed(block: Any, path: str) -> bool:
    return any(not curve.mute for curve in curves_on(block, path))


def baked_drivers(block: Any) -> list[Any]:
    """Return the drivers that a bake added, which are those that have only baked keys."""
    drivers = block.animation_data.drivers if block.animation_data else ()
    return [curve for curve in drivers if curve.keyframe_points and not is_artists(curve)]


def foreseen(owner: Any, name: str, frames: range) -> Floats | None:
    """Read a number on each frame without playing, or return None if a driver or the NLA acts."""
    block = owner.id_data
    curves = curves_on(block, owner.path_from_id(name))
    if not curves:
        return np.array([getattr(owner, name)], float)
    if curves[0].driver or curves[0].mute or artists_strips(block):
        return None
    declared = owner.bl_rna.properties[name]
    limits = getattr(declared, "hard_min", 0), getattr(declared, "hard_max", 1)
    return np.clip([curves[0].evaluate(frame) for frame in frames], *limits)


def is_baked_body(block: Any) -> bool:
    return hasattr(block, "flotsam") and bool(block.flotsam.original.rest)


def _nested(strips: Any) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _nested(strip.strips)
