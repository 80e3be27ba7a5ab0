"""DFSPH's kernel correction and stress, for both devices.

With M = −Σ_j x_ij ⊗ ∇W_ij, and T the same moment of the walls, the correction

    B = (s·I − T) M⁻¹

makes Σ_j (u_i − u_j)·B∇W_ij + u_i·b_i exact for every linear flow that slides along the walls
(after Bonet & Lok 1999). So the pressure has no shear stiffness. The scale s changes no flow, only
the unit of a particle's pressure; it keeps B nearest to I.
"""

import math
from typing import NamedTuple

from ...numerics.simd.compiler import formula
from ...numerics.simd.matrices import (
    Matrix,
    added,
    applied,
    plus_identity,
    product,
    scaled,
    squared_norm,
    symmetric_inverse,
    trace,
    transposed,
)
from ...numerics.simd.vectors import Vec, saturate, squared
from .method import Prediction
from .parameters import (
    CORRECTION_FULL_MOMENT,
    DAMPING_IN_FLOW,
    DAMPING_OF_JITTER,
    MAX_DENSITY_FEEDBACK_ERROR,
    MAX_WALL_CORRECTION,
    MIN_INVERSE_ALPHA,
    MOMENT_REGULARISER,
    SURFACE_DENSITY_GAIN,
    WALL_CORRECTION_CROWDING,
)


class Moments(NamedTuple):
    """A particle's sums over its neighbours."""

    moment: Matrix  # M
    differences: Matrix  # Σ_j u_ji ⊗ ∇W_ij
    gradients: Vec  # Σ_j ∇W_ij
    norms: float  # Σ_j |∇W_ij|²
    variation: float  # Σ_j |g_ij| |u_ij|²


class Mixture(NamedTuple):
    """The liquids at a particle. All four are 1 if the scene's liquids are alike."""

    inverse_mass: float
    viscosity: float  # as a share of the greatest
    least_mass: float  # among its neighbours
    mean_inverse_mass: float  # of its neighbours


class Fit(NamedTuple):
    inverse: Matrix  # M⁻¹
    faded_inverse: Matrix
    is_full: bool  # whether it has not faded at all
    velocity_gradient: Matrix  # A = ∇u


class Balance(NamedTuple):
    """What the last pressure and the viscosity do to a particle, before the solve."""

    stress: Matrix  # S
    damping: float  # κ·dt
    impulse: float  # q
    least_impulse: float


@formula
def linear_fit(sums: Moments) -> Fit:
    """Fit the velocity gradient A = (Σ_j u_ji ⊗ ∇W_ij) M⁻¹, in 1/s, by least squares.

    In a sheet, a thread or a drop, M is singular. So M⁻¹ fades to 0 there, which takes B to I.
    """
    inverse = symmetric_inverse(plus_identity(sums.moment, MOMENT_REGULARISER))
    fullness = min(1 / (CORRECTION_FULL_MOMENT * trace(inverse)), 1.0)
    faded = scaled(inverse, fullness * fullness)
    return Fit(inverse, faded, fullness == 1, product(sums.differences, inverse))


@formula
def correction_less_identity(moment: Matrix, of_wall: Matrix, fit: Fit, touched: int) -> Matrix:
    """Return B − I = (s·I − F) M⁻¹, with F = M + T and s = tr F⁻¹ / |F⁻¹|²."""
    whole, inverse = moment, fit.inverse
    if touched == 1:
        whole = added(moment, of_wall)
        inverse = symmetric_inverse(plus_identity(whole, MOMENT_REGULARISER))
    lack = plus_identity(scaled(whole, -1.0), trace(inverse) / squared_norm(inverse))
    return product(lack, fit.faded_inverse)


@formula
def trusted(change: Matrix, touched: int, is_coupled: bool, density: float, share: float) -> Matrix:
    """Fade B − I at solids. T describes a crevice or a joint badly, and an error drives a current.

    Unless a free body is touched, only a `share` is left, and less where the liquid is crowded.
    The corrected constraint does not see crowding, so liquid would pile up in corners.
    """
    trust = saturate(2 - math.sqrt(squared_norm(change)) / MAX_WALL_CORRECTION) * (touched == 1)
    if not is_coupled:
        trust *= share * saturate(2 - (density - 1) / WALL_CORRECTION_CROWDING)
    return scaled(change, trust)


@formula
def balance_of(
    sums: Moments, fit: Fit, correction: Matrix, warm: float, mixture: Mixture, given: Prediction
) -> Balance:
    """Find S = q·B − ν·dt (A + Aᵀ) M⁻¹ + κ·dt·A, for Δu_j = g_ij (S x_ij − κ·dt·u_ij).

    So κ damps only the jitter that the best linear fit leaves (as in Ganzenmüller 2015), and it
    grows with that share of the variation. It goes by the lightest neighbour, which more would
    overshoot. Only liquid with a full neighbourhood can pull.
    """
    gradient = fit.velocity_gradient
    fitted = trace(product(transposed(gradient), sums.differences))
    jitter = saturate(1 - fitted / (sums.variation + 1e-20))
    damping = (DAMPING_IN_FLOW + DAMPING_OF_JITTER * jitter**4) * given.speed * given.dt
    damping *= mixture.least_mass
    least = -given.atmosphere * given.dt if fit.is_full else 0.0
    q = max(warm, least)
    strain_rate = added(gradient, transposed(gradient))
    viscous = scaled(strain_rate, -(given.viscosity * mixture.viscosity) * given.dt)
    stress = added(scaled(correction, q), scaled(gradient, damping))
    return Balance(added(stress, product(viscous, fit.faded_inverse)), damping, q, least)


@formula
def inverse_alphas(
    sums: Moments, correction: Matrix, wall: Vec, mixture: Mixture
) -> tuple[float, float]:
    """Return 1/α, the diagonal of the matrix, for the divergence solve and the density solve."""
    own = squared(applied(correction, sums.gradients) + wall) * mixture.inverse_mass
    both = own + sums.norms * mixture.mean_inverse_mass * squared_norm(correction) / 3
    plain = max(squared(sums.gradients + wall) + sums.norms, MIN_INVERSE_ALPHA)
    return max(both, MIN_INVERSE_ALPHA * mixture.inverse_mass), plain


@formula
def density_error_of(density: float, gradients: Vec, wall: Vec) -> float:
    """Return ρ − 1, counting the density that the air stands for at a free surface."""
    return density + SURFACE_DENSITY_GAIN * squared(gradients * 2.0 + wall) - 1


@formula
def source_term_of(density_error: float, feedback: float, by_solids: float) -> float:
    """Return feedback·(ρ − 1) − Σ_s u_s·b_s, where the sum is what the solids do.

    The density solve corrects only local errors, so the pressure sees to the volume as a whole.
    """
    most = MAX_DENSITY_FEEDBACK_ERROR
    return feedback * min(max(density_error, -most), most) + by_solids
