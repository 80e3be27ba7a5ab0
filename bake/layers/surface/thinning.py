"""Bringing the mesh of sheets and threads down to the liquid that they hold."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.neighbours.points import PointGrid
from ....solver.numerics.simd.access import load, load_lanes, store
from ....solver.numerics.simd.compiler import chunk, chunks, helper, parallel, prange
from ....solver.numerics.simd.vectors import (
    WIDTH,
    Vec,
    dot,
    double,
    length,
    maximum,
    single,
    total,
    zero_lanes,
    zero_vecs,
)
from ..colliders import Collider, nearest_walls
from ..liquid import FrameLiquid, ramps
from .anisotropy import Anisotropy, Form
from .fans import middles
from .nearby import group_from, list_nearby, listed_at, room_in
from .samples import Samples
from .walls import Contact

_FILM = 0.78  # Spacings: how thick the density field makes a film on a wall, however sparse it is.
_MOST = 0.75  # At most this share of that is taken off.
# The rows in which the members of a `Form` are listed, after the samples' positions.
_NORMAL, _AXIS, _MEAN, _FLATTENING, _TUBE, _RADIUS = 3, 6, 9, 12, 13, 14


def thin_down(
    shapes: Anisotropy, samples: Samples, count: int, rows: Ints, contact: Contact, vertices: Floats
) -> None:
    """Draw these `rows` of the vertices in to their sheets and streams, along any wall.

    `count` is the number of the liquid's particles.
    """
    row = np.full(count, -1, np.int32)
    row[shapes.particle] = np.arange(len(shapes.particle))
    moved, walls = vertices.take(rows, axis=0), contact.walls.take(rows, axis=0)
    form_row = row.take(samples.particle)
    tubes = _thin_down(samples.grid, shapes.form, form_row, samples.reflections, walls, moved)
    vertices[rows] = moved
    # Flat faces lie inside a round stream, by a quarter of what the corners' neighbours do.
    vertices[rows] = moved + 0.25 * tubes * (moved - middles(vertices, contact.fans, rows))


def film_excess(liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider]) -> Floats:
    """Return the share (m,) by which the mesh is too thick, for shapes in a film on a wall."""
    excess = np.zeros(len(shapes.particle))
    rows = np.flatnonzero(shapes.areal < _FILM)
    position = liquid.position[shapes.particle[rows], :3].astype(float)
    gap = nearest_walls(solids, liquid.units.half_tank, position, 1.0)[0]
    excess[rows] = ramps(gap, 1.0, 0.7) * (1 - shapes.areal[rows] / _FILM).clip(max=_MOST)
    return excess


def lower_films(
    solids: list[Collider], half_tank: Floats, excess: Floats, vertices: Floats
) -> None:
    """Draw a film's mesh in to its wall, which its particles keep clear of however few they are."""
    rows = np.flatnonzero(excess > 0.01)
    gap, normal = nearest_walls(solids, half_tank, vertices[rows], 2.0)
    vertices[rows] -= normal * (gap * excess[rows] * ramps(gap, 2.0, 1.2))[:, None]


@parallel
def _thin_down(
    grid: PointGrid, form: Form, form_row: Ints, reflections: Ints, walls: Floats, vertices: Floats
) -> Floats:
    """Shift vertices, and return their shares of a stream. `form_row` (s,) is −1 in the bulk."""
    tubes = np.empty((len(vertices), 1))
    for turn in prange(chunks(len(vertices))):
        listed = np.empty((_RADIUS + 1, room_in(grid)), np.float32)
        others = np.empty(room_in(grid), np.uint32)
        first, end = chunk(turn, len(vertices))
        while first < end:
            stop, low, high = group_from(vertices, first, end)
            count = list_nearby(grid, low, high, SUPPORT, listed, others)
            _list_forms(form, form_row, reflections, others, count, listed)
            for i in range(first, stop):
                at, wall = load(vertices, i), load(walls, i)
                shift, tubes[i, 0] = _shift_at(listed, count, single(at))
                store(vertices, i, at + shift - wall * dot(shift, wall))
            first = stop
    return tubes


@helper
def _list_forms(
    form: Form, form_row: Ints, reflections: Ints, others: Ints, count: int, listed: Floats
) -> None:
    """List the forms of the listed samples. A mirror image is no part of a stream."""
    for k in range(count + -count % WIDTH):
        row = form_row[others[k]]
        if row < 0:
            for member in range(_NORMAL, len(listed)):
                listed[member, k] = 0
        else:
            for axis in range(3):
                listed[_NORMAL + axis, k] = form.normal[row, axis]
                listed[_AXIS + axis, k] = form.axis[row, axis]
                listed[_MEAN + axis, k] = form.mean[row, axis]
            listed[_FLATTENING, k] = form.flattening[row]
            listed[_TUBE, k] = form.tube[row] * (reflections[others[k]] == 0)
            listed[_RADIUS, k] = form.radius[row]


@helper
def _shift_at(listed: Floats, count: int, at: Vec) -> tuple[Vec, float]:
    """Return a vertex's shift and its share of a stream, as means over the samples j near it.

    A sheet gives −f_j n_j n_j·(x − x_j), a smooth map of space, so that its sides do not cross.
    A stream gives what puts x at its radius from its axis. The weights are (4 − r²)², with r in
    spacings.
    """
    flats = radials = zero_vecs()
    weights = tubes = radii = zero_lanes()
    for k in range(0, count, WIDTH):
        away = at - listed_at(listed, 0, k)
        left = maximum(SUPPORT**2 - dot(away, away), 0.0)
        weight = left * left
        normal, axis = listed_at(listed, _NORMAL, k), listed_at(listed, _AXIS, k)
        arm = at - listed_at(listed, _MEAN, k)
        tube = weight * load_lanes(listed[_TUBE], k)
        weights += weight
        flats -= normal * (weight * load_lanes(listed[_FLATTENING], k) * dot(normal, away))
        radials += (arm - axis * dot(arm, axis)) * tube
        tubes += tube
        radii += load_lanes(listed[_RADIUS], k) * tube
    of_all, of_tubes = total(weights) + 1e-12, total(tubes) + 1e-12
    radial, flat = double(total(radials)), double(total(flats))
    distance = length(radial) / of_tubes
    rounding = radial * (min(total(radii) / of_tubes / max(distance, 0.1), 3.0) - 1) / of_all
    return rounding + flat * ((1 - of_tubes / of_all) / of_all), of_tubes / of_all
