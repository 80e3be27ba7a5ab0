"""An object's faces, as the viewport shows them."""

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np

from ..solver.arrays import Floats
from ..solver.geometry.mesh import Mesh
from .objects import Object

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def world_mesh(obj: Object, depsgraph: Any, metres: float) -> Mesh:
    """With modifiers and instances, in world space and metres."""
    scale = np.diag([metres] * 3 + [1.0])
    return Mesh.joined([_placed(mesh, scale @ matrix) for mesh, matrix in _parts(obj, depsgraph)])


def _parts(obj: Object, depsgraph: Any) -> Iterator[tuple[Mesh, Floats]]:
    evaluated = obj.evaluated_get(depsgraph)
    if obj.type in GEOMETRY_TYPES:
        if data := evaluated.to_mesh():
            yield _wound_alike(data), np.array(evaluated.matrix_world)
        evaluated.to_mesh_clear()
    # A curve or a text is also listed as an instance of its own mesh.
    if obj.type in ("MESH", "EMPTY") and (obj.modifiers or obj.is_instancer):
        for each in depsgraph.object_instances:
            if each.is_instance and each.parent.original == obj and each.object.type == "MESH":
                yield _wound_alike(each.object.data), np.array(each.matrix_world)


def _placed(mesh: Mesh, matrix: Floats) -> Mesh:
    mirrored = np.linalg.det(matrix) < 0
    return Mesh(mesh.vertices, mesh.triangles[:, :: -1 if mirrored else 1]).transformed(matrix)


def _wound_alike(data: Any) -> Mesh:
    """Normals are recalculated only if faces disagree, because doing so fills cavities."""
    mesh = _triangulated(data)
    if not mesh.has_flipped_faces:
        return mesh
    editable: Any = bmesh.new()
    mended = bpy.data.meshes.new("Mended")
    try:
        editable.from_mesh(data)
        bmesh.ops.recalc_face_normals(editable, faces=editable.faces)
        editable.to_mesh(mended)
        return _triangulated(mended)
    finally:
        editable.free()
        bpy.data.meshes.remove(mended)


def _triangulated(data: Any) -> Mesh:
    vertices = np.empty((len(data.vertices), 3), np.float32)
    triangles = np.empty((len(data.loop_triangles), 3), np.int32)
    data.vertices.foreach_get("co", vertices.ravel())
    data.loop_triangles.foreach_get("vertices", triangles.ravel())
    return Mesh(vertices.astype(float), triangles)
