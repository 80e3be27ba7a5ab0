"""Shear stress within the liquid: viscosity, and two corrections for its being made of particles.

Jitter. Particles under pressure vibrate about their places. A hyperviscosity, −κ∇⁴v, damps motion
on the scale of a spacing and hardly touches larger eddies and waves.

False stiffness. SPH's pressure force is the divergence of p·M, where M_i = −Σ_j x_ij ⊗ ∇W_ij is the
identity only on average. Shearing makes M lopsided in the way that resists it, so plain SPH is a
soft jelly: it sloshes too fast, damps waves, and holds nearly weightless bodies in mid-water.
Taking the lopsided part off is the first-order term of Bonet & Lok's (1999) corrected gradient.

A wall at distance y pushes only along its normal n, so it adds y|∇λ| n⊗n to M, and nothing along
itself. Any other share would act as a tension in the wetted surface, which sheds bodies.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...model.particles import Particles
from ...neighbours.search import Pairs, row_of
from ...simd.access import gather, load, load_lanes, store
from ...simd.compiler import helper, parallel, prange
from ...simd.vectors import Lanes, Vec, dot, length, no_vecs, total, vec
from ...solids.placement import overlaps
from ..backend import Neighbourhood

LARGEST_VISCOUS = 0.1  # The most that one explicit sweep can take of ν·dt,
LARGEST_HYPERVISCOUS = 0.006  # and of κ·dt.
# Pair forces act along the line between particles, which shear into layers where few pairs cross
# at a slant. So the Laplacian gives 0.71 of the shear stress on a lattice, and about 0.8 in a flow.
SHEAR_GAIN = 1.25


class Strengths(NamedTuple):
    """Each already multiplied by the step."""

    viscous: float  # ν·dt
    hyperviscous: float  # κ·dt
    eased: float  # a share, not so multiplied: what dense, flowing liquid is spared of κ
    softening: float  # the share of the false stiffness to take off, times dt
    loosening: float  # the same, where the liquid flows or is loose
    lively: float  # a speed, not so multiplied: at twice this, liquid wholly flows


def apply_stresses(
    particles: Particles, near: Neighbourhood, strengths: Strengths, loose: Floats, kick: Floats
) -> Floats:
    """Change the velocities by the stresses, plus `kick` (3,). Both momenta are kept.

    `loose` (2, 3) holds the corners of the box in which the liquid is loose. Returns the pressure
    impulses (n,) that the stresses put on solids.
    """
    position, velocity, wall = particles.position, particles.velocity, near.contacts.wall
    fields = smooth, normal, shear = [np.empty_like(position) for _ in range(3)]
    pressure, density = particles.pressure, near.density
    _measure(position, velocity, pressure, near.pairs, density, wall, strengths, loose, *fields)
    _apply(position, velocity, near.pairs, wall, smooth, normal, shear, kick)
    return normal[:, 3]


@helper
def laplacian_term(x_ij: Vec, u_ij: Vec, slope: Lanes) -> Vec:
    """A pair's part of ∇²u = 10 Σ_j (u_ij·x_ij)/|x_ij|² ∇W_ij (Monaghan 2005)."""
    return x_ij * (10.0 * dot(u_ij, x_ij) * slope / (dot(x_ij, x_ij) + 0.01))


@helper
def _clamped(share: float) -> float:
    return min(max(share, 0.0), 1.0)


@helper
def _rolled(a: Vec) -> Vec:
    return vec(a.y, a.z, a.x)


@parallel
def _measure(
    position: Floats,
    velocity: Floats,
    pressure: Floats,
    pairs: Pairs,
    density: Floats,
    wall: Floats,
    strengths: Strengths,
    loose: Floats,
    smooth: Floats,
    normal: Floats,
    shear: Floats,
) -> None:
    """smooth = ν·dt·v − κ·dt·∇²v, and σ = softening·p·dev(M) as (xx, yy, zz) and (xy, yz, zx).

    `normal`'s fourth lane gets the impulse on the wall, q = −n·σ·n.
    """
    row, other, slope = pairs
    viscous, hyperviscous, eased, softening, loosening, lively = strengths
    for i in prange(len(position)):
        x_i, v_i = load(position, i), load(velocity, i)
        laplacian, squares, products = no_vecs(), no_vecs(), no_vecs()
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            laplacian += laplacian_term(x_ij, v_i - gather(velocity, other, k)[0], g)
            squares -= x_ij * g * x_ij
            products -= x_ij * g * _rolled(x_ij)
        # A stream that is drawn out thin keeps all of κ, or it would part into plates.
        flow = _clamped(length(v_i) / lively - 1)
        kept = 1 - eased * flow * _clamped(10 * density[i] - 7)
        store(smooth, i, v_i * viscous - total(laplacian) * (hyperviscous * kept))
        inward, hidden = load(wall, i), wall[i, 3]
        size, distance = length(inward) + 1e-9, 0.725 - 1.5 * hidden
        n = inward / size
        diagonal = total(squares) + n * n * (size * distance)
        slant = total(products) + n * _rolled(n) * (size * distance)
        diagonal -= (diagonal.x + diagonal.y + diagonal.z) / 3
        # At the surface and in corners, M is lopsided because neighbours are missing.
        trust = _clamped(50 * density[i] - 49) * _clamped(5 - 20 * hidden)
        looseness = 1.0 if overlaps(loose, 0, x_i, x_i) else flow
        strength = (softening + (loosening - softening) * looseness) * trust * pressure[i]
        store(normal, i, diagonal * strength)
        store(shear, i, slant * strength)
        normal[i, 3] = -strength * dot(n, diagonal * n + slant * _rolled(n) * 2.0)


@parallel
def _apply(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    wall: Floats,
    smooth: Floats,
    normal: Floats,
    shear: Floats,
    kick: Floats,
) -> None:
    """Δv_i = kick + ∇²smooth_i + Σ_j (σ_i + σ_j)·∇W_ij − q_i ∇λ_i."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, change = load(position, i), no_vecs()
        smooth_i, normal_i, shear_i = load(smooth, i), load(normal, i), load(shear, i)
        for k in row_of(row, i):
            x_ij, g = x_i - gather(position, other, k)[0], load_lanes(slope, k)
            change += laplacian_term(x_ij, smooth_i - gather(smooth, other, k)[0], g)
            n, s = normal_i + gather(normal, other, k)[0], shear_i + gather(shear, other, k)[0]
            change += (n * x_ij + s * _rolled(x_ij) + _rolled(_rolled(s * x_ij))) * g
        outside = vec(kick[0], kick[1], kick[2]) - load(wall, i) * normal[i, 3]
        store(velocity, i, load(velocity, i) + total(change) + outside)
