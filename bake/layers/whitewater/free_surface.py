"""The part of a frame's mesh that faces the air, ready for points to ride on."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.numerics.neighbours.points import PointGrid
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, routine, serial
from ....solver.numerics.simd.vectors import Vec, cross, dot, double
from ...formats.layers import DROP, FREE, Surface


class Fans(NamedTuple):
    """The faces round each free vertex."""

    start: Ints  # (f + 1,)
    rims: Ints  # (corners, 2) each face's other two vertices, as rows of `vertices`
    vertices: Floats  # (v, 3) all but the drops'
    normal: Floats  # (f, 3)


class FreeSurface:
    """The f free vertices of a mesh, in the grid's order. `rows` are their numbers in the mesh."""

    def __init__(self, mesh: Surface, units: Units) -> None:
        kind = np.asarray(mesh.kind)
        count = np.count_nonzero(kind != DROP)  # The drops come last.
        vertices = transform(units.from_world, mesh.vertices[:count])
        free = kind == FREE
        order, self.grid = PointGrid.of(rows_of(vertices[free[:count]]), units.half_tank)
        self.rows = np.flatnonzero(free)[order]
        self.position = vertices[self.rows]
        self.vorticity = mesh.vorticity[self.rows]
        self.velocity = units.vectors(mesh.velocity[self.rows])
        self._place = np.full(len(kind), -1)
        self._place[self.rows] = np.arange(len(self.rows))
        start, rims, normal = _list_fans(vertices, mesh.triangles, self._place, len(self.rows))
        self.area = np.linalg.norm(normal, axis=1) + 1e-9
        self.fans = Fans(start, rims, vertices, normal / self.area[:, None])

    def blurred(self, values: Floats) -> Floats:
        """Average each of the values (f,) with those of its free neighbours."""
        return _blur(self.fans, self._place, values)


@serial
def _list_fans(
    vertices: Floats, triangles: Ints, place: Ints, count: int
) -> tuple[Ints, Ints, Floats]:
    """Return the `start` and the `rims` of `Fans`, and a third of each fan's area vector."""
    start = np.zeros(count + 2, np.int64)
    normal = np.zeros((count, 3))
    for face in range(len(triangles)):
        for k in range(3):
            start[place[triangles[face, k]] + 2] += place[triangles[face, k]] >= 0
    for own in range(count):
        start[own + 2] += start[own + 1]
    rims = np.empty((start[-1], 2), np.int32)
    for face in range(len(triangles)):
        for k in range(3):
            a, b, c = triangles[face, k], triangles[face, k - 2], triangles[face, k - 1]
            own = place[a]
            if own >= 0:
                rims[start[own + 1], 0], rims[start[own + 1], 1] = b, c
                start[own + 1] += 1
                at = load(vertices, a)
                part = cross(load(vertices, b) - at, load(vertices, c) - at)
                store(normal, own, load(normal, own) + part / 6.0)
    return start[:-1], rims, normal


@serial
def _blur(fans: Fans, place: Ints, values: Floats) -> Floats:
    result = np.empty_like(values)
    for own in range(len(values)):
        total, count = values[own], 1
        for corner in range(fans.start[own], fans.start[own + 1]):
            other = place[fans.rims[corner, 0]]
            if other >= 0:
                total += values[other]
                count += 1
        result[own] = total / count
    return result


@routine
def foot_on_fan(grid: PointGrid, fans: Fans, vertex: int, at: Vec) -> Vec:
    """Return a place on the faces round a vertex that is close to a point."""
    centre = double(load(grid.position, vertex))
    arm = at - centre
    least, foot = math.inf, centre
    for corner in range(fans.start[vertex], fans.start[vertex + 1]):
        first = load(fans.vertices, fans.rims[corner, 0]) - centre
        second = load(fans.vertices, fans.rims[corner, 1]) - centre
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
