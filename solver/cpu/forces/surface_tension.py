"""Surface tension: Laplace's pressure from the curvature (Brackbill et al. 1992), and cohesion.

The curvature gives drops their shape and their period, but is blind to single particles. Those are
held by the energy of missing neighbours, Σ_i (1 − m_i)₊²/2 with m_i ∝ Σ_j (1 − r²/4)², of which the
bulk has none. Alone, that energy would set the surface into a crust.
"""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...neighbours.search import Pairs, row_of
from ...simd.access import gather, load, store
from ...simd.compiler import helper, parallel, prange, serial, signed
from ...simd.vectors import dot, length, maximum, minimum, no_lanes, no_vecs, root, total
from ..backend import Neighbourhood, World

_FULL = 7.45  # Σ(1 − r²/4)². Disorder leaves the bulk a little above this.
_WALL = 1.7  # A solid's share of m, over its share of the density.
_LARGEST_LACK = 0.35  # More would fling lone particles back.
_NOISE = 0.1  # Of |n|, which disorder alone gives in the bulk.
_LAPLACE = 2.2  # One over the sum of |n| across a surface.
_COHESION = 0.3


def pull_surface(world: World, near: Neighbourhood, dt: float) -> None:
    if strength := world.units.tension * dt:
        position, pairs = world.particles.position, near.pairs
        normal, kick = np.empty_like(position), np.empty_like(position)
        surface = np.empty(len(position), np.int32)
        _find_normals(position, pairs, near.contacts.wall, normal)
        _pull(position, pairs, normal, _LAPLACE * strength, _COHESION * strength, kick, surface)
        drift = _find_drifts(pairs, near.contacts.touched, kick, surface)
        _kick(kick, surface, drift, world.particles.velocity)


@parallel
def _find_normals(position: Floats, pairs: Pairs, wall: Floats, normal: Floats) -> None:
    """n = −∇m less the noise, and (1 − m)₊ in the fourth lane.

    Solids count as liquid, so it meets them at a right angle.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, counts, slopes = load(position, i), no_lanes(), no_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            nearness = maximum(1.0 - dot(x_ij, x_ij) * 0.25, 0.0)
            counts += nearness * nearness * minimum(dot(x_ij, x_ij) * 1e12, 1.0)  # Not i itself.
            slopes += x_ij * nearness
        count, n = 1 + total(counts), total(slopes) / _FULL - load(wall, i)
        store(normal, i, n * (1 - _NOISE / max(length(n), _NOISE)))
        normal[i, 3] = min(max(1 - count / _FULL - _WALL * wall[i, 3], 0.0), _LARGEST_LACK)


@parallel
def _pull(
    position: Floats,
    pairs: Pairs,
    normal: Floats,
    laplace: float,
    cohesion: float,
    kick: Floats,
    surface: Ints,
) -> None:
    """Δv_i = −laplace·κ_i n_i − cohesion Σ_j (lack_i + lack_j)(1 − r²/4) x_ij.

    κ = ∇·n̂ is fitted to the neighbours in the surface, by least squares. `surface` (n,) becomes i
    for a particle that is kicked, and −1 for the bulk.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, n_i = load(position, i), load(normal, i)
        out, pulls, turning, spread = n_i / (length(n_i) + 1e-9), no_vecs(), no_lanes(), no_lanes()
        for k in row_of(row, i):
            x_ij, (n_j, lack_j) = x_i - gather(position, other, k)[0], gather(normal, other, k)
            nearness = maximum(1.0 - dot(x_ij, x_ij) * 0.25, 0.0)
            pulls += x_ij * ((normal[i, 3] + lack_j) * nearness)
            along = x_ij - out * dot(x_ij, out)
            turning -= dot(n_j, along) * nearness
            spread += dot(along, along) * root(dot(n_j, n_j)) * nearness
        curvature = 2 * total(turning) / (total(spread) + 0.02)
        change = total(pulls) * -cohesion - n_i * (curvature * laplace)
        store(kick, i, change)
        surface[i] = signed(i) if change.x or change.y or change.z else -1


@serial
def _find_drifts(pairs: Pairs, touched: Ints, kick: Floats, surface: Ints) -> Floats:
    """Number the connected surfaces in `surface`, and return each one's mean kick (s, 4)."""
    row, other, _ = pairs
    count = 0
    for i in range(len(surface)):  # Each surface becomes a tree, led by its first particle.
        if surface[i] >= 0:
            own, count = i, count + 1
            for k in range(row[i, 0], row[i, 1]):
                j = signed(other[k])
                if j >= i:
                    break
                if (surface[j] >= 0) & (surface[j] != own):
                    met = _lead(surface, j)
                    surface[max(own, met)] = surface[j] = min(own, met)
                    own, count = min(own, met), count - (own != met)
    drift, count = np.zeros((count, 4)), 0
    for i in range(len(surface)):
        if surface[i] >= 0:
            is_first = surface[i] == i
            surface[i] = count if is_first else surface[surface[i]]
            count += is_first
            store(drift, surface[i], load(drift, surface[i]) + load(kick, i))
            drift[surface[i], 3] += np.inf if touched[i] else 1.0  # A solid takes up what is left.
    for each in range(count):
        store(drift, each, load(drift, each) / drift[each, 3])
    return drift


@parallel
def _kick(kick: Floats, surface: Ints, drift: Floats, velocity: Floats) -> None:
    """The kicks on a closed surface must add up to nothing, or a drop would swim."""
    for i in prange(len(kick)):
        if surface[i] >= 0:
            store(velocity, i, load(velocity, i) + (load(kick, i) - load(drift, surface[i])))


@helper
def _lead(leader: Ints, i: int) -> int:
    while leader[i] != i:
        leader[i] = leader[leader[i]]
        i = leader[i]
    return i
