"""WCSPH's equation of state: Tait's, after a toe in which the liquid is softer.

No explicit step can outrun sound. So liquid can take two or four steps as one only where its sound
is a half or a quarter as fast, and it can afford that where its pressure is low.
"""

from typing import NamedTuple

from ...simd.compiler import helper

_QUARTER, _HALF = 0.22, 0.44  # Of the sound speed. With less to spare, a lattice rings up.
# Past this density, which only a crushed film reaches, sound would outrun the step that was picked.
_STIFFEST = 1.07


class Toe(NamedTuple):
    """How much of the compression ρ − 1 lies in each soft stretch."""

    quarter: float
    half: float


NO_TOE = Toe(0.0, 0.0)
SOFT_TOE = Toe(0.008, 0.03)


@helper
def pressure_of(density: float, toe: Toe) -> float:
    """p/c²: the toe's part, and Tait's (ρ⁷ − 1)/7, which goes on as a line. There is no tension."""
    softest = min(max(density - 1, 0.0), toe.quarter)
    soft = min(max(density - 1 - toe.quarter, 0.0), toe.half)
    rho = max(density - toe.quarter - toe.half, 1.0)
    beyond, rho = max(rho - _STIFFEST, 0.0), min(rho, _STIFFEST)
    cube = rho * rho * rho
    return _QUARTER**2 * softest + _HALF**2 * soft + (cube * cube * (rho + 7 * beyond) - 1) / 7


@helper
def sound_at(density: float, toe: Toe) -> float:
    """√(dp/dρ) over c."""
    rho = min(max(density, 1.0) - toe.quarter - toe.half, _STIFFEST)
    if rho >= 1:
        return rho * rho * rho
    return _HALF if density >= 1 + toe.quarter else _QUARTER
