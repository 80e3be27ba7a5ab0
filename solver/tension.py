"""Surface tension, as a stress in the surface (Lafaurie et al. 1994), so that momentum is kept."""

import numpy as np

from .access import gather, load, load_lanes, store
from .arrays import Floats
from .compiler import parallel, prange
from .neighbours import Pairs, row_of
from .vectors import dot, length, no_vecs, root, total
from .world import Neighbourhood, World

_NOISE = 0.1  # Of |n|, which disorder alone gives in the bulk.
_GAIN = 3.4  # Particles lie on one side of the surface only, and the noise is taken off.


def pull_surface(world: World, near: Neighbourhood, dt: float) -> None:
    if world.units.tension:
        position, normal = world.particles.position, np.empty_like(world.particles.position)
        _find_normals(position, near.pairs, near.contacts.wall, normal)
        strength = _GAIN * world.units.tension * dt
        _pull(position, near.pairs, normal, strength, world.particles.velocity)


@parallel
def _find_normals(position: Floats, pairs: Pairs, wall: Floats, normal: Floats) -> None:
    """n = ∇ρ, less the noise. Solids count as liquid, so it meets them at a right angle."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, gradients = load(position, i), no_vecs()
        for k in row_of(row, i):
            gradients += (x_i - gather(position, other, k)[0]) * load_lanes(slope, k)
        n = total(gradients) + load(wall, i)
        store(normal, i, n * (1 - _NOISE / max(length(n), _NOISE)))


@parallel
def _pull(
    position: Floats, pairs: Pairs, normal: Floats, strength: float, velocity: Floats
) -> None:
    """Δv_i = σ·dt Σ_j (T_i + T_j)·∇W_ij, with T = |n| I − n ⊗ n/|n|."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, n_i, pulls = load(position, i), load(normal, i), no_vecs()
        size_i = length(n_i) + 1e-9
        for k in row_of(row, i):
            x_ij, n_j = x_i - gather(position, other, k)[0], gather(normal, other, k)[0]
            size_j = root(dot(n_j, n_j)) + 1e-9
            across = n_i * (dot(n_i, x_ij) / size_i) + n_j * (dot(n_j, x_ij) / size_j)
            pulls += (x_ij * (size_i + size_j) - across) * load_lanes(slope, k)
        store(velocity, i, load(velocity, i) + total(pulls) * strength)
