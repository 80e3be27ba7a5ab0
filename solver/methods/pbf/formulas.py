"""The formulas of position based fluids (Macklin & Müller 2013), for both devices."""

from ...definitions.parameters import POLY6_SUM, SUPPORT
from ...numerics.neighbours.kernel import poly6, spiky
from ...numerics.simd.compiler import formula
from ...numerics.simd.vectors import Lanes, Vec, dot, length, maximum, minimum
from .method import Xsph
from .parameters import PBF_ARTIFICIAL_REFERENCE, PBF_BOUNDARY_SCALE, PBF_FREE_SLIP, PBF_MAX_PROBE

_AT_ONE_SPACING = ((SUPPORT**2 - 1) / PBF_ARTIFICIAL_REFERENCE) ** 12  # (W(1)/W(Δq))⁴


@formula
def xsph_term(x_ij: Vec, v_ji: Vec, impulses: Lanes, density: Lanes, given: Xsph) -> Vec:
    """Return c·v_ji W_ij − (q_i + q_j + s_ij) ∇W_ij, given q_i + q_j and the pair's greater ρ.

    c rises for a pair that slips fast, and stays under 1/ρ, or a clump would overshoot. The
    artificial pressure s = k·dt (W(r)/W(Δq))⁴ is cut to nothing at one spacing, so that it parts
    clumps without swelling the liquid.
    """
    r2 = dot(x_ij, x_ij)
    c = maximum(dot(v_ji, v_ji) * given.slip_damping - PBF_FREE_SLIP**2, given.xsph)
    c = minimum(c, 1.0 / density)
    ratio = poly6(r2) * (POLY6_SUM / PBF_ARTIFICIAL_REFERENCE**3)
    ratio *= ratio
    s = given.artificial_pressure * maximum(ratio * ratio - _AT_ONE_SPACING, 0.0)
    return v_ji * (c * poly6(r2)) - x_ij * ((impulses + s) * spiky(r2))


@formula
def probe_of(x: Vec, velocity: Vec, dt: float) -> Vec:
    """Pick where solids are evaluated: at most half way, and too near to have crossed one.

    With the probe at either end of the step, particles along a tank's edges would oscillate.
    """
    return x + velocity * min(dt / 2, PBF_MAX_PROBE / (length(velocity) + 1e-9))


@formula
def poly6_density(weights: float, at_probe: float, inward: Vec, past_probe: Vec) -> float:
    """Return ρ from the others' `weights`, and from the solids' λ and ∇λ at the probe."""
    boundary = max(at_probe + dot(inward, past_probe), 0.0)
    return weights + SUPPORT**6 / POLY6_SUM + PBF_BOUNDARY_SCALE * boundary
