"""An object's faces, as the viewport shows them."""

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh, transform
from .objects import Object, discarded
from .structs import column

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def world_mesh(obj: Object, depsgraph: Any, metres: float, mends_faces: bool = True) -> Mesh:
    """Read an object's faces with its modifiers and instances, in world space and metres."""
    read = _wound_alike if mends_faces else _triangulated
    parts = _parts(obj, depsgraph, metres)
    return Mesh.joined([_placed(read(data), matrix) for data, matrix in parts])


def world_vertices(obj: Object, depsgraph: Any, metres: float) -> Floats:
    """Read only the vertices of the `world_mesh`, which is quicker."""
    parts = (transform(matrix, _vertices(data)) for data, matrix in _parts(obj, depsgraph, metres))
    return np.concatenate([np.empty((0, 3)), *parts])


def world_box(obj: Object) -> Floats:
    """Return the corners (8, 3) of an object's bounding box, in world space and Blender units."""
    return transform(np.array(obj.matrix_world), np.array(obj.bound_box))


def _parts(obj: Object, depsgraph: Any, metres: float) -> Iterator[tuple[Any, Floats]]:
    evaluated = obj.evaluated_get(depsgraph)
    scale = np.diag([metres] * 3 + [1.0])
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
    """Mend flipped faces. That also fills cavities, so it is done only if faces disagree."""
    mesh = _triangulated(data)
    if not mesh.has_flipped_faces:
        return mesh
    editable: Any = bmesh.new()
    editable.from_mesh(data)
    bmesh.ops.recalc_face_normals(editable, faces=editable.faces)
    with discarded(bpy.data.meshes.new("Mended")) as mended:
        editable.to_mesh(mended)
        editable.free()
        return _triangulated(mended)


def _triangulated(data: Any) -> Mesh:
    return Mesh(_vertices(data), column(data.loop_triangles, "vertices", 3, np.int32))


def _vertices(data: Any) -> Floats:
    return column(data.vertices, "co", 3).astype(float)
