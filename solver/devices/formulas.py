"""The formulas that both back ends use for partitions, collisions, coupling and the time step."""

import math

from ..definitions.parameters import (
    BULK_CFL,
    DROP_CFL,
    DROP_DENSITIES,
    ESCAPE_SPIRAL,
    PARTITION_COSINE,
    PARTITION_DEPTH,
    SKIN,
    SKIN_THRESHOLD,
)
from ..geometry.sampling import GOLDEN_ANGLE
from ..numerics.simd.compiler import formula
from ..numerics.simd.matrices import Matrix
from ..numerics.simd.vectors import ZERO, Vec, cross, dot, length, saturate, vec
from ..solids.placement import Spatial


@formula
def step_rate_of(speed: float, density: float) -> float:
    """Return the steps a second that a particle needs, |v|·(b/BULK_CFL + (1 − b)/DROP_CFL).

    The speed is in spacings a second. A lone drop has no neighbours to outrun, so b rises with the
    density, from 0 for a drop to 1 in the bulk.
    """
    lone, dense = DROP_DENSITIES
    bulk = saturate((density - lone) / (dense - lone))
    return speed * (bulk / BULK_CFL + (1 - bulk) / DROP_CFL)


@formula
def is_behind(offset: Vec, inward: Vec) -> bool:
    """Tell whether an offset from a particle leads into the wall that it touches."""
    return dot(offset, inward) > PARTITION_DEPTH * length(inward)


@formula
def faces_back(x_ij: Vec, inward: Vec, back: Vec) -> bool:
    """Tell whether j's contact, whose ∇λ is `back`, is on the other side of the wall from i's."""
    is_opposed = -dot(inward, back) > PARTITION_COSINE * (length(inward) * length(back))
    return is_opposed and is_behind(x_ij, back)


@formula
def push_from_hit(start: Vec, end: Vec, share: float, normal: Vec) -> Vec:
    """Return the move that puts a path's end a skin before the face that it hit at `share`."""
    return normal * (SKIN + (1 - share) * dot(start - end, normal))


@formula
def push_from_skin(end: Vec, closest: Vec, distance: float) -> Vec:
    """Return the move that takes a point out of the skin round a surface's `closest` point."""
    if 0 < distance < SKIN_THRESHOLD * SKIN:
        return (end - closest) * (SKIN / distance - 1)
    return end * 0.0


@formula
def stopped_by_tank(end: Vec, velocity: Vec, room: Vec) -> Vec:
    """Take off any part of a velocity that leads into a wall which the particle has reached."""
    x = 0.0 if abs(end.x) >= room.x and end.x * velocity.x > 0 else velocity.x
    y = 0.0 if abs(end.y) >= room.y and end.y * velocity.y > 0 else velocity.y
    z = 0.0 if abs(end.z) >= room.z and end.z * velocity.z > 0 else velocity.z
    return vec(x, y, z)


@formula
def escape_spot(start: Vec, normal: Vec, attempt: int) -> Vec:
    """Return a place for a pinched particle to try, on a spiral in the plane of its gap."""
    east = cross(normal, vec(1.0, 0, 0) if abs(normal.x) < 0.7 else vec(0.0, 1, 0))
    east /= length(east)
    north = cross(normal, east)
    angle = GOLDEN_ANGLE * attempt
    radius = ESCAPE_SPIRAL[0] * attempt * (1 + attempt * attempt / ESCAPE_SPIRAL[1])
    # The rise lets a particle leave a groove or a pocket, which have no gap to follow.
    direction = east * math.cos(angle) + north * math.sin(angle) + normal * (attempt % 3 - 1.0)
    return start + direction * radius


@formula
def impulse_at(arm: Vec, push: Vec) -> Spatial:
    """Return Jᵀ, the impulse on a solid of a push at an arm from its origin."""
    return Spatial(push, cross(arm, push))


@formula
def rigid_response(inverse_mass: float, inverse_inertia: Matrix, impulse: Spatial) -> Spatial:
    """Return M⁻¹ times an impulse. The inverse inertia is given by its rows."""
    x, y, z = inverse_inertia
    torque = impulse.angular
    angular = vec(dot(x, torque), dot(y, torque), dot(z, torque))
    return Spatial(impulse.linear * inverse_mass, angular)


@formula
def bounded(q: float, closing: float, least: float) -> float:
    """Bound an impulse. Liquid may close its gaps before q turns positive, but never expands."""
    return max(q + closing, min(q, ZERO), least)
