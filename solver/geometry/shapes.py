"""Simple closed meshes, for scenes built without Blender."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ..definitions.arrays import Floats, Ints
from .mesh import QUARTERS, Mesh, box_bounds, box_corners

_BOX_FACES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_GOLDEN = (1 + math.sqrt(5)) / 2


def box_quads(low: ArrayLike, high: ArrayLike) -> tuple[Floats, Ints]:
    """Return a box's corners (8, 3) and faces (6, 4)."""
    return box_corners(*box_bounds(low, high)), _BOX_FACES


def box(low: ArrayLike, high: ArrayLike) -> Mesh:
    return _halved(*box_quads(low, high))


def lathe(profile: ArrayLike, centre: ArrayLike = (0, 0, 0), segments: int = 48) -> Mesh:
    """Turn a profile of (radius, z) points round an upright axis. Rising z faces outwards."""
    radius, z = np.asarray(profile, float).T[:, :, None]
    angle = np.arange(segments) * 2 * np.pi / segments
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), -1)
    return _skinned(rings.round(12) + np.asarray(centre))


def ball(centre: ArrayLike, radius: float, segments: int = 48) -> Mesh:
    angle = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(radius * np.stack([np.sin(angle), -np.cos(angle)], 1), centre, segments)


def icosphere(level: int = 1) -> Mesh:
    """Make a ball of radius 1 with evenly spread vertices: 12, 42 or 162 at level 0, 1 or 2."""
    points = np.array(
        [np.roll((0, a, b), k) for k in range(3) for a in (-1, 1) for b in (-_GOLDEN, _GOLDEN)]
    ) / math.hypot(1, _GOLDEN)
    faces = np.array(list(combinations(range(len(points)), 3)))
    sides = np.linalg.norm(points[faces] - np.roll(points[faces], 1, axis=1), axis=2)
    faces = faces[sides.max(axis=1) < 1.1]
    faces = np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])
    for _ in range(level):
        ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2))
        edges, edge = np.unique(ends, axis=0, return_inverse=True)
        corners = np.hstack([faces, len(points) + edge.reshape(-1, 3)])
        faces = corners[:, QUARTERS].reshape(-1, 3)
        points = np.vstack([points, points[edges].sum(axis=1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return Mesh(points, faces)


def hull(length: float, beam: float, depth: float, segments: int = 24) -> Mesh:
    """Make a decked boat with its keel on the origin, its bow towards −x and a flat stern."""
    along = np.linspace(0, 1, segments + 1)[:, None]
    angle = np.linspace(0, np.pi, 13)
    fullness = (1 - (1 - np.minimum(along / 0.45, 1)) ** 2) * (1 - 0.2 * along**6)
    drop = np.sin(angle).round(12) ** 0.5
    x = length * (along - 0.5 + 0.08 * drop * (1 - along) ** 4)
    y = beam / 2 * fullness * np.sign(np.cos(angle)) * np.abs(np.cos(angle)).round(12) ** 0.5
    rings = np.stack(np.broadcast_arrays(x, y, depth * (1 - drop)), -1)
    caps = np.broadcast_to(rings[[0, -1]].mean(axis=1, keepdims=True), (2, *rings.shape[1:]))
    return _skinned(np.concatenate([caps[:1], rings, caps[1:]])[::-1])


def _skinned(rings: Floats) -> Mesh:
    """Make the faces between closed rings of points (rings, segments, 3)."""
    here = np.arange(rings.size // 3).reshape(rings.shape[:2])
    ahead = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], ahead[:-1], ahead[1:], here[1:]], -1).reshape(-1, 4)
    return _halved(rings.reshape(-1, 3), quads)


def _halved(vertices: Floats, quads: Ints) -> Mesh:
    return Mesh(vertices, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]))
