"""Boundary particles (Akinci et al. 2012), sorted once, in each solid's own frame.

A wall stands in for the liquid's mirror image, which is twice as far from a particle as the wall
is. So the samples lie on the true surface and act through W(2r). Liquid then rests half a spacing
from any surface, a sheet's too, and a body displaces its modelled volume.
"""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..definitions.parameters import BOUNDARY_SUPPORT, KERNEL_PLANE_INTEGRAL, SAMPLE_RADIUS
from ..geometry.mesh import Mesh, box_corners
from ..geometry.sampling import sample_surface
from ..neighbours.cells import first_at_least
from ..neighbours.kernel import cubic_spline
from ..simd.access import gather, load
from ..simd.compiler import helper
from ..simd.vectors import WIDTH, Vec, dot, total, zero_lanes, zero_vecs

_CELL = 2 * BOUNDARY_SUPPORT


class Samples(NamedTuple):
    """A cell lists every sample that reaches into it, so a particle looks up one cell."""

    points: Floats  # (m + 1, 4) local position and boundary volume Ψ; the first is padding
    first: Ints  # (s + 1,) each solid's first point
    corner: Floats  # (s, 3) of each solid's grid
    grid: Ints  # (s, 4) cells along x, y and z, and the key of the first
    key: Ints  # (c + 1,) of the occupied cells, rising, and last a key above all
    row: Ints  # (c, 2) where each cell's members start and end
    member: Ints  # indices of `points`, in whole vectors


def sample_solids(meshes: list[Mesh | None]) -> Samples:
    """The boundary volume Ψ_b = 0.7 / Σ_k W_bk evens the sampling out (Akinci et al. 2012)."""
    points, keys = [np.zeros((1, 4), np.float32)], [np.empty((0, 8), np.int64)]
    corners, grids, first_key = np.zeros((len(meshes), 3)), np.zeros((len(meshes), 4), np.int64), 0
    counts = np.zeros(len(meshes), np.int64)
    for solid, mesh in enumerate(meshes):
        if mesh is None:
            continue
        samples, density = sample_surface(Mesh(mesh.vertices / SAMPLE_RADIUS, mesh.triangles))
        samples *= SAMPLE_RADIUS
        samples[:, 3] = KERNEL_PLANE_INTEGRAL / density
        corners[solid] = mesh.bounds[0] - 1.01 * BOUNDARY_SUPPORT
        lowest = ((samples[:, :3] - BOUNDARY_SUPPORT - corners[solid]) // _CELL).astype(np.int64)
        nx, ny, nz = lowest.max(axis=0) + 2
        strides = np.array([1, nx, nx * ny])
        around = box_corners(np.zeros(3), np.ones(3)).astype(np.int64) @ strides
        points.append(samples)
        counts[solid] = len(samples)
        keys.append(first_key + (lowest @ strides)[:, None] + around)
        grids[solid] = nx, ny, nz, first_key
        first_key += nx * ny * nz
    first, members = np.cumsum([1, *counts]), _list_members(np.concatenate(keys))
    return Samples(np.concatenate(points), first, corners, grids, *members)


def _list_members(keys: Ints) -> tuple[Ints, Ints, Ints]:
    order = np.argsort(keys, axis=None, kind="stable")
    key, start, count = np.unique(keys.ravel()[order], return_index=True, return_counts=True)
    padded = -(-count // WIDTH) * WIDTH
    end = np.cumsum(padded)
    member = np.zeros(padded.sum(), np.uint32)
    member[np.arange(len(order)) + np.repeat(end - padded - start, count)] = 1 + order // 8
    return np.append(key, 1 << 62), np.stack([end - padded, end], axis=1), member


@helper
def boundary_density(samples: Samples, solid: int, point: Vec) -> tuple[float, Vec]:
    """λ = Σ_b Ψ_b W(2 |x − x_b|) and its gradient, at a float32 point in the solid's frame."""
    at = (point - load(samples.corner, solid)) / _CELL
    nx, ny, nz = samples.grid[solid, 0], samples.grid[solid, 1], samples.grid[solid, 2]
    value, gradient = zero_lanes(), zero_vecs()
    if 0 <= at.x < nx and 0 <= at.y < ny and 0 <= at.z < nz:
        key = samples.grid[solid, 3] + int(at.x) + nx * (int(at.y) + ny * int(at.z))
        cell = first_at_least(samples.key, key)
        if samples.key[cell] == key:
            for k in range(samples.row[cell, 0], samples.row[cell, 1], WIDTH):
                x_b, volume = gather(samples.points, samples.member, k)
                mirrored = (point - x_b) * 2.0
                w, g = cubic_spline(dot(mirrored, mirrored))
                value += volume * w
                gradient += mirrored * (2.0 * volume * g)
    return total(value), total(gradient)
