"""Vorticity confinement (Zhu et al.; Fedkiw et al. 2001), made the same at any size and spacing.

The acceleration is ε·(N × ω), with ω = ∇ × v and N = ∇|ω|/|∇|ω||. ε is a share of the speed of
long waves, √(g·depth). The curl is taken on a grid whose cells are a share of the depth: taken
among the particles, it would stir eddies that shrink with the spacing.
"""

from ...numerics.simd.compiler import formula
from ...numerics.simd.matrices import Matrix
from ...numerics.simd.vectors import Vec, cross, length, vec

Two = tuple[float, float]


@formula
def change_over_cell(values: Matrix, masses: Vec) -> Vec:
    """Return the mean of the two differences along three nodes, each weighted by its liquid."""
    low, here, high = values
    before, after = min(masses.y, masses.x), min(masses.y, masses.z)
    return ((here - low) * before + (high - here) * after) / (before + after + 1e-9)


@formula
def curl_of(dx: Vec, dy: Vec, dz: Vec, pitch: float) -> Vec:
    """Return ω, from the velocity's changes over a cell along each axis."""
    return vec(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x) / pitch


@formula
def confinement(curl: Vec, gradient: Vec, froude: float, strengths: Two, limits: Two) -> Vec:
    """Return ε·(N × ω), for the `gradient` of |ω|. Each part of ε fades out at a Froude number."""
    first = strengths[0] * max(1 - (froude / limits[0]) ** 2, 0.0)
    second = strengths[1] * max(1 - (froude / limits[1]) ** 2, 0.0)
    return cross(gradient, curl) * ((first + second) / (length(gradient) + 1e-9))
