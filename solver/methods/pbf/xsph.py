"""PBF's forces, fused into one pass: gravity, XSPH, artificial pressure and the warm start."""

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import POLY6_SUM, SUPPORT
from ...devices.cpu.step import Step, borrows_lane
from ...numerics.neighbours.kernel import poly6, spiky
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, store
from ...numerics.simd.compiler import parallel, prange
from ...numerics.simd.vectors import dot, maximum, minimum, total, vec, zero_lanes, zero_vecs
from .conditions import Xsph, pressure_kept, xsph_sweeps
from .parameters import PBF_ARTIFICIAL_REFERENCE, PBF_FREE_SLIP, PBF_WARM_START

_AT_ONE_SPACING = ((SUPPORT**2 - 1) / PBF_ARTIFICIAL_REFERENCE) ** 12  # (W(1)/W(Δq))⁴


@borrows_lane(position="q, the warm start's pressure impulse", velocity="the density")
def predict(step: Step) -> None:
    particles, near, units, dt = step.particles, step.near, step.units, step.dt
    (sweeps, coefficients), position = xsph_sweeps(step), particles.position
    given = near.pairs, near.contacts.total, coefficients
    if (kept := pressure_kept(step)) < 1:
        particles.pressure *= np.float32(kept)
    weights = step.scratch["poly6_sums"] = np.empty_like(near.density)
    position[:, 3] = particles.pressure * np.float32(PBF_WARM_START * dt / sweeps)
    for _ in range(sweeps):
        particles.velocity[:, 3], result = near.density, np.empty_like(position)
        _sweep(
            position,
            particles.velocity,
            *given,
            units.gravity.vector * dt / sweeps,
            result,
            weights,
        )
        particles.velocity = result


@parallel
def _sweep(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    boundary: Floats,
    coefficients: Xsph,
    fall: Floats,
    result: Floats,
    weights: Floats,
) -> None:
    """v_i + fall + Σ_j c (v_j − v_i) W_ij − Σ_j (q_i + q_j + s_ij) ∇W_ij − q_i ∇λ_i.

    `fall` (3,) is gravity's. c rises for a pair that slips fast, and stays under 1/ρ, or a clump
    would overshoot. The artificial pressure s = k·dt (W(r)/W(Δq))⁴ (Macklin & Müller 2013) is cut
    to nothing at one spacing, so that it parts clumps without swelling the liquid. `weights` (n,)
    gets Poly6 summed over the others.
    """
    (row, other, _), (xsph, slip_damping, artificial) = pairs, coefficients
    for i in prange(len(position)):
        x_i, q_i, v_i, change = load(position, i), position[i, 3], load(velocity, i), zero_vecs()
        summed = zero_lanes()
        for k in row_of(row, i):
            (x_j, q_j), (v_j, rho_j) = gather(position, other, k), gather(velocity, other, k)
            x_ij, v_ji = x_i - x_j, v_j - v_i
            r2 = dot(x_ij, x_ij)
            c = maximum(dot(v_ji, v_ji) * slip_damping - PBF_FREE_SLIP**2, xsph)
            c = minimum(c, 1.0 / maximum(rho_j, max(velocity[i, 3], 1.0)))
            ratio = poly6(r2) * (POLY6_SUM / PBF_ARTIFICIAL_REFERENCE**3)
            ratio *= ratio
            s = artificial * maximum(ratio * ratio - _AT_ONE_SPACING, 0.0)
            change += v_ji * (c * poly6(r2)) - x_ij * ((q_i + q_j + s) * spiky(r2))
            summed += minimum(poly6(r2), r2 * 1e9)  # Rows are padded with the particle itself.
        weights[i] = total(summed)
        pushed = v_i + total(change) - load(boundary, i) * q_i
        store(result, i, pushed + vec(fall[0], fall[1], fall[2]))
