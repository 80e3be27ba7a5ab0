"""The shape of a drop: a ball, which is flattened where it lies on a wall."""

import math
from typing import NamedTuple

from .....solver.definitions.arrays import Floats
from .....solver.numerics.simd.access import load
from .....solver.numerics.simd.compiler import helper
from .....solver.numerics.simd.vectors import Vec, cross, dot, saturate, squared


class Drops(NamedTuple):
    """The ellipsoids round d drops' meshes, in solver units. The passes move and shrink them.

    Each is a ball that is scaled by `height` along `normal`, and by 1/√height across it.
    """

    centre: Floats  # (d, 3)
    radius: Floats  # (d,) 0 for one that has shrunk to nothing
    normal: Floats  # (d, 3)
    height: Floats  # (d,) 1 for a free drop


@helper
def extent(drops: Drops, i: int, direction: Vec) -> float:
    """Return how far a drop reaches along a unit vector u: r √(h² (u·n)² + (1 − (u·n)²) / h)."""
    height = drops.height[i]
    if height == 1:
        return drops.radius[i]
    along = dot(direction, load(drops.normal, i)) ** 2
    return drops.radius[i] * math.sqrt(height * height * along + (1 - along) / height)


@helper
def unflattened(arm: Vec, normal: Vec, height: float) -> Vec:
    """Take an offset from a drop's centre to the space in which the drop is a ball."""
    if height == 1:
        return arm
    across = math.sqrt(height)
    return arm * across + normal * (dot(arm, normal) * (1 / height - across))


@helper
def distance_to_face(a: Vec, b: Vec, c: Vec) -> float:
    """Return the distance from the origin to the triangle with these corners."""
    normal = cross(b - a, c - a)
    least = math.inf
    for tail, head in ((a, b), (b, c), (c, a)):
        if dot(cross(tail, head), normal) <= 0:
            edge = head - tail
            foot = tail + edge * saturate(-dot(tail, edge) / (squared(edge) + 1e-30))
            least = min(least, squared(foot))
    return math.sqrt(least if least < math.inf else dot(a, normal) ** 2 / squared(normal))
