"""Surface tension: Laplace's pressure from the curvature (Brackbill et al. 1992), and cohesion.

The curvature gives drops their shape and their period, but is blind to single particles. Those are
held by the energy of missing neighbours, Σ_i (1 − m_i)₊²/2 with m_i ∝ Σ_j (1 − r²/4)², of which the
bulk has none. Alone, that energy would set the surface into a crust.
"""

import numpy as np

from .access import gather, load, store
from .arrays import Floats, Ints
from .compiler import helper, parallel, prange, serial, signed
from .neighbours import Pairs, row_of
from .vectors import dot, length, maximum, no_lanes, no_vecs, root, total
from .world import Neighbourhood, World

_FULL = 7.45  # Σ(1 − r²/4)². Disorder leaves the bulk a little above this.
_WALL = 1.7  # A solid's share of m, over its share of the density.
_LARGEST_LACK = 0.35  # More would fling lone particles back.
_NOISE = 0.1  # Of |n|, which disorder alone gives in the bulk.
_LAPLACE = 2.2  # One over the sum of |n| across a surface.
_COHESION = 0.3


def pull_surface(world: World, near: Neighbourhood, dt: float) -> None:
    if strength := world.units.tension * dt:
        position, normal = world.particles.position, np.empty_like(world.particles.position)
        _find_normals(position, near.pairs, near.contacts.wall, normal)
        gains, kick = (_LAPLACE * strength, _COHESION * strength), np.zeros_like(position)
        _pull(position, near.pairs, normal, *gains, kick)
        _cancel_drift(near.pairs, near.contacts.touched, kick)
        world.particles.velocity[:, :3] += kick[:, :3]


@parallel
def _find_normals(position: Floats, pairs: Pairs, wall: Floats, normal: Floats) -> None:
    """n = −∇m less the noise, and (1 − m)₊ in the fourth lane.

    Solids count as liquid, so it meets them at a right angle.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, count, n = load(position, i), 1.0, load(wall, i) * -1.0
        for k in range(row[i, 0], row[i, 1]):
            x_ij = x_i - load(position, other[k])
            nearness = max(1 - dot(x_ij, x_ij) / 4, 0.0)
            count += nearness * nearness * (other[k] != i)
            n += x_ij * (nearness / _FULL)
        store(normal, i, n * (1 - _NOISE / max(length(n), _NOISE)))
        normal[i, 3] = min(max(1 - count / _FULL - _WALL * wall[i, 3], 0.0), _LARGEST_LACK)


@parallel
def _pull(
    position: Floats, pairs: Pairs, normal: Floats, laplace: float, cohesion: float, kick: Floats
) -> None:
    """Δv_i = −laplace·κ_i n_i − cohesion Σ_j (lack_i + lack_j)(1 − r²/4) x_ij.

    κ = ∇·n̂ is fitted to the neighbours in the surface, by least squares.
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
        store(kick, i, total(pulls) * -cohesion - n_i * (curvature * laplace))


@serial
def _cancel_drift(pairs: Pairs, touched: Ints, kick: Floats) -> None:
    """The kicks on a closed surface add up to nothing, or a drop would swim. So make them."""
    row, other, _ = pairs
    leader = np.full(len(kick), -1, np.int32)  # Each surface is a tree, led by its first particle.
    for i in range(len(kick)):
        if kick[i, 0] or kick[i, 1] or kick[i, 2]:
            leader[i] = i
            for k in range(row[i, 0], row[i, 1]):
                if leader[other[k]] >= 0:
                    a, b = _lead(leader, i), _lead(leader, signed(other[k]))
                    leader[max(a, b)] = min(a, b)
    sums, counts = np.zeros((len(kick), 3)), np.zeros(len(kick))
    for i in range(len(kick)):
        if leader[i] >= 0:
            first = _lead(leader, i)
            store(sums, first, load(sums, first) + load(kick, i))
            counts[first] += np.inf if touched[i] else 1.0  # A solid takes up what is left.
    for i in range(len(kick)):
        if leader[i] >= 0:
            first = _lead(leader, i)
            store(kick, i, load(kick, i) - load(sums, first) / counts[first])


@helper
def _lead(leader: Ints, i: int) -> int:
    while leader[i] != i:
        leader[i] = leader[leader[i]]
        i = leader[i]
    return i
