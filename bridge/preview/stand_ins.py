"""What the panel's estimate sees of obstacles and guides, so that no dense one holds it up.

An obstacle is read once for each edit of its shape, and coarsened once for each move.
"""

from typing import Any, NamedTuple

import numpy as np

from ...bake.estimates.shapes import GuideShape, ObstacleShape, Shapes, coarsened_for
from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Scene, Tank
from ..data.meshes import world_mesh
from ..data.objects import Context, Object, metres_per_unit, with_role
from ..edits.present import is_animated, is_likely_to_deform, rough_shape


class _Copy(NamedTuple):
    shape: tuple[Any, ...]  # its rough fingerprint
    mesh: Mesh  # in the world, as it was read
    matrix: Floats  # the object's then, in metres
    place: bytes = b""  # of the object and the tank, when the mesh was coarsened
    coarse: Mesh | None = None


_copies: dict[int, _Copy] = {}


def stand_ins(context: Context, outline: Scene) -> Shapes:
    guides = (_guide(context, obj) for obj in with_role(context, "GUIDE"))
    usable = [each for each in guides if np.isfinite([*each.size, each.area, each.length]).all()]
    return Shapes(_obstacles(context, outline), usable)


def _guide(context: Context, obj: Object) -> GuideShape:
    metres = metres_per_unit(context)
    own = obj.flotsam.guide
    mesh = world_mesh(obj, context.evaluated_depsgraph_get(), metres, mends_faces=False)
    size = np.ptp(mesh.vertices, axis=0) if len(mesh.vertices) else np.zeros(3)
    reach = own.reach * metres
    if own.kind == "AUTO" and obj.type == "CURVE":
        scale = np.abs(obj.matrix_world.to_scale()).mean() * metres
        length = sum(each.calc_length() for each in obj.data.splines) * scale
        return GuideShape(size, reach, False, 0.0, length)
    return GuideShape(size, reach, own.kind != "ATTRACT" and mesh.area > 0, mesh.area, 0.0)


def _obstacles(context: Context, outline: Scene) -> list[ObstacleShape]:
    obstacles = with_role(context, "OBSTACLE")
    for uid in _copies.keys() - {obj.session_uid for obj in obstacles}:
        del _copies[uid]
    shapes = []
    for obj in obstacles:
        own = obj.flotsam.obstacle
        deforms = is_likely_to_deform(obj)
        if (copy := _copy_of(context, obj, outline.tank, deforms)).coarse:
            shape = ObstacleShape(
                copy.coarse,
                own.inside,
                is_present=own.use_collision,
                moves=deforms or is_animated(obj),
                triangles=len(copy.mesh.triangles),
                vertices=len(copy.mesh.vertices),
                shapes=deforms * len(outline.settings.frames),
            )
            shapes.append(shape)
    return shapes


def _copy_of(context: Context, obj: Object, tank: Tank, deforms: bool) -> _Copy:
    depsgraph = context.evaluated_depsgraph_get()
    metres = metres_per_unit(context)
    evaluated = obj.evaluated_get(depsgraph)
    matrix = np.diag([metres] * 3 + [1.0]) @ np.array(evaluated.matrix_world)
    copy = _copies.get(obj.session_uid)
    shape = rough_shape(obj, evaluated, deforms)
    if not (copy and copy.coarse) or copy.shape != shape:
        copy = _Copy(shape, world_mesh(obj, depsgraph, metres, mends_faces=False), matrix)
    place = matrix.tobytes() + tank.pose.tobytes() + tank.size.tobytes()
    if copy.place != place:
        mesh = copy.mesh
        coarse = None
        # Check names a mesh that is empty or has a vertex that is no number.
        if len(mesh.triangles) and np.isfinite(mesh.vertices.sum() + matrix.sum()):
            coarse = coarsened_for(tank, mesh.transformed(matrix @ np.linalg.pinv(copy.matrix)))
        copy = copy._replace(place=place, coarse=coarse)
    _copies[obj.session_uid] = copy
    return copy
