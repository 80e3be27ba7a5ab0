"""The points whose kernels make the density field.

They are the particles; copies along a stretched kernel's axis; points that fill the gaps in a
stretched sheet or thread (after Ando, Thürey & Tsuruno 2012); and the mirror images of all those
in the walls, so that the surface runs on level up to a wall. Every weight changes smoothly with
the particles' places, so nothing pops.
"""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.numerics.neighbours.points import PointGrid, key_at, sum_at, sums_at, wide_run
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import parallel, prange, shuffled
from ....solver.numerics.simd.vectors import dot, double, length
from ..colliders import Collider, clip_segments, mirror
from ..liquid import FrameLiquid, ramp, ramps
from .anisotropy import REACH, Anisotropy

# Densities. A particle alone has 0.32, and a sheet one particle thick 0.7. Below the first, or the
# second in a sheet or a thread, a point counts for more. Below the third it gains no further.
_SPARSE, _THIN, _FADING = 0.75, 0.9, 0.4
_FILLED = 0.8  # The density in a gap that is filled.
_MIRRORED = 1.2  # Spacings from a wall.
# A wall adds to the density also above the waterline, so the particles beside it lie a little low.
_IMAGE = 1.75  # Each reflection multiplies a volume by this, to make up for that.
_ALONG, _SHARES = np.array([-2.0, -1, 1, 2]), np.array([1, 2, 2, 1]) / 8  # Of a stretched kernel.
_GAPS = 8  # The most that one particle fills.


class Samples(NamedTuple):
    grid: PointGrid
    volume: Floats  # (s,)
    particle: Ints  # (s,) the particle that it stands for
    reflections: Ints  # (s,)


def find_samples(
    liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider], breakup: float
) -> Samples:
    position, volume, particle = _with_volumes(liquid, shapes, solids, breakup)
    position, original, reflections = _with_images(liquid, position, solids)
    order, grid = PointGrid.of(position, liquid.units.half_tank)
    original, reflections = original[order], reflections[order]
    volume = (volume[original] * _IMAGE**reflections).astype(np.float32)
    return Samples(grid, volume, particle[original], reflections)


def _with_volumes(
    liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider], breakup: float
) -> tuple[Floats, Floats, Ints]:
    """Return positions (s, 4), volumes and particles. What is sparse is evened out in density."""
    count = len(liquid.position)
    index = shapes.particle
    half = liquid.units.half_tank
    attached = np.ones(count)
    attached[index] = shapes.attached
    wanted = np.full(count, _SPARSE)
    wanted[index] = _SPARSE + (_THIN - _SPARSE) * shapes.thin
    position = liquid.position.copy()
    mass = np.where(attached > 0, 0.6 + 0.4 * attached, 0)
    centre = shapes.centre.copy()
    clip_segments(solids, half, position[index, :3].astype(float), centre, 0.25)
    position[index, :3] = centre

    long = np.flatnonzero(shapes.stretch)
    along = shapes.form.axis[long, None] * (shapes.stretch[long, None] * _ALONG)[:, :, None]
    copied = index[long].repeat(len(_ALONG))
    copies = (centre[long, None] + along).reshape(-1, 3)
    clip_segments(solids, half, position[copied, :3].astype(float), copies, 0.25)
    shares = np.outer(mass[index[long]], _SHARES).ravel()
    mass[index[long]] *= 1 - _SHARES.sum()

    filled, fills, strengths = _fills(liquid, shapes, position, attached, solids, breakup)
    particle = np.concatenate([np.arange(count), copied, filled])
    position = np.concatenate([position, rows_of(copies), rows_of(fills)])
    kept = np.flatnonzero(np.concatenate([mass, shares, strengths]))
    order, grid = PointGrid.of(position[kept], half)
    mass = np.concatenate([mass, shares, 0 * strengths])[kept[order]]
    filling = np.concatenate([np.zeros(count + len(shares)), strengths])[kept[order]]
    particle = particle[kept[order]]
    is_sparse = liquid.density < _SPARSE
    is_sparse[index] = True

    volume = mass.copy()
    rows = np.flatnonzero(is_sparse[particle] & (mass > 0))
    density = sums_at(grid, mass, grid.position[rows])
    volume[rows] *= np.maximum(wanted[particle[rows]], density) / density.clip(_FADING)
    # The fills make up only what the others leave wanting.
    rows = np.flatnonzero(filling)
    present, crowding = (sums_at(grid, each, grid.position[rows]) for each in (volume, filling))
    volume[rows] = filling[rows] * (_FILLED - present).clip(0) / crowding.clip(_FADING)
    return grid.position, volume, particle


def _fills(
    liquid: FrameLiquid,
    shapes: Anisotropy,
    centres: Floats,
    attached: Floats,
    solids: list[Collider],
    breakup: float,
) -> tuple[Ints, Floats, Floats]:
    """Put a point in each gap, and return their particles, positions (f, 3) and weights."""
    rows = np.flatnonzero(shapes.thin * shapes.attached)
    index = shapes.particle[rows]
    normals = shapes.form.normal[rows]
    others, strengths = _gaps(liquid.grid, index, normals, attached, REACH - 0.6 * breakup)
    row, slot = np.nonzero(strengths > 0.02)
    start, end = (centres[each, :3].astype(float) for each in (index[row], others[row, slot]))
    is_free = ~clip_segments(solids, liquid.units.half_tank, start, end).any(axis=1)
    strength = strengths[row, slot] * (shapes.thin * shapes.attached)[rows[row]] * is_free
    # The particle at the other end fills the other half of a long one.
    share = 1 / 2 - ramps(np.linalg.norm(end - start, axis=1, keepdims=True), 2.2, 3.6) / 6
    return index[row], start + (end - start) * share, strength


def _with_images(
    liquid: FrameLiquid, real: Floats, solids: list[Collider]
) -> tuple[Floats, Ints, Ints]:
    """Return points (n, 4) with their images, each one's original, and its count of reflections."""
    half = liquid.units.half_tank
    image = np.zeros_like(real)
    points, originals = [real], [np.arange(len(real))]
    for solid in solids:
        near = np.flatnonzero(mirror(solid, real, _MIRRORED, image))
        near = near[(np.abs(image[near, :3]) < half + 1).all(axis=1)]
        density = sums_at(liquid.grid, np.ones(len(liquid.position)), image[near])
        near = near[density < 0.6]  # Behind a thin wall there may be liquid already.
        points.append(image[near])
        originals.append(near)
    position, original = np.concatenate(points), np.concatenate(originals)
    reflections = (np.arange(len(original)) >= len(real)).astype(int)
    for axis in range(3):
        depth = half[axis] - np.abs(position[:, axis])
        near = np.flatnonzero((depth > 0) & (depth < _MIRRORED))
        images = position[near]
        images[:, axis] += np.copysign(2 * depth[near], images[:, axis])
        position = np.concatenate([position, images])
        original = np.append(original, original[near])
        reflections = np.append(reflections, reflections[near] + 1)
    return position, original, reflections


@parallel
def _gaps(
    grid: PointGrid, index: Ints, normals: Floats, attached: Floats, longest: float
) -> tuple[Ints, Floats]:
    """Return the particles across each one's strongest gaps (m, _GAPS), and the gaps' strengths.

    A gap leads to a particle in its own plane, and has little liquid halfway along.
    """
    others, strengths = np.zeros((len(index), _GAPS), np.int64), np.zeros((len(index), _GAPS))
    for turn in prange(len(index)):
        k = shuffled(turn, len(index))
        x_i = double(load(grid.position, index[k]))
        normal = load(normals, k)
        key = key_at(grid, x_i)
        for run in range(25):
            for j in wide_run(grid, key, run):
                away = load(grid.position, j) - x_i
                distance = length(away)
                if 1.2 < distance < longest:
                    strength = attached[j] * ramp(distance, longest, longest - 1.2)
                    strength *= ramp(abs(dot(away, normal)) / distance, 0.55, 0.3)
                    if strength > 0:
                        strength *= ramp(sum_at(grid, attached, x_i + away * 0.5), 0.5, 0.3)
                    weakest = 0
                    for slot in range(_GAPS):
                        weakest = slot if strengths[k, slot] < strengths[k, weakest] else weakest
                    if strength > strengths[k, weakest]:
                        others[k, weakest], strengths[k, weakest] = j, strength
    return others, strengths
