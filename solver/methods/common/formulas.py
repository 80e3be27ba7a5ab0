"""The formulas that the methods share, for both devices."""

from typing import cast

import numpy as np

from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import ZERO, Vec, length
from .parameters import VOID_DEFICIT

_VOID_DEFICIT = cast(float, np.float32(VOID_DEFICIT))


@formula
def closing_rate(density_error: float, inverse_dt: float) -> float:
    """Return the dρ/dt, negated, that a particle's gaps take up without pressure."""
    return min(density_error + _VOID_DEFICIT, ZERO) * inverse_dt


@formula
def shortened(displacement: Vec, longest: float) -> Vec:
    """Return a displacement, scaled down to the length `longest` if it is longer."""
    return displacement * (longest / max(length(displacement), longest))
