"""Gravity on one frame, in solver units."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from .description import Description


def nearest_gravity(scene: Description, index: int) -> Floats:
    """Return which way is down (3,) on a frame counted from 0, even if that is weightless.

    It is the last gravity that was not zero, or else the first to come. It is zero if all are.
    """
    gravities = np.array([scene.gravity], float) if scene.gravities is None else scene.gravities
    heavy = np.flatnonzero(gravities.any(axis=1))
    row = heavy[max(np.searchsorted(heavy, index, side="right") - 1, 0)] if len(heavy) else 0
    return gravities[row]


class Gravity(NamedTuple):
    vector: Floats  # (3,) in spacings a second squared
    g: float  # its length
    up: Floats  # (3,) a unit vector, even while the scene is weightless

    @classmethod
    def of(cls, vector: Floats, down: Floats) -> "Gravity":
        """`down` gives the direction if the vector is zero."""
        g = float(np.linalg.norm(vector))
        down = vector if g else down
        return cls(vector, g, -down / np.linalg.norm(down) if down.any() else np.array([0, 0, 1.0]))
