"""WCSPH's equation of state: Tait's, after a toe in which the liquid is softer.

No explicit step can outrun sound. So liquid can take two or four steps as one only where its sound
is a half or a quarter as fast, and it can afford that where its pressure is low.
"""

from typing import NamedTuple

from ...numerics.simd.compiler import helper
from .parameters import (
    TAIT_MAX_DENSITY,
    TOE_HALF_LENGTH,
    TOE_HALF_SPEED,
    TOE_QUARTER_LENGTH,
    TOE_QUARTER_SPEED,
)


class Toe(NamedTuple):
    """How much of the compression ρ − 1 lies in each soft stretch."""

    quarter: float
    half: float


NO_TOE = Toe(0.0, 0.0)
SOFT_TOE = Toe(TOE_QUARTER_LENGTH, TOE_HALF_LENGTH)


@helper
def pressure_of(density: float, toe: Toe) -> float:
    """p/c²: the toe's part, and Tait's (ρ⁷ − 1)/7, which goes on as a line. There is no tension."""
    softest = min(max(density - 1, 0.0), toe.quarter)
    soft = min(max(density - 1 - toe.quarter, 0.0), toe.half)
    rho = max(density - toe.quarter - toe.half, 1.0)
    beyond, rho = max(rho - TAIT_MAX_DENSITY, 0.0), min(rho, TAIT_MAX_DENSITY)
    cube = rho * rho * rho
    return (
        TOE_QUARTER_SPEED**2 * softest
        + TOE_HALF_SPEED**2 * soft
        + (cube * cube * (rho + 7 * beyond) - 1) / 7
    )


@helper
def sound_at(density: float, toe: Toe) -> float:
    """√(dp/dρ) over c."""
    rho = min(max(density, 1.0) - toe.quarter - toe.half, TAIT_MAX_DENSITY)
    if rho >= 1:
        return rho * rho * rho
    return TOE_HALF_SPEED if density >= 1 + toe.quarter else TOE_QUARTER_SPEED
