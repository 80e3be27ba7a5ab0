"""WCSPH's equation of state: Tait's, after a toe in which the liquid is softer.

No explicit step can outrun sound. So liquid can take two or four steps as one only where its sound
is a half or a quarter as fast, and it can afford that where its pressure is low.
"""

from typing import NamedTuple

from ...numerics.simd.compiler import helper
from .parameters import TAIT_MAX_DENSITY, TOE_HALF_SPEED, TOE_QUARTER_SPEED


class Medium(NamedTuple):
    dt: float
    sound: float
    courant: float
    artificial: float  # Monaghan's α
    viscosity: float
    quarter: float  # how much of the compression ρ − 1 lies in the toe's softer stretch
    half: float  # and in its other one


@helper
def pressure_of(density: float, medium: Medium) -> float:
    """Return p/c²: the toe's part, and Tait's (ρ⁷ − 1)/7, which goes on as a line. p ≥ 0."""
    softest = min(max(density - 1, 0.0), medium.quarter)
    soft = min(max(density - 1 - medium.quarter, 0.0), medium.half)
    rho = max(density - medium.quarter - medium.half, 1.0)
    beyond = max(rho - TAIT_MAX_DENSITY, 0.0)
    rho = min(rho, TAIT_MAX_DENSITY)
    cube = rho * rho * rho
    in_toe = TOE_QUARTER_SPEED**2 * softest + TOE_HALF_SPEED**2 * soft
    return in_toe + (cube * cube * (rho + 7 * beyond) - 1) / 7


@helper
def sound_at(density: float, medium: Medium) -> float:
    """Return the speed of sound √(dp/dρ), over c."""
    rho = min(max(density, 1.0) - medium.quarter - medium.half, TAIT_MAX_DENSITY)
    if rho >= 1:
        return rho * rho * rho
    return TOE_HALF_SPEED if density >= 1 + medium.quarter else TOE_QUARTER_SPEED
