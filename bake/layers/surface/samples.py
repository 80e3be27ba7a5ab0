"""The points whose kernels make the density field.

They are the particles; copies along a stretched kernel's axis; points that fill the gaps in a
stretched sheet or thread (after Ando, Thürey & Tsuruno 2012); and the mirror images of all those
in the walls, so that the surface runs on level up to a wall. Every weight changes smoothly with
the particles' places, so nothing pops.
"""

from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints, rows_of
from ....solver.numerics.neighbours.kernel import distance_from
from ....solver.numerics.neighbours.points import PointGrid, sums_at
from ....solver.numerics.simd.access import append, lanes_below, load, load_lanes, store_lanes
from ....solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Lanes,
    Vec,
    dot,
    maximum,
    minimum,
    single,
    vec,
    zero_lanes,
)
from ..colliders import Collider, clip_segments, mirror
from ..liquid import FrameLiquid, ramp, ramps
from .anisotropy import REACH, Anisotropy
from .nearby import (
    densities_at,
    group_from,
    list_nearby,
    list_weights,
    listed_at,
    listed_density,
    room_in,
)

# Densities. A particle alone has 0.32, and a sheet one particle thick 0.7. Below the first, or the
# second in a sheet or a thread, a point counts for more. Below the third it gains no further.
_SPARSE, _THIN, _FADING = 0.75, 0.9, 0.4
_FILLED = 0.8  # The density in a gap that is filled.
_MIRRORED = 1.2  # Spacings from a wall.
# A wall adds to the density also above the waterline, so the particles beside it lie a little low.
_IMAGE = 1.75  # Each reflection multiplies a volume by this, to make up for that.
_ALONG, _SHARES = np.array([-2.0, -1, 1, 2]), np.array([1, 2, 2, 1]) / 8  # Of a stretched kernel.
_OPEN = (0.5, 0.3)  # The densities halfway along a gap at which it begins to open, and is open.
_CLOSE = 2.6  # Spacings.
_GAPS = 8  # The most that one particle fills.


class Samples(NamedTuple):
    grid: PointGrid
    volume: Floats  # (s,)
    particle: Ints  # (s,) the particle that it stands for
    reflections: Ints  # (s,)


class _Points(NamedTuple):
    """The r samples that are no mirror images, before they are sorted. Its floats are float32."""

    position: Floats  # (r, 4)
    particle: Ints  # (r,)
    mass: Floats  # (r,) 0 for one that fills a gap
    filling: Floats  # (r,) how strongly it fills one


def find_samples(
    liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider], breakup: float
) -> Samples:
    points = _real_points(liquid, shapes, solids, breakup)
    is_lining = liquid.shell.is_lining.take(points.particle)
    images, originals, counts = _images(liquid, points.position, is_lining, solids)
    order, grid = PointGrid.of(np.concatenate([points.position, images]), liquid.units.half_tank)
    real = len(points.mass)
    original = np.append(np.arange(real, dtype=np.uint32), originals).take(order)
    reflections = np.append(np.zeros(real, np.uint8), counts).take(order)

    def density_at(rows: Ints, weights: Floats) -> Floats:
        """Sum the real points' `weights` (r,) at some of them."""
        of_samples = weights.take(original) * (reflections == 0) if len(rows) else weights
        return densities_at(grid, of_samples, points.position.take(rows, axis=0))

    # What is sparse is evened out in density.
    wanted = np.float32(_SPARSE) * ((liquid.density < _SPARSE) & ~liquid.shell.is_lining)
    wanted[shapes.particle] = _SPARSE + (_THIN - _SPARSE) * shapes.thin
    wanted = wanted.take(points.particle)
    volume = points.mass.copy()
    rows = np.flatnonzero((wanted > 0) & (volume > 0))
    density = density_at(rows, points.mass)
    volume[rows] *= np.maximum(wanted[rows], density) / density.clip(_FADING)
    # The fills make up only what the others leave wanting.
    rows = np.flatnonzero(points.filling > 0)
    present, crowding = density_at(rows, volume), density_at(rows, points.filling)
    volume[rows] = points.filling[rows] * (_FILLED - present).clip(0) / crowding.clip(_FADING)
    volume = volume.take(original) * (_IMAGE ** np.arange(5, dtype=np.float32)).take(reflections)
    return Samples(grid, volume, points.particle.take(original), reflections)


def _real_points(
    liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider], breakup: float
) -> _Points:
    """Return the particles that have not become drops, their copies, and the points in gaps."""
    index = shapes.particle
    half = liquid.units.half_tank
    attached = np.ones(len(liquid.position), np.float32)
    attached[index] = shapes.attached
    mass = np.ones_like(attached)
    mass[index] = np.where(shapes.attached > 0, 0.6 + 0.4 * shapes.attached, 0)
    position = liquid.position.copy()
    centre = shapes.centre.copy()
    clip_segments(solids, half, position.take(index, axis=0)[:, :3].astype(float), centre, 0.25)
    position[index, :3] = centre

    long = np.flatnonzero(shapes.stretch > 0)
    along = shapes.form.axis[long, None] * (shapes.stretch[long, None] * _ALONG)[:, :, None]
    copied = index[long].repeat(len(_ALONG))
    copies = (centre[long, None] + along).reshape(-1, 3)
    clip_segments(solids, half, centre[long].repeat(len(_ALONG), axis=0), copies, 0.25)
    shares = np.outer(mass[index[long]], _SHARES).ravel()
    mass[index[long]] *= 1 - _SHARES.sum()

    filled, fills, strengths = _fills(liquid, shapes, position, attached, solids, breakup)
    kept = np.flatnonzero(mass > 0)
    return _Points(
        np.concatenate([position.take(kept, axis=0), rows_of(copies), rows_of(fills)]),
        np.concatenate([kept, copied, filled], dtype=np.uint32, casting="unsafe"),
        np.concatenate([mass.take(kept), shares, 0 * strengths], dtype=np.float32),
        np.concatenate([np.zeros(len(kept) + len(shares), bool), strengths], dtype=np.float32),
    )


def _fills(
    liquid: FrameLiquid,
    shapes: Anisotropy,
    centres: Floats,
    attached: Floats,
    solids: list[Collider],
    breakup: float,
) -> tuple[Ints, Floats, Floats]:
    """Put a point in each gap, and return their particles, positions (f, 3) and weights."""
    thin = shapes.thin * shapes.attached
    rows = np.flatnonzero(thin > 0)
    index = shapes.particle[rows]
    position = liquid.position.take(index, axis=0)
    normals = shapes.form.normal[rows]
    others, strengths = _gaps(liquid.grid, attached, position, normals, REACH - 0.6 * breakup)
    row, slot = np.nonzero(strengths > 0.02)
    start, end = (centres[each, :3].astype(float) for each in (index[row], others[row, slot]))
    is_free = ~clip_segments(solids, liquid.units.half_tank, start, end).any(axis=1)
    strength = strengths[row, slot] * thin[rows[row]]
    # The particle at the other end fills the other half of a long one.
    share = 1 / 2 - ramps(np.linalg.norm(end - start, axis=1, keepdims=True), 2.2, 3.6) / 6
    return index[row][is_free], (start + (end - start) * share)[is_free], strength[is_free]


def _images(
    liquid: FrameLiquid, real: Floats, is_lining: Flags, solids: list[Collider]
) -> tuple[Floats, Ints, Ints]:
    """Return the images (i, 4) of points (r, 4), their originals, and their counts of reflections.

    The lining lies in liquid that is known to be deep, and needs none.
    """
    half = liquid.units.half_tank
    x, y, z = (np.abs(real[:, axis]) > half[axis] - _MIRRORED for axis in range(3))
    at_tank = np.flatnonzero((x | y | z) & ~is_lining)
    points, originals = [real.take(at_tank, axis=0)], [at_tank]
    if solids:
        image = np.zeros_like(real)
        ones = np.ones(len(liquid.whole.order))
    for solid in solids:
        near = np.flatnonzero(mirror(solid, real, _MIRRORED, image))
        near = near[(np.abs(image[near, :3]) < half + 1).all(axis=1)]
        density = sums_at(liquid.whole.grid, ones, image[near])
        near = near[density < 0.6]  # Behind a thin wall there may be liquid already.
        points.append(image[near])
        originals.append(near)
    position, original = np.concatenate(points), np.concatenate(originals)
    reflections = (np.arange(len(original)) >= len(at_tank)).astype(np.uint8)
    for axis in range(3):
        depth = half[axis] - np.abs(position[:, axis])
        near = np.flatnonzero((depth > 0) & (depth < _MIRRORED))
        images = position.take(near, axis=0)
        images[:, axis] += np.copysign(2 * depth[near], images[:, axis])
        position = np.concatenate([position, images])
        original = np.append(original, original[near])
        reflections = np.append(reflections, reflections[near] + 1)
    new = slice(len(at_tank), None)
    return position[new], original[new].astype(np.uint32), reflections[new]


@parallel
def _gaps(
    grid: PointGrid, attached: Floats, position: Floats, normals: Floats, longest: float
) -> tuple[Ints, Floats]:
    """Return the particles across the strongest gaps (m, _GAPS) from some, and their strengths.

    A gap leads to a particle in its own plane, and has little liquid halfway along.
    """
    across = np.zeros((len(position), _GAPS), np.uint32)
    strengths = np.zeros((len(position), _GAPS))
    for turn in prange(chunks(len(position))):
        listed = np.empty((4, room_in(grid)), np.float32)
        close = np.empty((5, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = chunk(turn, len(position))
        while first < end:
            stop, low, high = group_from(position, first, end)
            count = list_nearby(grid, low, high, REACH, listed, others)
            list_weights(attached, others, count, listed)
            for i in range(first, stop):
                x_i, normal = load(position, i), single(load(normals, i))
                closest = _list_close(listed, count, x_i, normal, longest, close)
                for k in range(count):
                    if close[4, k] > 0:
                        middle = (vec(listed[0, k], listed[1, k], listed[2, k]) + x_i) * 0.5
                        if listed_density(close, closest, middle) < _OPEN[0]:
                            opening = ramp(
                                listed_density(listed, count, middle), _OPEN[0], _OPEN[1]
                            )
                            _keep_strongest(
                                others[k], close[4, k] * opening, across[i], strengths[i]
                            )
            first = stop
    return across, strengths


@helper
def _list_close(
    listed: Floats, count: int, x_i: Vec, normal: Vec, longest: float, close: Floats
) -> int:
    """Copy the listed particles that are close to one, and count them. They alone close most gaps.

    The last row of `close` gets the strength that an open gap to each listed particle would have.
    """
    closest = 0
    for k in range(0, count, WIDTH):
        x_j, attached = listed_at(listed, 0, k), load_lanes(listed[3], k)
        distance = distance_from(dot(x_j - x_i, x_j - x_i))
        rise = dot(x_j - x_i, normal) / distance
        strength = attached * _saturated((distance - 1.2) * 1e9)
        strength *= _saturated((longest - distance) * (1 / 1.2))
        strength *= _saturated((0.55 - maximum(rise, -rise)) * (1 / 0.25))
        store_lanes(close[4], k, strength)
        bits = lanes_below(distance, _CLOSE)
        append(close[0], closest, bits, x_j.x)
        append(close[1], closest, bits, x_j.y)
        append(close[2], closest, bits, x_j.z)
        closest = append(close[3], closest, bits, attached)
    for row in range(4):
        store_lanes(close[row], closest, zero_lanes())
    return closest


@helper
def _saturated(values: Lanes) -> Lanes:
    return minimum(maximum(values, 0.0), 1.0)


@helper
def _keep_strongest(other: int, strength: float, across: Ints, strengths: Floats) -> None:
    weakest = 0
    for slot in range(_GAPS):
        weakest = slot if strengths[slot] < strengths[weakest] else weakest
    if strength > strengths[weakest]:
        across[weakest], strengths[weakest] = other, strength
