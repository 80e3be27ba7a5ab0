"""The cubic spline smoothing kernel (Monaghan 1992), with lengths in spacings."""

import math

from ..simd.compiler import helper
from ..simd.vectors import Lanes, maximum, root

SUPPORT = 2.0


@helper
def spline(squared_distance: Lanes) -> tuple[Lanes, Lanes]:
    """W(r) = ((2 − r)₊³ − 4 (1 − r)₊³) / 4π, and the slope g for which ∇W = g·x."""
    r = maximum(root(squared_distance), 1e-3)
    outer, inner = maximum(2.0 - r, 0.0), maximum(1.0 - r, 0.0)
    outer2, inner2 = outer * outer, 4.0 * inner * inner
    value = (outer2 * outer - inner2 * inner) * (0.25 / math.pi)
    return value, (inner2 - outer2) * (0.75 / math.pi) / r


@helper
def layer(distance: float) -> tuple[float, float]:
    """W integrated over a plane at a distance s, ∫ 2πr W(r) dr from s on, and its derivative."""
    outer, inner = max(2.0 - distance, 0.0), max(1.0 - distance, 0.0)
    outer3, inner3 = outer * outer * outer, inner * inner * inner
    value = outer3 * outer * (0.25 - 0.1 * outer) - inner3 * inner * (0.5 - 0.4 * inner)
    return value, -0.5 * distance * (outer3 - 4.0 * inner3)
