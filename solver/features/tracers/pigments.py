"""Colours as pigments: absorbances in four bands of the spectrum, which mix by their mean.

That is Beer and Lambert's law. With red, green and blue alone, blue and yellow would share no
light and give grey. Real ones both pass blue-green, which is the fourth band.
"""

import numpy as np
from numpy.typing import ArrayLike

from ...definitions.arrays import Floats

BANDS = 4
_LEAST = 0.01  # The share of light that the darkest pigment passes.
# The blue-green light that red, green and blue pass; and cyan, magenta and yellow.
_PRIMARIES, _SECONDARIES = (0.0, 0.7, 0.55), (1.0, 0.1, 0.6)
_BLUE_GREEN = np.array([-0.12, 0.6, 0.02], "f4")  # What that band looks like, in linear RGB.


def pigments_of(color: ArrayLike) -> Floats:
    """Turn linear RGB (..., 3), from 0 to 1, into absorbances (..., 4)."""
    color = np.asarray(color, np.float32)
    passed = np.concatenate([color, _blue_green(color)], axis=-1)
    return np.asarray(-np.log(_LEAST + (1 - _LEAST) * passed), np.float32)


def color_of(pigments: Floats) -> Floats:
    """Undo `pigments_of`. A mixture also shows the blue-green that it has beyond a pure colour."""
    passed = ((np.exp(-pigments) - _LEAST) / (1 - _LEAST)).clip(0, 1)
    color = passed[..., :3]
    return np.asarray(color + (passed[..., 3:] - _blue_green(color)) * _BLUE_GREEN, "f4").clip(0, 1)


def _blue_green(color: Floats) -> Floats:
    """Each colour is white, a secondary and a primary (Smits 1999)."""
    channels = np.moveaxis(color, -1, 0)
    white = np.minimum(np.minimum(channels[0], channels[1]), channels[2])
    passed = white.copy()
    for k, (primary, secondary) in enumerate(zip(_PRIMARIES, _SECONDARIES, strict=True)):
        others = channels[k - 1], channels[k - 2]
        passed += primary * (channels[k] - np.maximum(*others)).clip(0)
        passed += secondary * (np.minimum(*others) - white)
    return passed[..., None]
