"""Which points lie under liquid that hangs in the air: an overturning wave, or falling drops."""

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import cross, maximum, minimum
from ...cache import WALL, Surface

_PIXEL, _MOST_PIXELS = 0.25, 8_000_000  # Spacings; and how many there may be before they grow.


def level_axes(up: Floats) -> Floats:
    """As rows: two that are level, and `up`."""
    across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    across /= np.linalg.norm(across)
    return np.stack([across, np.cross(up, across), up])


class Cover:
    """A picture from above, of the height of the faces that look down into the air."""

    def __init__(self, mesh: Surface, units: Units) -> None:
        axes = level_axes(units.gravity.up)
        seen = transform(units.from_world, mesh.vertices) @ axes.T
        low, high = (
            (np.floor(seen.min(axis=0)), seen.max(axis=0)) if len(seen) else np.zeros((2, 3))
        )
        low, size = low - 1, high - low + 2
        pixel = max(_PIXEL, np.sqrt(size[0] * size[1] / _MOST_PIXELS))
        self._view = np.eye(4)
        self._view[:3] = np.column_stack([axes, -low]) / [[pixel], [pixel], [1]]
        self._heights = np.zeros((size[:2] / pixel + 1).astype(int), np.float32)
        vertices = transform(self._view @ units.from_world, mesh.vertices)
        _draw_undersides(vertices, mesh.triangles, np.asarray(mesh.kind) == WALL, self._heights)

    def hides(self, points: Floats) -> Flags:
        """They lie on the mesh."""
        x, y, height = transform(self._view, points).T
        return np.asarray(self._heights[x.astype(int), y.astype(int)] > height)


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
