"""Boundary particles (Akinci et al. 2012), sorted once, in each solid's own coordinates.

A wall stands in for the liquid's mirror image, which is twice as far from a particle as the wall
is. So the samples lie on the true surface and act through W(2r). Liquid then rests half a spacing
from any surface, a sheet's too, and a body displaces its modelled volume.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..definitions.arrays import Flags, Floats, Ints
from ..definitions.parameters import BOUNDARY_SUPPORT
from ..geometry.bvh import build_bvh, face_normal, nearest
from ..geometry.mesh import Mesh, box_corners
from ..geometry.sampling import sample_surface
from ..numerics.neighbours.cells import first_at_least
from ..numerics.simd.access import append, gather, lanes_below, load, load_lanes, store, store_lanes
from ..numerics.simd.compiler import helper, parallel, prange
from ..numerics.simd.vectors import WIDTH, Vec, dot, double, length, zero_lanes
from .parameters import KERNEL_PLANE_INTEGRAL, SAMPLE_AREA_IN_RADII, SAMPLE_RADII

VOLUME = 3  # The column of `Samples.points` that holds Ψ.
_CELL = 2 * BOUNDARY_SUPPORT
_HASH_FACTOR, _HASH_SHIFT = 2_654_435_761, 12


class Samples(NamedTuple):
    """A cell lists every sample that reaches into it, so a particle looks up one cell."""

    points: Floats  # (m + 1, 4) local position and boundary volume Ψ; the first is padding
    normals: Floats  # (m + 1, 4) those of their faces, which point out of a closed mesh
    first: Ints  # (s + 1,) each solid's first point
    corner: Floats  # (s, 3) of each solid's grid
    grid: Ints  # (s, 4) cells along x, y and z, and the key of the first
    key: Ints  # (c + 1,) of the occupied cells, rising, and last a key above all
    row: Ints  # (c, 2) where each cell's members start and end
    member: Ints  # indices of `points`, in whole vectors
    hashed: Flags  # (2ᵏ,) set at each occupied cell's hash, which spares most others a search


def sample_mesh(mesh: Mesh) -> Floats:
    """Return points (m, 4), with the volume Ψ that evens the sampling out (Akinci et al. 2012).

    Ψ_b = 0.7 (2r)² / Σ_k W(x_bk / r) for disks of radius r, which is four times a sample's area.
    """
    radius = float(np.clip(math.sqrt(mesh.area / SAMPLE_AREA_IN_RADII), *SAMPLE_RADII))
    samples, density = sample_surface(Mesh(mesh.vertices / radius, mesh.triangles))
    samples *= radius
    samples[:, VOLUME] = KERNEL_PLANE_INTEGRAL * (2 * radius) ** 2 / density
    return samples


def sample_solids(meshes: list[Mesh | None]) -> Samples:
    points, normals = [np.zeros((1, 4), np.float32)], [np.zeros((1, 4), np.float32)]
    corners = np.zeros((len(meshes), 3))
    grids = np.zeros((len(meshes), 4), np.int64)
    keys = [np.empty((0, 8), np.int64)]
    first_key = 0
    counts = np.zeros(len(meshes), np.int64)
    for solid, mesh in enumerate(meshes):
        if mesh is None:
            continue
        samples = sample_mesh(mesh)
        corners[solid] = mesh.bounds[0] - 1.01 * BOUNDARY_SUPPORT
        lowest = ((samples[:, :3] - BOUNDARY_SUPPORT - corners[solid]) // _CELL).astype(np.int64)
        nx, ny, nz = lowest.max(axis=0) + 2
        strides = np.array([1, nx, nx * ny])
        around = box_corners(np.zeros(3), np.ones(3)).astype(np.int64) @ strides
        points.append(samples)
        normals.append(outward_normals(mesh, samples))
        counts[solid] = len(samples)
        keys.append(first_key + (lowest @ strides)[:, None] + around)
        grids[solid] = nx, ny, nz, first_key
        first_key += nx * ny * nz
    first = np.cumsum([1, *counts])
    members = _list_members(np.concatenate(keys))
    return Samples(np.concatenate(points), np.concatenate(normals), first, corners, grids, *members)


def outward_normals(mesh: Mesh, samples: Floats) -> Floats:
    """Return rows (m, 4) that start with the unit normal of the face nearest to each sample."""
    normals = np.empty_like(samples)
    _find_normals(*build_bvh(mesh), math.copysign(1, mesh.signed_volume), samples, normals)
    return normals


@parallel
def _find_normals(
    corners: Floats, boxes: Floats, outwards: float, points: Floats, normals: Floats
) -> None:
    for k in prange(len(points)):
        face = nearest(corners, boxes, double(load(points, k)), 1.0)[2]
        normal = face_normal(corners, max(face, 0))
        store(normals, k, normal * (outwards / (length(normal) + 1e-30)))


def _list_members(keys: Ints) -> tuple[Ints, Ints, Ints, Flags]:
    order = np.argsort(keys, axis=None, kind="stable")
    key, start, count = np.unique(keys.ravel()[order], return_index=True, return_counts=True)
    padded = -(-count // WIDTH) * WIDTH
    end = np.cumsum(padded)
    member = np.zeros(padded.sum(), np.uint32)
    member[np.arange(len(order)) + np.repeat(end - padded - start, count)] = 1 + order // 8
    hashed = np.zeros(16 << len(key).bit_length(), np.bool_)
    hashed[key * _HASH_FACTOR >> _HASH_SHIFT & len(hashed) - 1] = True
    return np.append(key, 1 << 62), np.stack([end - padded, end], axis=1), member, hashed


@helper
def candidate_key(samples: Any, solid: int, point: Vec) -> int:
    """Return the key of the cell round a local point, or −1 if no sample can reach it."""
    at = (point - load(samples.corner, solid)) / _CELL
    nx, ny, nz = samples.grid[solid, 0], samples.grid[solid, 1], samples.grid[solid, 2]
    if 0 <= at.x < nx and 0 <= at.y < ny and 0 <= at.z < nz:
        key: int = samples.grid[solid, 3] + int(at.x) + nx * (int(at.y) + ny * int(at.z))
        if samples.hashed[key * _HASH_FACTOR >> _HASH_SHIFT & len(samples.hashed) - 1]:
            return key
    return -1


@helper
def list_in_reach(samples: Samples, solid: int, point: Vec, listed: Ints) -> int:
    """Write the samples that reach a local float32 point, padded, and count them."""
    key = candidate_key(samples, solid, point)
    count = 0
    if key >= 0:
        cell = first_at_least(samples.key, key)
        if samples.key[cell] == key:
            for k in range(samples.row[cell, 0], samples.row[cell, 1], WIDTH):
                x_ib = point - gather(samples.points, samples.member, k)[0]
                near = lanes_below(dot(x_ib, x_ib), BOUNDARY_SUPPORT**2)
                count = append(listed, count, near, load_lanes(samples.member, k))
            store_lanes(listed, count, zero_lanes())
    return count
