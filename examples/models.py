"""The examples' props, as vertices and faces."""

from typing import Any

import bmesh
import numpy as np
from numpy.typing import ArrayLike

from ..solver.arrays import Floats
from ..solver.geometry.mesh import Mesh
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
