"""An object's faces, as the viewport shows them."""

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh, transform
from .objects import Object

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def world_mesh(obj: Object, depsgraph: Any, metres: float) -> Mesh:
    """With modifiers and instances, in world space and metres."""
    parts = _parts(obj, depsgraph, metres)
    return Mesh.joined([_placed(_wound_alike(data), matrix) for data, matrix in parts])


def unmended_world_mesh(obj: Object, depsgraph: Any, metres: float) -> Mesh:
    """The `world_mesh`, sooner, with any flipped faces left as they are."""
    parts = _parts(obj, depsgraph, metres)
    return Mesh.joined([_placed(_triangulated(data), matrix) for data, matrix in parts])


def world_vertices(obj: Object, depsgraph: Any, metres: float) -> Floats:
    """Those of `world_mesh`, sooner."""
    parts = (transform(matrix, _vertices(data)) for data, matrix in _parts(obj, depsgraph, metres))
    return np.concatenate([np.empty((0, 3)), *parts])


def _parts(obj: Object, depsgraph: Any, metres: float) -> Iterator[tuple[Any, Floats]]:
    evaluated, scale = obj.evaluated_get(depsgraph), np.diag([metres] * 3 + [1.0])
    has_own = False
    if obj.type in GEOMETRY_TYPES:
        if has_own := bool(data := evaluated.to_mesh()):
            yield data, scale @ np.array(evaluated.matrix_world)
        evaluated.to_mesh_clear()
    if obj.modifiers or obj.is_instancer:
        for each in depsgraph.object_instances:
            if each.is_instance and each.parent.original == obj and each.object.type == "MESH":
                # A curve or a text is also listed as an instance of its own mesh.
                is_own = has_own and obj.type != "MESH" and each.object.original == obj
                if not (is_own and each.matrix_world == evaluated.matrix_world):
                    yield each.object.data, scale @ np.array(each.matrix_world)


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
    triangles = np.empty((len(data.loop_triangles), 3), np.int32)
    data.loop_triangles.foreach_get("vertices", triangles.ravel())
    return Mesh(_vertices(data), triangles)


def _vertices(data: Any) -> Floats:
    vertices = np.empty((len(data.vertices), 3), np.float32)
    data.vertices.foreach_get("co", vertices.ravel())
    return vertices.astype(float)
