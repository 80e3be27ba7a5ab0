"""What a solid adds to a particle's density. Its samples give λ = Σ_b Ψ_b W(2 |x − x_b|).

The sum ripples from sample to sample. Under pressure, particles lodge in the ripples, and the wall
grips them. So over a flat face the sum gives way to its mean, the integral over a plane. A curved
face keeps the sum, since its normals are the gradient of no field, and would spin the liquid up.
"""

import math
from typing import NamedTuple

from ..definitions import parameters
from ..definitions.arrays import Ints
from ..numerics.neighbours.kernel import cubic_spline, plane_integral
from ..numerics.simd.access import append, gather, lanes_below, load, load_lanes, store_lanes
from ..numerics.simd.compiler import formula, helper, routine
from ..numerics.simd.matrices import Matrix, added, outer, product, scaled, symmetric, transposed
from ..numerics.simd.vectors import (
    WIDTH,
    Vec,
    absolute,
    dot,
    length,
    maximum,
    minimum,
    saturate,
    total,
    vec,
    zero_lanes,
    zero_vecs,
)
from .placement import Pose, to_tank_axes
from .samples import VOLUME, Samples


class Share(NamedTuple):
    """The part of a particle's kernel that a solid fills."""

    density: float  # λ
    gradient: Vec  # ∇λ, which points into the solid
    moment: Matrix  # T = distance·|∇λ|·n ⊗ n


class Wall(NamedTuple):
    """The samples that face a point from one side. Means are weighted by the kernel's slope."""

    density: float  # their λ
    volume: float  # the Ψ of one of them
    weight: float  # their −∇λ, over `offset`
    offset: Vec  # the point's mean offset from the samples
    up: Vec  # the faces' mean normal, towards the point
    height: float  # the point's mean height over the faces
    normal_variance: float  # about half the variance of the faces' angles


@helper
def boundary_density(samples: Samples, point: Vec, listed: Ints, count: int) -> Share:
    """Sum the listed samples at a float32 point in the solid's coordinates. The list is used up."""
    a, count = _next_wall(samples, point, listed, count, parameters.WALL_COSINE)
    if not count:
        return _wall_share(a, a.offset)
    b, count = _next_wall(samples, point, listed, count, parameters.WALL_COSINE)
    return _corner_share(a, b, _next_wall(samples, point, listed, count, -2.0)[0])


@routine
def _next_wall(
    samples: Samples, point: Vec, listed: Ints, count: int, least_cosine: float
) -> tuple[Wall, int]:
    """Sum the samples that face the way the first does. The others stay listed, and are counted."""
    first = load(samples.normals, listed[0])
    first_volume = samples.points[listed[0], VOLUME]
    first *= math.copysign(1.0, dot(point - load(samples.points, listed[0]), first))
    densities, weights, heights = zero_lanes(), zero_lanes(), zero_lanes()
    others = 0
    from_samples, from_faces = zero_vecs(), zero_vecs()
    for k in range(0, count, WIDTH):
        x_b, volume = gather(samples.points, listed, k)
        x_ib = point - x_b
        normal = gather(samples.normals, listed, k)[0]
        signed_height = dot(x_ib, normal)
        height = maximum(signed_height, -signed_height)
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
    sums = total(weights), total(from_samples), total(from_faces), total(heights), 0.0
    return _averaged(Wall(total(densities), first_volume, *sums)), others


@formula
def _averaged(sums: Wall) -> Wall:
    """Turn a wall's weighted sums into its means."""
    density, volume, weight, offset, up, height, _ = sums
    mean = 1 / (weight + 1e-12)
    variance = 1 - length(up) / (height + 1e-12)
    up /= length(up) + 1e-12
    return Wall(density, volume, weight, offset * mean, up, height * mean, variance)


@formula
def _past_corner(wall: Wall, other: Wall, offset: Vec) -> Vec:
    """Correct a wall's offset, as if it went on behind another that it meets in a hollow corner."""
    apart = other.offset - wall.offset
    if min(dot(apart, other.up), -dot(apart, wall.up)) > parameters.CORNER_CLEARANCE:
        across = other.up - wall.up * dot(other.up, wall.up)
        return offset - across * (dot(offset, across) / (dot(across, across) + 1e-3))
    return offset


@formula
def _wall_share(wall: Wall, offset: Vec) -> Share:
    """Return λ = f·λ_plane + (1 − f)·λ_samples for a wall of flatness f, and its ∇λ and T.

    f falls from 1 to 0 as the normals vary, and at the rim, where the offset has a part along the
    wall. An offset that is longer than the height shows that the wall is convex.

    A flow that slides round a convex wall is not linear: towards the wall, its normal speed falls
    ever faster. The linear fit then meets zero inside the solid, and T takes the distance to there.
    """
    above = dot(offset, wall.up)
    at_rim = length(offset - wall.up * above) / (parameters.RIM_OFFSET * wall.volume + 1e-9)
    flat = saturate(2 - max(at_rim, wall.normal_variance / parameters.FLAT_NORMAL_VARIANCE))
    plane, slope = plane_integral(2 * above)
    gradient = wall.up * (flat * 2 * slope) - wall.offset * (wall.weight * (1 - flat))
    distance = flat * above + (1 - flat) * length(wall.offset)
    convex = distance - wall.height
    # In a hollow, the offset is as much too short as the height is too long.
    distance += max(
        min(parameters.CONVEX_DISTANCE_GAIN * convex, parameters.MAX_CONVEX_DISTANCE), -convex / 2
    )
    moment = outer(gradient, gradient * (distance / (length(gradient) + 1e-12)))
    return Share(flat * plane + (1 - flat) * wall.density, gradient, moment)


@formula
def _united(a: Share, b: Share) -> Share:
    """Combine two shares as λ = 1 − (1 − λ_a)(1 − λ_b). ∇λ and T follow by the product rule."""
    by_a, by_b = 1 - b.density, 1 - a.density
    moment = added(scaled(a.moment, by_a), scaled(b.moment, by_b))
    return Share(1 - by_a * by_b, a.gradient * by_a + b.gradient * by_b, moment)


@formula
def _corner_share(a: Wall, b: Wall, c: Wall) -> Share:
    """Each wall of a corner is summed alone, and λ = 1 − Π (1 − λ_wall), as for the tank."""
    first = _wall_share(a, _past_corner(a, c, _past_corner(a, b, a.offset)))
    second = _wall_share(b, _past_corner(b, c, _past_corner(b, a, b.offset)))
    third = _wall_share(c, _past_corner(c, b, _past_corner(c, a, c.offset)))
    return _united(_united(first, second), third)


@formula
def turned_share(pose: Pose, local: Share) -> Share:
    """Express a share that was found in a solid's coordinates along the tank's axes."""
    rows = pose.x, pose.y, pose.z
    moment = product(transposed(rows), product(local.moment, rows))
    return Share(local.density, to_tank_axes(pose, local.gradient), moment)


@formula
def plane_share(point: Vec, closest: Vec, distance: float) -> Share:
    """Return λ = `plane_integral`(2d), for a plane at a distance of d spacings, and its ∇λ and T.

    A deforming solid would need new samples in each step, so its nearest face is taken as a plane.
    """
    density, slope = plane_integral(2 * distance)
    gradient = (point - closest) * (2 * slope / distance)
    return Share(density, gradient, outer(closest - point, gradient))


@formula
def _wall_pair(x: float, half: float) -> tuple[float, float]:
    """Return the part of the kernel that two facing walls leave to liquid, and their dλ/dx."""
    below, below_slope = plane_integral(2 * (half + x))
    above, above_slope = plane_integral(2 * (half - x))
    return 1 - below - above, 2 * (below_slope - above_slope)


@formula
def tank_share(point: Vec, half: Vec) -> Share:
    """Integrate over the tank's walls. They have no samples, so that a tank's size costs nothing.

    λ = 1 − Π (1 − λ_axis), which counts the space behind an edge or a corner once.
    """
    x, dx = _wall_pair(point.x, half.x)
    y, dy = _wall_pair(point.y, half.y)
    z, dz = _wall_pair(point.z, half.z)
    gradient = vec(dx * y * z, x * dy * z, x * y * dz)
    gaps = half - absolute(point)
    return Share(1 - x * y * z, gradient, symmetric(gaps * absolute(gradient), gaps * 0.0))


@formula
def overlap_factors(to_near: Vec, near: float, to_far: Vec, far: float) -> tuple[float, float]:
    """Return what is left of the nearer solid's ∇λ, and of the further one's ∇λ and λ.

    Two solids may hide the same space, as a floor modelled on the tank's own does. If they face the
    same way, the nearer hides the other. Across a corner, their shares multiply.
    """
    cosine = dot(to_near, to_far) / (length(to_near) * length(to_far) + 1e-12)
    visible = 1 - min(2 * max(cosine, 0.0) ** 2, 1.0)
    across = 1 - cosine * cosine
    return 1 - across * visible * far, visible * (1 - across * near)
