"""Picking and joining points of whitewater, with whichever columns they have."""

import numpy as np

from ....solver.definitions.arrays import Flags
from ...formats.layers import Whitewater


def chosen(points: Whitewater, is_chosen: Flags) -> Whitewater:
    rows = np.flatnonzero(is_chosen)
    return Whitewater(**{k: v.take(rows, axis=0) for k, v in vars(points).items() if v is not None})


def joined(first: Whitewater, second: Whitewater) -> Whitewater:
    pairs = {k: (v, getattr(second, k)) for k, v in vars(first).items() if v is not None}
    return Whitewater(**{name: np.concatenate(pair) for name, pair in pairs.items()})
