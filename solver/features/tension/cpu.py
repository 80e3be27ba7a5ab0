"""Surface tension on the CPU."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.boundaries.contacts import boundary_share
from ...devices.cpu.boundaries.coupling import of_fluid
from ...devices.cpu.step import Step
from ...model.materials import INVERSE_MASS, TENSION
from ...numerics.neighbours.search import Pairs, row_of
from ...numerics.simd.access import gather, load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial, signed
from ...numerics.simd.vectors import dot, minimum, total, zero_lanes, zero_vecs
from .formulas import colour_deficit, curvature_terms, nearness_of, surface_normal, tension_kick
from .parameters import COHESION, CURVATURE_GAIN

_DEFICIT = _COUNT = 3  # The lanes after a normal, and after a sum of kicks.


def find_kicks(step: Step) -> None:
    """Work out the kicks. Doing so before `apply` frees their arrays for the pressure solve."""
    if strength := step.materials.tension * step.interval:
        position = step.particles.position
        pairs = step.near.pairs
        normal, kick = np.empty_like(position), np.empty_like(position)
        surface = np.empty(len(position), np.int32)
        _find_normals(position, pairs, step.near.contacts.total, normal)
        gains = CURVATURE_GAIN * strength, COHESION * strength
        _find_kicks(position, pairs, normal, gains, kick, surface)
        if step.materials.is_mixed:
            kick[:, :3] *= step.fluid[:, TENSION, None]
        mean = _find_mean_kicks(pairs, step.near.contacts.touched, kick, surface)
        kicked = np.flatnonzero(surface >= 0)
        step.scratch["tension"] = kicked, kick.take(kicked, axis=0), surface[kicked], mean


def apply(step: Step) -> None:
    if kicks := step.scratch.pop("tension", None):
        _kick(step.particles.velocity, step.fluid, *kicks)


@parallel
def _find_normals(position: Floats, pairs: Pairs, boundary: Floats, normal: Floats) -> None:
    """Write n = −∇m and the deficit (1 − m)₊ to `normal` (n, 4), for the colour field m."""
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i = load(position, i)
        counts = zero_lanes()
        slopes = zero_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            nearness = nearness_of(x_ij)
            counts += nearness * nearness * minimum(dot(x_ij, x_ij) * 1e12, 1.0)  # Not i itself.
            slopes += x_ij * nearness
        store(normal, i, surface_normal(total(slopes), load(boundary, i)))
        normal[i, _DEFICIT] = colour_deficit(1 + total(counts), boundary_share(boundary, i))


@parallel
def _find_kicks(
    position: Floats,
    pairs: Pairs,
    normal: Floats,
    gains: tuple[float, float],
    kick: Floats,
    surface: Ints,
) -> None:
    """Write each `tension_kick`. `surface` (n,) becomes i where there is one, and else −1."""
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, n_i = load(position, i), load(normal, i)
        pulls = zero_vecs()
        covariance, variance = zero_lanes(), zero_lanes()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            n_j, deficit_j = gather(normal, other, k)
            pulls += x_ij * ((normal[i, _DEFICIT] + deficit_j) * nearness_of(x_ij))
            terms = curvature_terms(x_ij, n_i, n_j)
            covariance -= terms[0]
            variance += terms[1]
        change = tension_kick(n_i, total(pulls), total(covariance), total(variance), gains)
        store(kick, i, change)
        surface[i] = signed(i) if change.x or change.y or change.z else -1


@serial
def _find_mean_kicks(pairs: Pairs, contacts: Ints, kick: Floats, surface: Ints) -> Floats:
    """Number the connected surfaces in `surface`, and return each one's mean kick (s, 4)."""
    row, other, _ = pairs
    count = 0
    for i in range(len(surface)):  # Union-find, with each surface's first particle as its root.
        if surface[i] >= 0:
            own = i
            count += 1
            for k in range(row[i, 0], row[i, 1]):
                j = signed(other[k])
                if j >= i:
                    break
                if (surface[j] >= 0) & (surface[j] != own):
                    met = _find_root(surface, j)
                    surface[max(own, met)] = surface[j] = min(own, met)
                    count -= own != met
                    own = min(own, met)
    mean = np.zeros((count, 4))
    count = 0
    for i in range(len(surface)):
        if surface[i] >= 0:
            is_first = surface[i] == i
            surface[i] = count if is_first else surface[surface[i]]
            count += is_first
            store(mean, surface[i], load(mean, surface[i]) + load(kick, i))
            mean[surface[i], _COUNT] += np.inf if contacts[i] else 1.0  # A solid takes the rest.
    for each in range(count):
        store(mean, each, load(mean, each) / mean[each, _COUNT])
    return mean


@parallel
def _kick(
    velocity: Floats, fluid: Floats, kicked: Ints, kick: Floats, surface: Ints, mean: Floats
) -> None:
    """Add (kick − its surface's mean kick)/m to v.

    The kicks on a closed surface must add up to nothing, or a drop would swim.
    """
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
