"""Finding the artist's animation, which is all but what a bake added."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy_extras import anim_utils

from ..solver.arrays import Floats
from .baked_keys import is_artists


def artists_strips(block: Any) -> list[tuple[Any, Any]]:
    """Each with its track."""
    animation, baked = getattr(block, "animation_data", None), baked_action(block)
    return [
        (track, strip)
        for track in (animation.nla_tracks if animation else ())
        for strip in _nested(track.strips)
        if not (baked and strip.action == baked)
    ]


def artists_curves(block: Any) -> list[Any]:
    """A data-block's drivers, and the curves of its action and strips."""
    if not (animation := getattr(block, "animation_data", None)):
        return []
    strips = (strip for track in animation.nla_tracks for strip in _nested(track.strips))
    curves, baked = list(animation.drivers), baked_action(block)
    for holder in (animation, *strips):
        if holder.action and holder.action_slot:
            bag = anim_utils.action_get_channelbag_for_slot(holder.action, holder.action_slot)
            found = bag.fcurves if bag else ()
            curves += filter(is_artists, found) if holder.action == baked else found
    return curves


def foreseen(block: Any, path: str, frames: range) -> Floats | None:
    """A number on each frame, without playing them. None if drivers or the NLA have a say."""
    curves = [curve for curve in artists_curves(block) if curve.data_path == path]
    if not curves:
        return np.array([block.path_resolve(path)], float)
    if curves[0].driver or curves[0].mute or artists_strips(block):
        return None
    return np.array([curves[0].evaluate(frame) for frame in frames])


def baked_action(block: Any) -> Any:
    return block.flotsam.original.baked_action if hasattr(block, "flotsam") else None


def _nested(strips: Any) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _nested(strip.strips)
