"""Bringing the mesh of sheets and threads down to the liquid that they hold."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.neighbours.points import PointGrid, key_at, run_beside
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import parallel, prange, routine
from ....solver.numerics.simd.vectors import Vec, dot, double, length
from ..colliders import Collider, nearest_walls
from ..liquid import FrameLiquid, ramps
from .anisotropy import Anisotropy, Form
from .fairing import middles
from .samples import Samples

_FILM = 0.78  # Spacings: how thick the density field makes a film on a wall, however sparse it is.
_MOST = 0.75  # At most this share of that is taken off.


def thin_down(
    shapes: Anisotropy, samples: Samples, count: int, rows: Ints, walls: Floats, mesh: Mesh
) -> None:
    """Draw these `rows` of the vertices in to their sheets and streams, along any wall.

    `count` is the number of the liquid's particles.
    """
    row = np.full(count, -1)
    row[shapes.particle] = np.arange(len(shapes.particle))
    moved = mesh.vertices[rows]
    form_row = row[samples.particle]
    tubes = _thin_down(samples.grid, shapes.form, form_row, samples.reflections, walls[rows], moved)
    mesh.vertices[rows] = moved
    # Flat faces lie inside a round stream, by a quarter of what the corners' neighbours do.
    mesh.vertices[rows] += 0.25 * tubes * (moved - middles(mesh.vertices, mesh.triangles, rows))


def film_excess(liquid: FrameLiquid, shapes: Anisotropy, solids: list[Collider]) -> Floats:
    """Return, for each particle in a film on a wall, the share by which the mesh is too thick."""
    excess = np.zeros(len(liquid.position))
    is_sparse = shapes.areal < _FILM
    index = shapes.particle[is_sparse]
    position = liquid.position[index, :3].astype(float)
    gap = nearest_walls(solids, liquid.units.half_tank, position, 1.0)[0]
    excess[index] = ramps(gap, 1.0, 0.7) * (1 - shapes.areal[is_sparse] / _FILM).clip(max=_MOST)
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
    for i in prange(len(vertices)):
        at = load(vertices, i)
        wall = load(walls, i)
        shift, tubes[i, 0] = _shift_at(grid, form, form_row, reflections, at)
        store(vertices, i, at + shift - wall * dot(shift, wall))
    return tubes


@routine
def _shift_at(
    grid: PointGrid, form: Form, form_row: Ints, reflections: Ints, at: Vec
) -> tuple[Vec, float]:
    """Return a vertex's shift and its share of a stream, as means over the samples j near it.

    A sheet gives −f_j n_j n_j·(x − x_j), a smooth map of space, so that its sides do not cross.
    A stream gives what puts x at its radius from its axis. A mirror image is no part of one.
    The weights are (4 − r²)², with r in spacings.
    """
    key = key_at(grid, at)
    flat, radial = at * 0.0, at * 0.0
    weights = tubes = 1e-12
    radii = 0.0
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = at - double(load(grid.position, j))
            left = 4 - dot(away, away)
            if left > 0:
                weight = left * left
                row = form_row[j]
                weights += weight
                if row >= 0:
                    normal, axis = load(form.normal, row), load(form.axis, row)
                    arm = at - load(form.mean, row)
                    tube = weight * form.tube[row] * (reflections[j] == 0)
                    flat -= normal * (dot(normal, away) * form.flattening[row] * weight)
                    radial += (arm - axis * dot(arm, axis)) * tube
                    tubes += tube
                    radii += form.radius[row] * tube
    distance = length(radial) / tubes
    rounding = radial * (min(radii / tubes / max(distance, 0.1), 3.0) - 1) / weights
    return rounding + flat * ((1 - tubes / weights) / weights), tubes / weights
