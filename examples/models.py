"""The examples' props, as vertices and faces."""

from typing import Any

import bmesh
import numpy as np

from ..solver.arrays import Floats

Model = tuple[Floats, list[list[int]]]


def crate(size: float) -> Model:
    """A framed cube standing on the origin. Its panels are too shallow to matter in collisions."""
    mesh: Any = bmesh.new()
    bmesh.ops.create_cube(mesh, size=size)
    sides = list(mesh.faces)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.12 * size, use_even_offset=True)
    bmesh.ops.inset_individual(mesh, faces=sides, thickness=0.01 * size, depth=-0.03 * size)
    return _standing(mesh)


def _standing(mesh: Any) -> Model:
    mesh.verts.index_update()
    vertices = np.array([vertex.co for vertex in mesh.verts])
    faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
    mesh.free()
    vertices[:, 2] -= vertices[:, 2].min()
    return vertices, faces
