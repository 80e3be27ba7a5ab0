"""Objects that are keyed out of the viewport, where Blender stops evaluating them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...solver.definitions.arrays import Floats
from ..data.objects import Context, Object, temporarily
from ..data.recording import played
from .animation import artists_curves


@contextmanager
def kept_in_view(
    context: Context, objects: list[Object], frames: range
) -> Iterator[dict[Object, Floats]]:
    """Mute those keys, and yield for each such object 1 or 0 by frame for whether it shows."""
    curves = {
        obj: [c for c in artists_curves(obj) if c.data_path == "hide_viewport" and not c.mute]
        for obj in objects
    }
    keyed = [obj for obj in objects if curves[obj] and frames]
    to_play = frames if keyed else range(0)
    shown = [[not obj.hide_viewport for obj in keyed] for _ in played(context, to_play)]
    with temporarily([curve for obj in keyed for curve in curves[obj]], "mute", True):
        yield dict(zip(keyed, np.array(shown, float).T, strict=True))
