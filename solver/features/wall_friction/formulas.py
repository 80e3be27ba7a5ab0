"""Wall friction and adhesion: what a solid does to the liquid besides pressing on it."""

from typing import NamedTuple

from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import Vec, dot, length, saturate
from .parameters import ADHESION_DEFICIT_GAIN, ADHESION_PROXIMITY_GAIN


class WallExchange(NamedTuple):
    """What a solid that does not yield takes from a particle of unit mass."""

    direction: Vec
    impulse: float
    gain: float  # the impulse's change with the relative speed


@formula
def friction_exchange(
    gradient: Vec, relative: Vec, viscosity: float, friction: float, dt: float
) -> WallExchange:
    """Integrate dv/dt = −(2ν + c|v|)·v implicitly, for the `relative` velocity along a solid.

    2ν·v is the shear across the half spacing to a wall that the liquid sticks to, and c|v|·v is the
    turbulent skin friction. `gradient` is the contact's ∇λ, of length 1 at rest on a flat wall.
    """
    proximity = length(gradient) + 1e-9
    inward = gradient / proximity
    slip = relative - inward * dot(relative, inward)
    speed = length(slip)
    share = proximity * dt * (2 * viscosity + friction * speed)
    return WallExchange(slip / max(speed, 1e-20), speed * share / (1 + share), share / (1 + share))


@formula
def adhesion_exchange(gradient: Vec, density: float, adhesion: float, dt: float) -> WallExchange:
    """Pull towards a solid, where Tait's pressure would be negative (Wang et al. 2017)."""
    proximity = length(gradient) + 1e-9
    suction = saturate(ADHESION_DEFICIT_GAIN * (1 - density))
    suction *= min(ADHESION_PROXIMITY_GAIN * proximity, 1.0)
    impulse = adhesion * suction * dt
    return WallExchange(-(gradient / proximity), impulse, 1.0 if impulse > 0 else 0.0)
