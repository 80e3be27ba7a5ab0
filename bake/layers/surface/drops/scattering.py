"""Where a particle's drops lie round it, before they make room for anything but each other.

Its id alone picks their sizes and their places, so each is the same drop on every frame. They grow
out of the particle as it comes loose, and together they hold its volume. At a large spacing they
would be boulders, so they are smaller there, and whitewater stands for the remainder.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from .....solver.definitions.arrays import Floats, Ints
from .....solver.numerics.simd.access import load, store
from .....solver.numerics.simd.compiler import parallel, prange, routine, signed
from .....solver.numerics.simd.vectors import dot
from ....formats.drops import CORNER_RADII
from ....scales import Scales
from ...colliders import Collider, nearest_walls
from ...liquid import FrameLiquid, draws, ramp
from .ellipsoids import Drops
from .off_walls import RESTING
from .pairs import spread_siblings

_PATTERNS = 4093  # The ids share so many ways of breaking up. It is prime, unlike a lattice's rows.
_SPREAD = 0.45  # The deviation of the logarithm of their widths.
_TRAIL, _SCATTER = 1.2, 0.6  # Deviations in spacings: along the path, and all round.
_ON_WALL, _CLEAR = 0.7, 1.8  # Spacings from a wall at which they lie on it, and are free of it.
_SESSILE = 0.4  # The height of a drop on a wall, over its diameter as a ball.
_ROUND = (0.62, 0.93)  # Edges of a cube of its volume, from which a drop takes the next finer ball.
_RADIUS = (3 / (4 * np.pi)) ** (1 / 3)  # Of a ball with the volume of a unit cube.
_GROWTH = 5.0  # The steepest that they grow with looseness. A cube root would begin with a jump.
# Of the ellipsoid round a drop's mesh, over the drop's radius. This leaves room for a file to round
# the radius by 0.05 %, and each part of the squash by 1/254, which adds up to 1.7 % to its height.
OUTER_RADII = 1.02 * CORNER_RADII


class _Parents(NamedTuple):
    """The p particles that have drops, in solver units."""

    position: Floats  # (p, 3)
    heading: Floats  # (p, 3) along its path, with a length of 1 if it is fast
    grown: Floats  # (p,) the share of their sizes and their offsets that its drops have
    distance: Floats  # (p,) from the nearest wall
    normal: Floats  # (p, 3) of that wall


def scattered(
    liquid: FrameLiquid, index: Ints, loose: Floats, solids: list[Collider], size: float, gap: float
) -> tuple[Drops, Ints, Ints]:
    """Return the drops of the particles `index`, each drop's particle, and its roundness.

    `loose` is the share of each particle that has come loose.
    """
    scales = Scales.of(liquid.units)
    count = scales.drops_a_particle
    pattern = liquid.id[index] % _PATTERNS
    width, aside, trail = (each.take(pattern, axis=0) for each in _patterns(count))
    width = width.ravel() * (size * scales.drop_width)
    # Where they are few, they are seen from close by.
    roundness = ((width >= _ROUND[0]) | (count < 5)).astype(np.uint32) + (width >= _ROUND[1])

    position = liquid.position.take(index, axis=0)[:, :3].astype(float)
    velocity = liquid.velocity.take(index, axis=0)[:, :3].astype(float)
    heading = velocity / (np.linalg.norm(velocity, axis=1, keepdims=True) + scales.fall_speed)
    grown = np.minimum(np.cbrt(loose), _GROWTH * loose)
    walls = nearest_walls(solids, liquid.units.half_tank, position, _CLEAR)
    centre = aside.reshape(-1, 3)
    radius = _RADIUS * width * OUTER_RADII[roundness]
    drops = Drops(centre, radius, np.empty_like(centre), np.empty_like(radius))
    _place_all(drops, trail, _Parents(position, heading, grown, *walls), gap)
    return drops, index.repeat(count), roundness


@cache
def _patterns(count: int) -> tuple[Floats, Floats, Floats]:
    """Return the drops' widths (patterns, count), their offsets, and those along the path."""
    random = draws(np.arange(_PATTERNS), 5 * count).reshape(-1, count, 5).clip(-2.5, 2.5)
    width = np.exp(_SPREAD * random[:, :, 0])
    width /= np.cbrt((width**3).sum(axis=1, keepdims=True))  # As cubes that hold their volume.
    lightness = np.sqrt(1 - (width**3).clip(0, 1))
    scatter = random[:, :, 1:4]
    aside = scatter * (_SCATTER + 0.7 / np.linalg.norm(scatter, axis=2, keepdims=True))
    return width, aside * lightness[:, :, None], _TRAIL * random[:, :, 4] * lightness


@parallel
def _place_all(drops: Drops, trail: Floats, parents: _Parents, gap: float) -> None:
    for particle in prange(len(trail)):
        _place(drops, trail, parents, signed(particle), gap)


@routine
def _place(drops: Drops, trail: Floats, parents: _Parents, particle: int, gap: float) -> None:
    """Take a particle's drops from their offsets and full radii to their places and shapes.

    A drop lies at x + grown (offset + trail · heading), in spacings, with `trail` (p, count). Near
    a wall it sinks onto that, and spreads.
    """
    count = trail.shape[1]
    position, heading = load(parents.position, particle), load(parents.heading, particle)
    normal, distance = load(parents.normal, particle), parents.distance[particle]
    grown = parents.grown[particle]
    freedom = ramp(distance, _ON_WALL, _CLEAR)
    height = 1 - (1 - _SESSILE) * (1 - freedom)
    for k in range(count):
        i = particle * count + k
        offset = (load(drops.centre, i) + heading * trail[particle, k]) * grown
        drops.radius[i] *= grown
        drops.height[i] = height
        if freedom < 1:
            above = distance + dot(offset, normal)
            offset += normal * (max(above * freedom, drops.radius[i] * height + RESTING) - above)
        store(drops.centre, i, position + offset)
        store(drops.normal, i, normal)
    floor = dot(position, normal) - distance + RESTING if freedom < 1 else -np.inf
    spread_siblings(drops, particle * count, count, floor, gap)
