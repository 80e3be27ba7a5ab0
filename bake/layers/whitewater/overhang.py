"""Which points lie under liquid that hangs in the air: an overturning wave, or falling drops."""

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import cross, maximum, minimum
from ...formats.layers import WALL, Surface

_PIXEL = 0.25  # Spacings.
_MOST_PIXELS = 8_000_000  # Past this many, the pixels grow.


def level_axes(up: Floats) -> Floats:
    """Return three axes as rows, of which two are level and the last is `up`."""
    across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    across /= np.linalg.norm(across)
    return np.stack([across, np.cross(up, across), up])


def is_overhung(points: Floats, mesh: Surface, units: Units) -> Flags:
    """Draw the heights of the faces that look down into air, and see which points are lower."""
    if not len(mesh.vertices):
        return np.zeros(len(points), bool)
    axes = level_axes(units.gravity.up)
    seen = transform(units.from_world, mesh.vertices) @ axes.T
    low = np.floor(seen.min(axis=0))
    size = seen.max(axis=0) - low + 2
    pixel = max(_PIXEL, np.sqrt(size[0] * size[1] / _MOST_PIXELS))
    view = np.eye(4)
    view[:3] = np.column_stack([axes, -(low - 1)]) / [[pixel], [pixel], [1]]
    heights = np.zeros((size[:2] / pixel + 1).astype(int), np.float32)
    vertices = transform(view @ units.from_world, mesh.vertices)
    _draw_undersides(vertices, mesh.triangles, np.asarray(mesh.kind) == WALL, heights)
    x, y, height = transform(view, points).T
    return heights[x.astype(int), y.astype(int)] > height


@serial
def _draw_undersides(vertices: Floats, triangles: Ints, on_wall: Flags, heights: Floats) -> None:
    for face in range(len(triangles)):
        i, j, k = triangles[face, 0], triangles[face, 1], triangles[face, 2]
        a, b, c = load(vertices, i), load(vertices, j), load(vertices, k)
        if cross(b - a, c - a).z < 0 and not (on_wall[i] and on_wall[j] and on_wall[k]):
            low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
            for x in range(max(int(low.x), 0), min(int(high.x) + 1, heights.shape[0])):
                for y in range(max(int(low.y), 0), min(int(high.y) + 1, heights.shape[1])):
                    heights[x, y] = max(heights[x, y], high.z)
