"""What one solid's samples add to a particle's density: λ = Σ_b Ψ_b W(2 |x − x_b|).

The sum ripples from sample to sample. Under pressure, particles lodge in the ripples, and the wall
grips them. So over a flat face the sum gives way to its mean, the integral over a plane. A curved
face keeps the sum, since its normals are the gradient of no field, and would spin the liquid up.
"""

import math
from typing import NamedTuple

from ..definitions.arrays import Ints
from ..definitions.parameters import (
    CONVEX_DISTANCE_GAIN,
    CORNER_CLEARANCE,
    FLAT_NORMAL_VARIANCE,
    MAX_CONVEX_DISTANCE,
    RIM_OFFSET,
    WALL_COSINE,
)
from ..numerics.neighbours.kernel import cubic_spline, plane_integral
from ..numerics.simd.access import append, gather, lanes_below, load, load_lanes, store_lanes
from ..numerics.simd.compiler import helper, routine
from ..numerics.simd.matrices import Matrix, added, outer, scaled
from ..numerics.simd.vectors import (
    WIDTH,
    Vec,
    dot,
    length,
    maximum,
    minimum,
    total,
    zero_lanes,
    zero_vecs,
)
from .samples import Samples

Share = tuple[float, Vec, Matrix]  # λ, ∇λ and the moment T = distance·|∇λ|·n ⊗ n


class _Wall(NamedTuple):
    """The samples that face a point from one side. Means are weighted by the kernel's slope."""

    density: float  # their λ
    volume: float  # one's Ψ
    weight: float  # their −∇λ, over `offset`
    offset: Vec  # the point's mean, from the samples
    up: Vec  # the faces' mean normal, towards the point
    height: float  # the point's mean, over the faces
    normal_variance: float  # about half that of the faces' angles


@helper
def boundary_density(samples: Samples, point: Vec, listed: Ints, count: int) -> Share:
    """At a float32 point in the solid's frame, from the listed samples. The list is used up.

    Each wall of a corner is summed alone, and λ = 1 − Π (1 − λ_wall), as for the tank.
    """
    a, count = _next_wall(samples, point, listed, count, WALL_COSINE)
    if not count:
        return _share_of(a, a.offset)
    b, count = _next_wall(samples, point, listed, count, WALL_COSINE)
    c = _next_wall(samples, point, listed, count, -2.0)[0]
    first = _share_of(a, _past_corner(a, c, _past_corner(a, b, a.offset)))
    second = _share_of(b, _past_corner(b, c, _past_corner(b, a, b.offset)))
    third = _share_of(c, _past_corner(c, b, _past_corner(c, a, c.offset)))
    return _united(_united(first, second), third)


@routine
def _next_wall(
    samples: Samples, point: Vec, listed: Ints, count: int, least_cosine: float
) -> tuple[_Wall, int]:
    """Sum the samples that face the way the first does. The others stay listed, and are counted."""
    first, first_volume = load(samples.normals, listed[0]), samples.points[listed[0], 3]
    first *= math.copysign(1.0, dot(point - load(samples.points, listed[0]), first))
    densities, weights, heights, others = zero_lanes(), zero_lanes(), zero_lanes(), 0
    from_samples, from_faces = zero_vecs(), zero_vecs()
    for k in range(0, count, WIDTH):
        x_b, volume = gather(samples.points, listed, k)
        x_ib, normal = point - x_b, gather(samples.normals, listed, k)[0]
        signed_height = dot(x_ib, normal)
        height = maximum(signed_height, signed_height * -1.0)
        facing = dot(normal, first) * signed_height - least_cosine * height
        others = append(listed, others, lanes_below(facing, 0.0), load_lanes(listed, k))
        volume *= minimum(maximum(facing * 1e30 + 1.0, 0.0), 1.0)  # 0 for the others
        w, g = cubic_spline(4.0 * dot(x_ib, x_ib))
        weight = volume * g * -4.0
        densities += volume * w
        weights += weight
        heights += weight * height
        from_samples += x_ib * weight
        from_faces += normal * (weight * signed_height)
    store_lanes(listed, others, zero_lanes())
    mean, up = 1 / (total(weights) + 1e-12), total(from_faces)
    size, variance = length(up) + 1e-12, 1 - length(up) / (total(heights) + 1e-12)
    means = total(from_samples) * mean, up / size, total(heights) * mean, variance
    return _Wall(total(densities), first_volume, total(weights), *means), others


@routine
def _past_corner(wall: _Wall, other: _Wall, offset: Vec) -> Vec:
    """A wall's offset, as if the wall went on behind another that it meets in a hollow corner."""
    apart = other.offset - wall.offset
    if min(dot(apart, other.up), -dot(apart, wall.up)) > CORNER_CLEARANCE:
        across = other.up - wall.up * dot(other.up, wall.up)
        return offset - across * (dot(offset, across) / (dot(across, across) + 1e-3))
    return offset


@routine
def _share_of(wall: _Wall, offset: Vec) -> Share:
    """An offset along the wall shows its rim. One longer than the height shows that it is convex.

    A flow that slides round a convex wall is not linear: towards the wall, its normal speed falls
    ever faster. The linear fit then meets zero inside the solid, and T takes the distance to there.
    """
    above = dot(offset, wall.up)
    at_rim = length(offset - wall.up * above) / (RIM_OFFSET * wall.volume + 1e-9)
    flat = min(max(2 - max(at_rim, wall.normal_variance / FLAT_NORMAL_VARIANCE), 0.0), 1.0)
    plane, slope = plane_integral(2 * above)
    gradient = wall.up * (flat * 2 * slope) - wall.offset * (wall.weight * (1 - flat))
    distance = flat * above + (1 - flat) * length(wall.offset)
    convex = distance - wall.height
    # In a hollow, the offset is as much too short as the height is too long.
    distance += max(min(CONVEX_DISTANCE_GAIN * convex, MAX_CONVEX_DISTANCE), -convex / 2)
    moment = outer(gradient, gradient * (distance / (length(gradient) + 1e-12)))
    return flat * plane + (1 - flat) * wall.density, gradient, moment


@routine
def _united(a: Share, b: Share) -> Share:
    by_a, by_b = 1 - b[0], 1 - a[0]
    moment = added(scaled(a[2], by_a), scaled(b[2], by_b))
    return 1 - by_a * by_b, a[1] * by_a + b[1] * by_b, moment
