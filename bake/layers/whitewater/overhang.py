"""Which points lie under liquid that hangs in the air: an overturning wave, or falling drops."""

import math

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.model.units import Units
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import helper, parallel, prange, serial
from ....solver.numerics.simd.vectors import Vec, cross, maximum, minimum, single, vec
from ...formats.layers import DROP, WALL, Surface
from ...scales import Scales
from ..surface.transforms import transformed

_PIXEL = 0.25  # Spacings.
_MOST_PIXELS = 8_000_000  # Past this many, the pixels grow.


def level_axes(up: Floats) -> Floats:
    """Return three axes as rows, of which two are level and the last is `up`."""
    across = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    across /= np.linalg.norm(across)
    return np.stack([across, np.cross(up, across), up])


def is_overhung(points: Floats, mesh: Surface, units: Units) -> Flags:
    """Draw the heights of the drops and the faces that look down into air, over the points."""
    if not len(points):
        return np.zeros(0, bool)
    view = np.eye(4)
    view[:3, :3] = level_axes(units.gravity.up)
    x, y, height = transformed(view, points, np.float64).T
    low = np.floor([x.min(), y.min(), height.min()]) - 1
    size = np.array([x.max(), y.max()]) - low[:2]
    pixel = max(_PIXEL, np.sqrt(size[0] * size[1] / _MOST_PIXELS))
    view[:3, 3] = -low
    view[:2] /= pixel
    heights = np.zeros((size / pixel + 1).astype(int), np.float32)
    vertices = transformed(view @ units.from_world, mesh.vertices, np.float32)
    triangles = np.require(mesh.triangles, np.int32, ("C", "A", "W"))
    kind = np.asarray(mesh.kind)
    faces = triangles.compress(_look_down(vertices, triangles, kind == WALL), axis=0)
    # A drop that has no faces counts as a ball of the mean volume.
    drops = np.flatnonzero(kind == DROP)
    drops = drops[drops > triangles.max(initial=-1)]
    scales = Scales.of(units)
    radius = scales.drop_width * (0.75 / np.pi / scales.drops_a_particle) ** (1 / 3)
    _draw(vertices, faces, drops, radius / pixel, heights)
    columns, rows = (((each - low[k]) / pixel).astype(int) for k, each in enumerate((x, y)))
    return heights[columns, rows] > height - low[2]


@parallel
def _look_down(vertices: Floats, triangles: Ints, on_wall: Flags) -> Flags:
    """Tell which faces look down into air."""
    looks_down = np.empty(len(triangles), np.bool_)
    for face in prange(len(triangles)):
        i, j, k = triangles[face, 0], triangles[face, 1], triangles[face, 2]
        a, b, c = load(vertices, i), load(vertices, j), load(vertices, k)
        is_free = not (on_wall[i] and on_wall[j] and on_wall[k])
        looks_down[face] = is_free and cross(b - a, c - a).z < 0
    return looks_down


@serial
def _draw(vertices: Floats, faces: Ints, drops: Ints, radius: float, heights: Floats) -> None:
    """Raise the pixels under the box round each face, and those within a `radius` of each drop."""
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = load(vertices, i), load(vertices, j), load(vertices, k)
        _raise(heights, minimum(minimum(a, b), c), maximum(maximum(a, b), c))
    for drop in drops:
        arm = single(vec(radius, radius, 0.0))
        _raise(heights, load(vertices, drop) - arm, load(vertices, drop) + arm)


@helper
def _raise(heights: Floats, low: Vec, high: Vec) -> None:
    for x in range(max(math.floor(low.x), 0), min(math.floor(high.x) + 1, heights.shape[0])):
        for y in range(max(math.floor(low.y), 0), min(math.floor(high.y) + 1, heights.shape[1])):
            heights[x, y] = max(heights[x, y], high.z)
