"""The examples' props, as vertices and faces."""

from typing import Any

import bmesh
import numpy as np
from numpy.typing import ArrayLike

from ..solver.definitions.arrays import Floats
from ..solver.geometry.mesh import Mesh
from ..solver.geometry.rotations import rotation_matrix
from ..solver.geometry.shapes import box_quads, lathe

Model = tuple[Floats, list[list[int]]]


def crate(size: float) -> Model:
    """Make a framed cube on the origin. Its panels are too shallow to matter in collisions."""
    mesh: Any = bmesh.new()
    bmesh.ops.create_cube(mesh, size=size)
    sides = list(mesh.faces)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.12 * size, use_even_offset=True)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.01 * size, depth=-0.03 * size)
    return _standing(mesh)


def suzanne(width: float, height: float) -> Model:
    """Make Blender's monkey, smoothed, with her chin at a height."""
    mesh: Any = bmesh.new()
    bmesh.ops.create_monkey(mesh)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=1, smooth=1.0, use_grid_fill=True)
    vertices, faces = _standing(mesh)
    return vertices * width / np.ptp(vertices[:, 0]) + (0, 0, height), faces


def ring(radius: float, thickness: float, height: float) -> Model:
    """Stand a torus on its edge, with its lowest point at a height."""
    angle = np.linspace(0, 2 * np.pi, 17)
    vertices, faces = turned(np.stack([np.cos(angle), np.sin(angle)], 1) * thickness + (radius, 0))
    return vertices[:, [1, 2, 0]] + (0, 0, height + radius + thickness), faces


def wheel(radius: float, width: float, paddles: int) -> list[Model]:
    """Make a drum with a back plate and slanted paddles, about Y. Its front is open to view."""
    half = width / 2
    inner = 0.6 * radius
    drum = [(0, -half), (radius, -half), (radius, -0.9 * half), (inner, -0.9 * half)]
    vertices, faces = turned([*drum, (inner, half), (0, half)])
    parts = [(vertices @ rotation_matrix(np.array([np.pi / 2, 0, 0])).T, faces)]
    board, faces = block((0, -half, -0.02 * radius), (0.48 * radius, 0.9 * half, 0.02 * radius))
    board = board @ rotation_matrix(np.array([0, -0.6, 0])).T + (0.96 * inner, 0, 0)
    angles = np.linspace(0, 2 * np.pi, paddles, endpoint=False)
    return parts + [(board @ rotation_matrix(np.array([0, angle, 0])).T, faces) for angle in angles]


def ice_cube(size: float) -> Model:
    mesh: Any = bmesh.new()
    bmesh.ops.create_cube(mesh, size=size)
    _round_edges(mesh, 0.12 * size)
    return _standing(mesh)


def car() -> tuple[Model, Model, list[Model]]:
    """Make a hatchback's body, its glass and its wheels, along X and standing on the origin."""
    body = [(-1.9, 0.3), (1.9, 0.3), (1.95, 0.7), (1.0, 0.92), (-1.9, 0.95)]
    cabin = [(-1.85, 0.9), (1.0, 0.9), (0.3, 1.45), (-1.45, 1.47)]
    profile = [(0, -0.11), (0.28, -0.11), (0.33, -0.06), (0.33, 0.11), (0, 0.11)]
    tyre, faces = turned(profile, segments=16)
    wheels = [
        (tyre[:, [1, 2, 0]] * (y, -y, -1) + (1.2 * x, 0.78 * y, 0.33), faces)
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    return _extruded(body, 0.86, 0.12), _extruded(cabin, 0.76, 0.1), wheels


def cabin(ends: tuple[float, float], half_width: float, heights: tuple[float, float]) -> Model:
    """Make a cabin that lies along X and has a raked front."""
    (back, front), (low, high) = ends, heights
    outline = [(back, low), (front, low), (front - 0.7 * (high - low), high), (back, high)]
    return _extruded(outline, half_width, 0.03)


def goblet() -> Model:
    """Make a wine glass 19 cm tall, with a wall of 1.2 mm."""
    angle = np.linspace(0.14, 2.3, 30)
    along = np.stack([np.sin(angle), -np.cos(angle)], axis=1)
    height = np.where(angle < np.pi / 2, 0.042, 0.1)[:, None]
    inside = along * np.hstack([np.full_like(height, 0.041), height]) + (0, 0.122)
    foot = [(0, 0), (0.036, 0), (0.036, 0.002), (0.01, 0.005), (0.004, 0.012), (0.0035, 0.07)]
    return turned([*foot, *(inside + 0.0012 * along), *inside[::-1], (0, 0.08)], segments=72)


def bottle() -> Model:
    """Make a bottle that stands on its mouth, at the origin."""
    neck = [(0.0095, 0.08), (0.0095, 0), (0.013, 0), (0.0148, 0.003), (0.0148, 0.014)]
    body = [(0.0135, 0.016), (0.015, 0.08), (0.024, 0.1), (0.035, 0.115), (0.038, 0.135)]
    return turned([(0, 0.08), *neck, *body, (0.038, 0.3), (0, 0.3)], segments=48)


def turned(profile: ArrayLike, centre: ArrayLike = (0, 0, 0), segments: int = 32) -> Model:
    return model_of(lathe(profile, centre, segments))


def block(low: ArrayLike, high: ArrayLike) -> Model:
    vertices, faces = box_quads(low, high)
    return vertices, faces.tolist()


def model_of(mesh: Mesh) -> Model:
    """Merge a mesh's doubled vertices, and leave out the faces that then vanish."""
    vertices, merged = np.unique(mesh.vertices.round(9), axis=0, return_inverse=True)
    faces = merged.ravel()[mesh.triangles].tolist()
    return vertices, [face for face in faces if len(set(face)) == 3]


def _extruded(outline: list[tuple[float, float]], half: float, rounding: float) -> Model:
    """Extrude an anticlockwise outline in X and Z to each side along Y, and round its edges."""
    mesh: Any = bmesh.new()
    near, far = ([mesh.verts.new((x, y, z)) for x, z in outline] for y in (-half, half))
    for face in (near, far[::-1], *zip(near, far, far[1:] + far, near[1:] + near, strict=False)):
        mesh.faces.new(face)
    mesh.normal_update()
    _round_edges(mesh, rounding)
    vertices, faces = _standing(mesh)
    return vertices + (0, 0, min(z for _, z in outline)), faces


def _round_edges(mesh: Any, radius: float) -> None:
    bmesh.ops.bevel(mesh, geom=mesh.edges, offset=radius, segments=3, profile=0.5, affect="EDGES")


def _standing(mesh: Any) -> Model:
    mesh.verts.index_update()
    vertices = np.array([vertex.co for vertex in mesh.verts])
    faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
    mesh.free()
    vertices[:, 2] -= vertices[:, 2].min()
    return vertices, faces
