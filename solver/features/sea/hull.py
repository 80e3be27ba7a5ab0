"""A body's wetted surface, lumped onto a lattice of nodes that moves with it.

A pressure is known at the nodes and is trilinear between them. Each node holds the integrals of its
weight φ over the true faces, so the force and the torque of any linear pressure are exact. A closed
body under water thus gets Archimedes' buoyancy at its centre of volume, however deep it is.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...geometry.bvh import Bvh, winding_of
from ...geometry.mesh import area_vectors
from ...geometry.queries import crosses
from ...numerics.trilinear import Stencil
from ...solids.listing import Solid
from .parameters import SEA_BODY_SAMPLES

_FINEST = 0.5  # The lattice's least pitch, in spacings.
_BESIDE = 1e-3  # Spacings from a face, at which each of its sides is probed.
_FLAT_PLANES = 4  # Along each axis, besides the even ones.
_QUADRATURE = (1 + 3 * np.eye(3)) / 6  # Strang and Fix's three points, exact for quadratics.
_BELOW_AND_AROUND = np.array([(0, 0, -1), (-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0)])
_SKYWARDS = np.array([(x, y, 1) for x in (-3, -1, 0, 1, 3) for y in (-3, -1, 0, 1, 3)])


class Hull(NamedTuple):
    """A hull lies along the body's axes, about its centre of mass. n points into the water."""

    nodes: Floats  # (m, 3)
    outside: Floats  # (m, 6) ∫ φ·n dA and ∫ φ·r × n dA, over the faces that the sea can reach
    inside: Floats  # (m, 6) the same, over those that only water aboard can reach
    facing: Floats  # (m, 3, 3) ∫ φ·n·nᵀ dA, over the outside
    levers: Floats  # (m, 3, 6) what gives each node's velocity from the linear and angular ones


def hull_of(solid: Solid) -> Hull:
    """Each side of a face counts if water can reach it, so the faces may be wound either way."""
    enclosure = solid.enclosure(0)
    pitch = max(_FINEST, math.sqrt(enclosure.mesh.area / SEA_BODY_SAMPLES))
    corners = _subdivided(enclosure.mesh.corners, pitch / 2)
    areas = area_vectors(corners)
    sizes = np.linalg.norm(areas, axis=1)
    corners, areas, sizes = (each[sizes > 0] for each in (corners, areas, sizes))

    normals = np.concatenate([areas, -areas]) / np.tile(sizes, 2)[:, None]
    corners = np.concatenate([corners, corners])
    probes = corners.mean(axis=1) + _BESIDE * normals
    # Where parts overlap, two faces may lie in one place. The winding number then jumps by two.
    front, back = winding_of(enclosure.mesh)(probes).reshape(2, -1)
    sizes = np.tile(sizes / np.abs(front - back).round().clip(1), 2)

    is_outside, is_inside = _exposure(solid, probes)
    is_wet = is_outside | is_inside
    corners, normals, sizes = corners[is_wet], normals[is_wet], sizes[is_wet]
    planes = [
        _planes(enclosure.mesh.bounds[:, axis], pitch, corners[..., axis], sizes * each**2)
        for axis, each in enumerate(normals.T)
    ]
    outer, inner = (sizes * each[is_wet] for each in (is_outside, is_inside))
    return _lumped(planes, corners, normals, outer, inner)


def are_held(bvh: Bvh, points: Floats) -> Flags:
    """Tell which points (n, 3) have a surface under them and on four sides, as in an open boat."""
    return _are_walled(bvh, points, _BELOW_AND_AROUND)


def levels_of(heights: Floats, areas: Floats, count: int) -> Floats:
    """Return `count` heights that part faces' areas (n,) evenly. A large flat face gets one."""
    order = np.argsort(heights, kind="stable")
    below = areas[order].cumsum()
    return heights[order][below.searchsorted(np.arange(0.5, count) / count * below[-1])]


def _exposure(solid: Solid, probes: Floats) -> tuple[Flags, Flags]:
    """Tell which points (n, 3) the sea can reach, and which only water that comes aboard can."""
    enclosure = solid.enclosure(0)
    interior = enclosure.interior(frozenset(shell for shell, _ in solid.mouths(0)))
    is_free = ~interior.contains(probes) if interior else np.ones(len(probes), np.bool_)
    is_inside = is_free.copy()
    is_inside[is_free] = are_held(enclosure.bvh, probes[is_free])
    is_outside = is_free & ~is_inside
    is_inside[is_inside] = ~_are_walled(enclosure.bvh, probes[is_inside], _SKYWARDS)  # Sealed.
    return is_outside, is_inside


def _are_walled(bvh: Bvh, points: Floats, ways: Floats) -> Flags:
    """Tell which points (n, 3) meet the surface in every one of some directions (w, 3)."""
    far = 2 * np.linalg.norm(bvh.boxes[3] - bvh.boxes[2])
    is_walled = np.ones(len(points), np.bool_)
    for way in ways:
        is_walled[is_walled] = crosses(bvh, points[is_walled], far * way)
    return is_walled


def _subdivided(corners: Floats, longest: float) -> Floats:
    """Halve triangles (t, 3, 3) across their longest edges, until none is longer than this."""
    done = []
    while len(corners):
        lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        is_long = lengths.max(axis=1) > longest
        done.append(corners[~is_long])
        order = (lengths[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[is_long], order[..., None], axis=1).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack(each, 1) for each in ((a, middle, c), (middle, b, c))])
    return np.concatenate(done)


def _planes(ends: Floats, pitch: float, corners: Floats, areas: Floats) -> Floats:
    """Place the lattice's planes along one axis.

    A mast can make even planes too coarse to keep a thin raft's top and bottom apart. So some
    more are put on the largest faces across the axis.
    """
    low, high = ends[0], max(ends[1], ends[0] + _BESIDE)
    even = np.linspace(low, high, math.ceil((high - low) / pitch) + 1)
    flat = levels_of(corners.mean(axis=1), areas, _FLAT_PLANES) if len(areas) else even
    found = np.sort(np.append(even, flat))
    return found[np.diff(found, prepend=-np.inf) > _BESIDE / 2]


def _lumped(
    planes: list[Floats], corners: Floats, normals: Floats, outer: Floats, inner: Floats
) -> Hull:
    """Integrate over triangles (t, 3, 3), with the areas (t,) that they have outside and inside."""
    points = np.einsum("qc,tca->tqa", _QUADRATURE, corners).reshape(-1, 3)
    normals, outer, inner = (each.repeat(3, axis=0) for each in (normals, outer / 3, inner / 3))
    loads = np.vstack([normals.T, np.cross(points, normals).T])
    facing = np.einsum("pa,pb->abp", normals, normals).reshape(9, -1)
    columns = np.vstack([loads * outer, loads * inner, facing * outer])

    counts = [len(each) for each in planes]
    places = [
        np.interp(x, each, range(len(each))) for x, each in zip(points.T, planes, strict=True)
    ]
    stencil = Stencil(np.transpose(places), counts)
    used = stencil.drop_unused_nodes()
    sums = np.column_stack([stencil.splat(each) for each in columns])

    is_loaded = np.abs(sums).max(axis=1, initial=0) > 1e-9
    indices = np.unravel_index(used[is_loaded], counts)
    positions = np.column_stack([each[k] for each, k in zip(planes, indices, strict=True)])
    outside, inside, facing = np.hsplit(sums[is_loaded], [6, 12])
    turning = np.cross(positions[:, None], np.eye(3))
    levers = np.concatenate([np.broadcast_to(np.eye(3), turning.shape), turning], axis=2)
    return Hull(positions, outside, inside, facing.reshape(-1, 3, 3), levers)
