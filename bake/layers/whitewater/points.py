"""Whitewater in solver units, but for `life` and `size`, which are as the cache has them."""

from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints


class Points(NamedTuple):
    position: Floats
    velocity: Floats
    kind: Ints
    life: Floats
    size: Floats


def chosen(points: Points, is_chosen: Flags) -> Points:
    rows = np.flatnonzero(is_chosen)
    columns: list[Any] = [each.take(rows, axis=0) for each in points]
    return Points(*columns)


def joined(first: Points, second: Points) -> Points:
    columns: list[Any] = [np.concatenate(each) for each in zip(first, second, strict=True)]
    return Points(*columns)
