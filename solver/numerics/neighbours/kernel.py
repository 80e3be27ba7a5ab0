"""The SPH smoothing kernels W, with lengths in spacings and a support of h = 2.

A kernel gradient is given by its slope g, for which ∇W(x) = g·x.
"""

import math

from ...definitions import parameters
from ..simd.compiler import formula, primitive
from ..simd.vectors import Lanes, Vec, dot, maximum, root


@primitive
def distance_from(squared_distance: Lanes) -> Lanes:
    """Return r, kept from 0. A shader gets both r and 1/r from one `inverseSqrt`."""
    return maximum(root(squared_distance), 1e-3)


@primitive
def over_distance(value: Lanes, squared_distance: Lanes) -> Lanes:
    return value / distance_from(squared_distance)


@formula
def cubic_spline(squared_distance: Lanes) -> tuple[Lanes, Lanes]:
    """Return W(r) = ((2 − r)₊³ − 4 (1 − r)₊³) / 4π (Monaghan 1992), and its slope."""
    r = distance_from(squared_distance)
    outer, inner = maximum(2.0 - r, 0.0), maximum(1.0 - r, 0.0)
    outer2, inner2 = outer * outer, 4.0 * inner * inner
    value = (outer2 * outer - inner2 * inner) * (0.25 / math.pi)
    return value, over_distance((inner2 - outer2) * (0.75 / math.pi), squared_distance)


@formula
def plane_integral(distance: float) -> tuple[float, float]:
    """Return the spline's integral ∫ₛ 2πr W(r) dr over a plane at a distance s, and its d/ds."""
    outer, inner = max(2.0 - distance, 0.0), max(1.0 - distance, 0.0)
    outer3, inner3 = outer * outer * outer, inner * inner * inner
    value = outer3 * outer * (0.25 - 0.1 * outer) - inner3 * inner * (0.5 - 0.4 * inner)
    return value, -0.5 * distance * (outer3 - 4.0 * inner3)


@formula
def poly6(squared_distance: Lanes) -> Lanes:
    """Return W ∝ (h² − r²)³, PBF's kernel for the density (Macklin & Müller 2013)."""
    reach = maximum(parameters.SUPPORT**2 - squared_distance, 0.0)
    return reach * reach * reach * (1 / parameters.POLY6_SUM)


@formula
def spiky(squared_distance: Lanes) -> Lanes:
    """Return the slope g ∝ −(h − r)²/r of PBF's kernel for gradients."""
    reach = maximum(parameters.SUPPORT - distance_from(squared_distance), 0.0)
    return over_distance(reach * reach * (-1 / parameters.SPIKY_SUM), squared_distance)


@formula
def laplacian_term(x_ij: Vec, u_ij: Vec, slope: Lanes) -> Vec:
    """Return a pair's part of ∇²u = 10 Σ_j (u_ij·x_ij)/|x_ij|² ∇W_ij (Monaghan 2005)."""
    squared = dot(x_ij, x_ij) + parameters.LAPLACIAN_REGULARISER
    return x_ij * (parameters.LAPLACIAN_FACTOR * dot(u_ij, x_ij) * slope / squared)
