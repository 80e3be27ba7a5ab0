"""Gap pressure: the pressure in gaps too thin for a particle.

Real water gets under a crate that stands on the floor, and lifts it. So where liquid lines the rim
of a gap between a body and another solid, the gap is given the hydrostatic pressure by that rim.
"""

import math

from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import Vec, dot, length
from .parameters import GAP_FACING, GAP_OVERLAP, GAP_PRESSURE_SCALE, GAP_THIN, GAP_WIDE


@formula
def is_within_gap(to_a: Vec, to_b: Vec) -> bool:
    """Say whether a particle's two contacts, given by their ∇λ, face each other."""
    return dot(to_a, to_b) < -GAP_FACING * length(to_a) * length(to_b)


@formula
def head_at(x: Vec, pressure: float, weight: Vec) -> float:
    """Return the piezometric pressure p − m·g·x, which is even throughout still liquid."""
    return GAP_PRESSURE_SCALE * pressure - dot(weight, x)


@formula
def _nearer_wall(width: float, x: float, normal: float, wall: float) -> float:
    distance = max(wall - abs(x), 1e-6) / (abs(normal) + 1e-9)
    is_nearer = abs(normal) > GAP_FACING and distance < abs(width)
    return math.copysign(distance, x * normal) if is_nearer else width


@formula
def width_to_tank(half: Vec, point: Vec, normal: Vec) -> float:
    """Measure to a wall that a face lies along. A sheet's back face gets a negative width."""
    width = _nearer_wall(GAP_WIDE, point.x, normal.x, half.x)
    width = _nearer_wall(width, point.y, normal.y, half.y)
    return _nearer_wall(width, point.z, normal.z, half.z)


@formula
def width_to_hit(share: float) -> float:
    """Return the width that a ray finds if it hits after a `share` of its length.

    It runs from GAP_OVERLAP behind a face to GAP_WIDE before it.
    """
    return max(min(share, 1.0) * (GAP_WIDE + GAP_OVERLAP) - GAP_OVERLAP, 1e-6)


@formula
def pressed_area(volume: float, width: float) -> float:
    """Return a sample's area, which fades to 0 as the gap grows wide enough for particles."""
    return volume / 4 * min((GAP_WIDE - abs(width)) / (GAP_WIDE - GAP_THIN), 1.0)


@formula
def filled_share(rim: float, inside: float, area: float) -> float:
    """Return the share of a gap that is pressed. A short rim and particles inside lower it."""
    return min(rim / math.sqrt(area), 1.0) * max(1 - inside / area, 0.0)
