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
    """A framed cube standing on the origin. Its panels are too shallow to matter in collisions."""
    mesh: Any = bmesh.new()
    bmesh.ops.create_cube(mesh, size=size)
    sides = list(mesh.faces)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.12 * size, use_even_offset=True)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.01 * size, depth=-0.03 * size)
    return _standing(mesh)


def suzanne(width: float, height: float) -> Model:
    """Blender's monkey, smoothed, with her chin at a height."""
    mesh: Any = bmesh.new()
    bmesh.ops.create_monkey(mesh)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=1, smooth=1.0, use_grid_fill=True)
    vertices, faces = _standing(mesh)
    return vertices * width / np.ptp(vertices[:, 0]) + (0, 0, height), faces


def ring(radius: float, thickness: float, height: float) -> Model:
    """A torus on its edge, with its lowest point at a height."""
    angle = np.linspace(0, 2 * np.pi, 17)
    vertices, faces = turned(np.stack([np.cos(angle), np.sin(angle)], 1) * thickness + (radius, 0))
    return vertices[:, [1, 2, 0]] + (0, 0, height + radius + thickness), faces


def wheel(radius: float, width: float, paddles: int) -> list[Model]:
    """A drum, a back plate and slanted paddles, about Y. The front is open, to show the buckets."""
    half, inner = width / 2, 0.6 * radius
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
    bmesh.ops.bevel(
        mesh, geom=mesh.edges, offset=0.12 * size, segments=3, profile=0.5, affect="EDGES"
    )
    return _standing(mesh)


def turned(profile: ArrayLike, centre: ArrayLike = (0, 0, 0), segments: int = 32) -> Model:
    return model_of(lathe(profile, centre, segments))


def block(low: ArrayLike, high: ArrayLike) -> Model:
    vertices, faces = box_quads(low, high)
    return vertices, faces.tolist()


def model_of(mesh: Mesh) -> Model:
    """With doubled vertices merged, and the faces that then vanish left out."""
    vertices, merged = np.unique(mesh.vertices.round(9), axis=0, return_inverse=True)
    faces = merged.ravel()[mesh.triangles].tolist()
    return vertices, [face for face in faces if len(set(face)) == 3]


def _standing(mesh: Any) -> Model:
    mesh.verts.index_update()
    vertices = np.array([vertex.co for vertex in mesh.verts])
    faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
    mesh.free()
    vertices[:, 2] -= vertices[:, 2].min()
    return vertices, faces
