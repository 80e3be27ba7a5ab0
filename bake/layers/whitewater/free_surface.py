"""The part of a frame's mesh that faces the air, ready for points to ride on."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.model.units import Units
from ....solver.numerics.neighbours.points import PointGrid
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine
from ....solver.numerics.simd.vectors import Vec, cross, dot, double
from ...formats.layers import DROP, FREE, Surface
from ..liquid import lengths
from ..surface.fans import Fans, corners_of, gradients
from ..surface.transforms import transformed, turned


class Footing(NamedTuple):
    """What points ride on, apart from the faces."""

    vertices: Floats  # (v, 3) all of the mesh's
    rows: Ints  # (f,) the free ones
    normal: Floats  # (f, 3)


class FreeSurface:
    """The f free vertices of a mesh, in the grid's order. `rows` are their numbers in the mesh."""

    def __init__(self, mesh: Surface, units: Units) -> None:
        kind = np.asarray(mesh.kind)
        self.vertices = vertices = transformed(units.from_world, mesh.vertices, np.float64)
        self.body = np.count_nonzero(kind != DROP)  # So many vertices come before the drops'.
        free = np.flatnonzero(kind == FREE)
        order, self.grid = PointGrid.of(rows_of(vertices.take(free, axis=0)), units.half_tank)
        self.rows = rows = free.take(order)
        self.position = vertices.take(rows, axis=0)
        self.vorticity = mesh.vorticity.take(rows)
        self.velocity = turned(units.from_world, mesh.velocity.take(rows, axis=0), np.float64)
        self._place = np.full(len(kind), -1, np.int32)
        self._place[rows] = np.arange(len(rows))
        self.fans = Fans.of(mesh.triangles, len(kind))
        self.normal = gradients(vertices, self.fans, rows)
        self.area = lengths(self.normal) + 1e-9
        self.normal /= self.area[:, None]
        self.footing = Footing(vertices, rows, self.normal)

    def blurred(self, values: Floats) -> Floats:
        """Average each of the values (f,) with those of its free neighbours."""
        return _blur(self.fans, self.rows, self._place, values)

    def on_mesh(self, values: Floats) -> Floats:
        """Give the values (f,) to the mesh's vertices. One at the waterline takes a neighbour's."""
        return _spread_to_waterline(self.fans, self._place, values)


@parallel
def _blur(fans: Fans, rows: Ints, place: Ints, values: Floats) -> Floats:
    result = np.empty_like(values)
    for own in prange(len(values)):
        summed = values[own]
        count = 1
        for corner in corners_of(fans, rows[own]):
            other = place[fans.after[corner]]
            if other >= 0:
                summed += values[other]
                count += 1
        result[own] = summed / count
    return result


@parallel
def _spread_to_waterline(fans: Fans, place: Ints, values: Floats) -> Floats:
    result = np.empty(len(place), np.float32)
    for vertex in prange(len(place)):
        chosen = place[vertex]
        if chosen < 0:
            for corner in corners_of(fans, vertex):
                chosen = max(chosen, place[fans.before[corner]])
        result[vertex] = values[chosen] if chosen >= 0 else 0.0
    return result


@routine
def foot_on_fan(grid: PointGrid, fans: Fans, footing: Footing, vertex: int, at: Vec) -> Vec:
    """Return a place on the faces round a free vertex that is close to a point."""
    centre = double(load(grid.position, vertex))
    arm = at - centre
    least, foot = math.inf, centre
    for corner in corners_of(fans, footing.rows[vertex]):
        first = load(footing.vertices, fans.after[corner]) - centre
        second = load(footing.vertices, fans.before[corner]) - centre
        on_face = _on_face(first, second, arm)
        squared = dot(arm - on_face, arm - on_face)
        if squared < least:
            least, foot = squared, centre + on_face
    return foot


@helper
def _on_face(first: Vec, second: Vec, arm: Vec) -> Vec:
    """Project `arm` onto the face that two sides span, and hold it within that face."""
    normal = cross(first, second)
    size = dot(normal, normal) + 1e-12
    u = max(dot(cross(arm, second), normal) / size, 0.0)
    v = max(dot(cross(first, arm), normal) / size, 0.0)
    return (first * u + second * v) / max(u + v, 1.0)
