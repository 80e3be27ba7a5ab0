"""The eigenvectors of a symmetric 3 × 3 matrix, in closed form.

The matrix is given as its `diagonal`, and its `mixed` entries yz, zx and xy.
"""

import math

from ....solver.numerics.simd.compiler import helper, routine
from ....solver.numerics.simd.vectors import Vec, cross, dot, length, vec


@routine
def principal_axes(diagonal: Vec, mixed: Vec) -> tuple[Vec, Vec, Vec, Vec]:
    """Return the three eigenvalues in rising order, and the unit eigenvector of each.

    Two eigenvalues may be equal, and the cubic's roots then say nothing of their vectors. So only
    the one that lies farthest from the others is taken from the cubic, and the other two come from
    a rotation in the plane across its vector.
    """
    mean = (diagonal.x + diagonal.y + diagonal.z) / 3
    spread = math.sqrt((dot(diagonal - mean, diagonal - mean) + 2 * dot(mixed, mixed)) / 6)
    if spread < 1e-12:
        return diagonal, vec(1.0, 0.0, 0.0), vec(0.0, 1.0, 0.0), vec(0.0, 0.0, 1.0)
    x, y, z = _rows((diagonal - mean) / spread, mixed / spread)
    cosine = dot(x, cross(y, z)) / 2
    root = math.copysign(2 * math.cos(math.acos(min(abs(cosine), 1.0)) / 3), cosine)
    x, y, z = _rows((diagonal - mean) / spread - root, mixed / spread)
    apart = _longer(_longer(cross(x, y), cross(y, z)), cross(z, x))
    apart /= length(apart)

    u = _longer(vec(-apart.z, 0.0, apart.x), vec(0.0, apart.z, -apart.y))
    u /= length(u)
    v = cross(apart, u)
    uu, vv = _form(diagonal, mixed, u, u), _form(diagonal, mixed, v, v)
    uv = _form(diagonal, mixed, u, v)
    half_gap = math.sqrt((uu - vv) ** 2 / 4 + uv**2)
    lower, upper = (uu + vv) / 2 - half_gap, (uu + vv) / 2 + half_gap
    greater = _longer(u * (upper - vv) + v * uv, u * uv + v * (upper - uu))
    greater = greater / length(greater) if length(greater) > 1e-12 * spread else u
    lesser = cross(apart, greater)
    if cosine < 0:
        return vec(mean + spread * root, lower, upper), apart, lesser, greater
    return vec(lower, upper, mean + spread * root), lesser, greater, apart


@helper
def _rows(diagonal: Vec, mixed: Vec) -> tuple[Vec, Vec, Vec]:
    x = vec(diagonal.x, mixed.z, mixed.y)
    y = vec(mixed.z, diagonal.y, mixed.x)
    z = vec(mixed.y, mixed.x, diagonal.z)
    return x, y, z


@helper
def _form(diagonal: Vec, mixed: Vec, left: Vec, right: Vec) -> float:
    x, y, z = _rows(diagonal, mixed)
    return dot(left, vec(dot(x, right), dot(y, right), dot(z, right)))


@helper
def _longer(first: Vec, second: Vec) -> Vec:
    return first if dot(first, first) >= dot(second, second) else second
