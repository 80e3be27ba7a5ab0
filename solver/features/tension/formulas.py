"""Surface tension: Laplace's pressure from the curvature (Brackbill et al. 1992), and cohesion.

The curvature gives drops their shape and their period, but is blind to single particles. Those are
held by the energy of missing neighbours, Σ_i (1 − m_i)₊²/2 for the colour field
m_i ∝ Σ_j (1 − r²/4)², of which the bulk has none. Alone, that would set the surface into a crust.
"""

from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import Lanes, Vec, dot, length, maximum, root
from .parameters import (
    COLOUR_BOUNDARY_SCALE,
    COLOUR_SUM,
    CURVATURE_REGULARISER,
    MAX_COLOUR_DEFICIT,
    NORMAL_NOISE,
)


@formula
def nearness_of(x_ij: Vec) -> Lanes:
    """Return (1 − r²/4)₊, for a pair that is r spacings apart."""
    return maximum(1.0 - dot(x_ij, x_ij) * 0.25, 0.0)


@formula
def surface_normal(slopes: Vec, boundary_gradient: Vec) -> Vec:
    """Return n = −∇m less its noise. Solids count as liquid, so it meets them at a right angle."""
    n = slopes / COLOUR_SUM - boundary_gradient
    return n * (1 - NORMAL_NOISE / length(n) if length(n) > NORMAL_NOISE else 0.0)


@formula
def colour_deficit(count: float, boundary_density: float) -> float:
    """Return (1 − m)₊, for the `count` Σ_j (1 − r²/4)²."""
    deficit = 1 - count / COLOUR_SUM - COLOUR_BOUNDARY_SCALE * boundary_density
    return min(max(deficit, 0.0), MAX_COLOUR_DEFICIT)


@formula
def curvature_terms(x_ij: Vec, n_i: Vec, n_j: Vec) -> tuple[Lanes, Lanes]:
    """Return a neighbour's part of the covariance and the variance that fit κ = ∇·n̂."""
    out = n_i / (length(n_i) + 1e-9)
    along = x_ij - out * dot(x_ij, out)
    nearness = nearness_of(x_ij)
    return dot(n_j, along) * nearness, dot(along, along) * root(dot(n_j, n_j)) * nearness


@formula
def tension_kick(
    n_i: Vec, pulls: Vec, covariance: float, variance: float, gains: tuple[float, float]
) -> Vec:
    """Return Δv_i = −laplace·κ_i n_i − cohesion Σ_j (deficit_i + deficit_j)(1 − r²/4) x_ij.

    `pulls` is that sum. κ is fitted to the neighbours in the surface, by least squares.
    """
    laplace, cohesion = gains
    curvature = 2 * covariance / (variance + CURVATURE_REGULARISER)
    return pulls * -cohesion - n_i * (curvature * laplace)
