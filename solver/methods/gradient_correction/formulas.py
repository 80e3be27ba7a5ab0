"""An explicit kernel gradient correction for WCSPH and PBF, while liquid touches a free body.

SPH's pressure force is the divergence of p·M, where M_i = −Σ_j x_ij ⊗ ∇W_ij is the identity only on
average. Shear makes M anisotropic in the way that resists it. That spurious shear stiffness damps
waves, and holds nearly weightless bodies in mid-water. Taking p·dev(M) off is the first-order term
of Bonet & Lok's (1999) kernel gradient correction.
"""

from typing import NamedTuple

from ...devices.step import BaseStep
from ...numerics.simd.compiler import formula
from ...numerics.simd.matrices import rolled
from ...numerics.simd.vectors import Vec, dot, length, saturate
from .parameters import (
    CORRECTION_AT_REST,
    CORRECTION_BOUNDARY_RAMP,
    CORRECTION_DENSITY_RAMP,
    CORRECTION_IN_FLOW,
    FLOWING_SPEED,
    WALL_DISTANCE_FIT,
)


class Strengths(NamedTuple):
    at_rest: float  # the share of p·dev(M) to take off, times dt
    in_flow: float
    flowing_speed: float  # above which a particle starts to count as flowing


def strengths(step: BaseStep, dt: float) -> Strengths:
    flowing_speed = FLOWING_SPEED * step.scales.characteristic_speed + 1e-9
    return Strengths(CORRECTION_AT_REST * dt, CORRECTION_IN_FLOW * dt, flowing_speed)


class ShearStress(NamedTuple):
    diagonal: Vec  # σ's (xx, yy, zz)
    on_solids: float  # q = −n·σ·n
    off_diagonal: Vec  # its (xy, yz, zx)


@formula
def shear_strength(
    given: Strengths, velocity: Vec, is_by_immersed: bool, density: float, lambda_i: float
) -> float:
    """Return the share of p·dev(M) to take off, times dt. It rises from `at_rest` to `in_flow`.

    At the surface and in corners, M is anisotropic for lack of neighbours, so the share fades.
    """
    interior = saturate(CORRECTION_DENSITY_RAMP[0] * density + CORRECTION_DENSITY_RAMP[1])
    interior *= saturate(CORRECTION_BOUNDARY_RAMP[0] * lambda_i + CORRECTION_BOUNDARY_RAMP[1])
    flowing = 1.0 if is_by_immersed else saturate(length(velocity) / given.flowing_speed - 1)
    return (given.at_rest + (given.in_flow - given.at_rest) * flowing) * interior


@formula
def shear_stress(
    squares: Vec, products: Vec, inward: Vec, lambda_i: float, strength: float
) -> ShearStress:
    """Return σ = strength·dev(M), from the neighbours' part of M and the solids' ∇λ and λ.

    A wall at distance y pushes only along its normal n, so it adds y|∇λ| n⊗n to M, and nothing
    along itself. Any other share would act as a tension in the wetted surface, which sheds bodies.
    """
    size = length(inward) + 1e-9
    distance = WALL_DISTANCE_FIT[0] - WALL_DISTANCE_FIT[1] * lambda_i
    n = inward / size
    diagonal = squares + n * n * (size * distance)
    off_diagonal = products + n * rolled(n) * (size * distance)
    diagonal -= (diagonal.x + diagonal.y + diagonal.z) / 3
    on_solids = -strength * dot(n, diagonal * n + off_diagonal * rolled(n) * 2.0)
    return ShearStress(diagonal * strength, on_solids, off_diagonal * strength)


@formula
def sheared(diagonal: Vec, off_diagonal: Vec, x: Vec) -> Vec:
    """Return σ·x."""
    return diagonal * x + off_diagonal * rolled(x) + rolled(rolled(off_diagonal * x))
