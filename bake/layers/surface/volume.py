"""Giving the mesh the liquid's volume, where churning has opened gaps among the particles."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import cross, dot, length

_DEEPEST = 0.4  # Spacings.


def shrink_to(volume: float, mesh: Mesh, walls: Floats, shares: Floats) -> None:
    """Move each vertex inwards, along any wall, by its share of one depth."""
    held, area, inward = _measure(mesh.vertices, mesh.triangles, walls, shares)
    if held > volume and area > 0:
        mesh.vertices[:] += min((held - volume) / area, _DEEPEST) * inward


@serial
def _measure(
    vertices: Floats, triangles: Ints, walls: Floats, shares: Floats
) -> tuple[float, float, Floats]:
    """Return the volume V, the area −Σ_i ∂V/∂x_i·d_i, and the vertices' moves d (v, 3)."""
    gradient, inward = np.zeros_like(vertices), np.zeros_like(vertices)
    volume, area = 0.0, 0.0
    for face in range(len(triangles)):
        a = load(vertices, triangles[face, 0])
        part = cross(load(vertices, triangles[face, 1]) - a, load(vertices, triangles[face, 2]) - a)
        volume += dot(a, part) / 6
        for k in range(3):
            store(gradient, triangles[face, k], load(gradient, triangles[face, k]) + part / 6.0)
    for i in range(len(vertices)):
        outward, wall = load(gradient, i), load(walls, i)
        move = (wall * dot(outward, wall) - outward) * (shares[i] / (length(outward) + 1e-12))
        store(inward, i, move)
        area -= dot(move, outward)
    return volume, area, inward
