"""Surface tension: Laplace's pressure from the curvature (Brackbill et al. 1992), and cohesion.

The curvature gives drops their shape and their period, but is blind to single particles. Those are
held by the energy of missing neighbours, Σ_i (1 − m_i)₊²/2 for the colour field
m_i ∝ Σ_j (1 − r²/4)², of which the bulk has none. Alone, that would set the surface into a crust.
"""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.boundaries.coupling import of_fluid
from ...devices.cpu.step import Step
from ...model.materials import INVERSE_MASS, TENSION
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial, signed
from ...numerics.simd.vectors import (
    dot,
    length,
    maximum,
    minimum,
    root,
    total,
    zero_lanes,
    zero_vecs,
)
from .parameters import (
    COHESION,
    COLOUR_BOUNDARY_SCALE,
    COLOUR_SUM,
    CURVATURE_GAIN,
    CURVATURE_REGULARISER,
    MAX_COLOUR_DEFICIT,
    NORMAL_NOISE,
)


def find_kicks(step: Step) -> None:
    """Ahead of `apply`, so that its scratch is gone before the pressure solve takes its own."""
    if strength := step.materials.tension * step.interval:
        position, pairs, contacts = step.particles.position, step.near.pairs, step.near.contacts
        normal, kick = np.empty_like(position), np.empty_like(position)
        surface = np.empty(len(position), np.int32)
        _find_normals(position, pairs, contacts.total, normal)
        gains = CURVATURE_GAIN * strength, COHESION * strength
        _find_kicks(position, pairs, normal, *gains, kick, surface)
        if step.materials.is_mixed:
            kick[:, :3] *= step.fluid[:, TENSION, None]
        mean = _find_mean_kicks(pairs, contacts.touched, kick, surface)
        kicked = np.flatnonzero(surface >= 0)
        step.scratch["tension"] = kicked, kick.take(kicked, axis=0), surface[kicked], mean


def apply(step: Step) -> None:
    if kicks := step.scratch.pop("tension", None):
        _kick(step.particles.velocity, step.fluid, *kicks)


@parallel
def _find_normals(position: Floats, pairs: Pairs, boundary: Floats, normal: Floats) -> None:
    """n = −∇m less the noise, and the deficit (1 − m)₊ in the fourth column.

    Solids count as liquid, so it meets them at a right angle.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, counts, slopes = load(position, i), zero_lanes(), zero_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            nearness = maximum(1.0 - dot(x_ij, x_ij) * 0.25, 0.0)
            counts += nearness * nearness * minimum(dot(x_ij, x_ij) * 1e12, 1.0)  # Not i itself.
            slopes += x_ij * nearness
        count, n = 1 + total(counts), total(slopes) / COLOUR_SUM - load(boundary, i)
        store(normal, i, n * (1 - NORMAL_NOISE / max(length(n), NORMAL_NOISE)))
        normal[i, 3] = min(
            max(1 - count / COLOUR_SUM - COLOUR_BOUNDARY_SCALE * boundary[i, 3], 0.0),
            MAX_COLOUR_DEFICIT,
        )


@parallel
def _find_kicks(
    position: Floats,
    pairs: Pairs,
    normal: Floats,
    laplace: float,
    cohesion: float,
    kick: Floats,
    surface: Ints,
) -> None:
    """Δv_i = −laplace·κ_i n_i − cohesion Σ_j (deficit_i + deficit_j)(1 − r²/4) x_ij.

    κ = ∇·n̂ is fitted to the neighbours in the surface, by least squares. `surface` (n,) becomes i
    for a particle that is kicked, and −1 for the bulk.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, n_i = load(position, i), load(normal, i)
        out, pulls, covariance, variance = (
            n_i / (length(n_i) + 1e-9),
            zero_vecs(),
            zero_lanes(),
            zero_lanes(),
        )
        for k in row_of(row, i):
            x_ij, (n_j, deficit_j) = x_i - gather(position, other, k)[0], gather(normal, other, k)
            nearness = maximum(1.0 - dot(x_ij, x_ij) * 0.25, 0.0)
            pulls += x_ij * ((normal[i, 3] + deficit_j) * nearness)
            along = x_ij - out * dot(x_ij, out)
            covariance -= dot(n_j, along) * nearness
            variance += dot(along, along) * root(dot(n_j, n_j)) * nearness
        curvature = 2 * total(covariance) / (total(variance) + CURVATURE_REGULARISER)
        change = total(pulls) * -cohesion - n_i * (curvature * laplace)
        store(kick, i, change)
        surface[i] = signed(i) if change.x or change.y or change.z else -1


@serial
def _find_mean_kicks(pairs: Pairs, contacts: Ints, kick: Floats, surface: Ints) -> Floats:
    """Number the connected surfaces in `surface`, and return each one's mean kick (s, 4)."""
    row, other, _ = pairs
    count = 0
    for i in range(len(surface)):  # Union-find, with each surface's first particle as its root.
        if surface[i] >= 0:
            own, count = i, count + 1
            for k in range(row[i, 0], row[i, 1]):
                j = signed(other[k])
                if j >= i:
                    break
                if (surface[j] >= 0) & (surface[j] != own):
                    met = _find_root(surface, j)
                    surface[max(own, met)] = surface[j] = min(own, met)
                    own, count = min(own, met), count - (own != met)
    mean, count = np.zeros((count, 4)), 0
    for i in range(len(surface)):
        if surface[i] >= 0:
            is_first = surface[i] == i
            surface[i] = count if is_first else surface[surface[i]]
            count += is_first
            store(mean, surface[i], load(mean, surface[i]) + load(kick, i))
            mean[surface[i], 3] += np.inf if contacts[i] else 1.0  # A solid takes up what is left.
    for each in range(count):
        store(mean, each, load(mean, each) / mean[each, 3])
    return mean


@parallel
def _kick(
    velocity: Floats, fluid: Floats, kicked: Ints, kick: Floats, surface: Ints, mean: Floats
) -> None:
    """The kicks on a closed surface must add up to nothing, or a drop would swim."""
    for k in prange(len(kicked)):
        i = kicked[k]
        impulse = load(kick, k) - load(mean, surface[k])
        store(velocity, i, load(velocity, i) + impulse * of_fluid(fluid, i, INVERSE_MASS))


@helper
def _find_root(parent: Ints, i: int) -> int:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i
