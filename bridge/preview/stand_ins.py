"""What the panel's estimate sees of obstacles and guides, so that no dense one holds it up.

An obstacle is read once for each edit of its shape, and coarsened once for each move.
"""

from typing import Any, NamedTuple

import numpy as np

from ...bake.estimates.shapes import GuideShape, ObstacleShape, Shapes, coarsened_for
from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Scene
from ..data.meshes import unmended_world_mesh
from ..data.objects import Context, Object, lineage, metres_per_unit, with_role
from ..keys.animation import artists_curves

_TIMED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_POINTERS = ("object", "target", "origin", "texture_coords_object")  # A modifier's, to objects.


class _Copy(NamedTuple):
    shape_key: tuple[Any, ...]
    mesh: Mesh  # in the world, as it was read
    matrix: Floats  # the object's then, in metres
    place_key: bytes = b""
    coarse: Mesh | None = None


_copies: dict[int, _Copy] = {}


def stand_ins(context: Context, outline: Scene) -> Shapes:
    guides = (_guide(context, obj) for obj in with_role(context, "GUIDE"))
    usable = [each for each in guides if np.isfinite([*each.size, each.area, each.length]).all()]
    return Shapes(_obstacles(context, outline), usable)


def _guide(context: Context, obj: Object) -> GuideShape:
    depsgraph, metres = context.evaluated_depsgraph_get(), metres_per_unit(context)
    own, mesh = obj.flotsam.guide, unmended_world_mesh(obj, depsgraph, metres)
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
        copy, own = _copy_of(context, obj, outline), obj.flotsam.obstacle
        if copy.coarse:
            deforms = is_likely_to_deform(obj)
            shape = ObstacleShape(
                copy.coarse,
                own.inside,
                is_present=own.use_collision,
                moves=deforms or _is_animated(obj),
                triangles=len(copy.mesh.triangles),
                vertices=len(copy.mesh.vertices),
                shapes=deforms * len(outline.settings.frames),
            )
            shapes.append(shape)
    return shapes


def fingerprint(obj: Object, depsgraph: Any) -> tuple[Any, ...]:
    """What tells an edit of an obstacle. Playing its animation leaves this the same."""
    own, evaluated = obj.flotsam.obstacle, obj.evaluated_get(depsgraph)
    is_animated = _is_animated(obj)
    place = () if is_animated else tuple(map(tuple, evaluated.matrix_world))
    return obj.session_uid, own.inside, own.use_collision, place, _shape_key(obj, depsgraph)


def is_likely_to_deform(obj: Object) -> bool:
    """A guess, since only playing the frames would tell."""
    paths = (curve.data_path for curve in artists_curves(obj))
    blocks = (obj.data, getattr(obj.data, "shape_keys", None))
    return bool(
        any(path.startswith(("modifiers", "scale", "delta_scale")) for path in paths)
        or any(map(artists_curves, blocks))
        or any(each.show_viewport and _follows_time(each) for each in obj.modifiers)
    )


def _follows_time(modifier: Any) -> bool:
    if modifier.type == "NODES":
        nodes = modifier.node_group.nodes if modifier.node_group else ()
        return any(node.bl_idname in _TIMED_NODES for node in nodes)
    others = (getattr(modifier, name, None) for name in _POINTERS)
    return modifier.type in _TIMED_MODIFIERS or any(map(artists_curves, others))


def _is_animated(obj: Object) -> bool:
    return any(each.constraints or each.animation_data for each in lineage(obj))


def _shape_key(obj: Object, depsgraph: Any) -> tuple[Any, ...]:
    evaluated, deforms = obj.evaluated_get(depsgraph), is_likely_to_deform(obj)
    box = () if deforms else tuple(map(tuple, evaluated.bound_box))
    shown = tuple(each.show_viewport for each in obj.modifiers)
    return len(getattr(evaluated.data, "vertices", ())), box, shown, all(obj.scale)


def _copy_of(context: Context, obj: Object, outline: Scene) -> _Copy:
    depsgraph, metres = context.evaluated_depsgraph_get(), metres_per_unit(context)
    matrix = np.diag([metres] * 3 + [1.0]) @ np.array(obj.evaluated_get(depsgraph).matrix_world)
    copy, shape_key = _copies.get(obj.session_uid), _shape_key(obj, depsgraph)
    if not (copy and copy.coarse) or copy.shape_key != shape_key:
        copy = _Copy(shape_key, unmended_world_mesh(obj, depsgraph, metres), matrix)
    tank = outline.tank
    place_key = matrix.tobytes() + tank.pose.tobytes() + tank.size.tobytes()
    if copy.place_key != place_key:
        is_usable = len(copy.mesh.triangles) and np.isfinite(
            copy.mesh.vertices.sum() + matrix.sum()
        )
        coarse = None
        if is_usable:  # Check names one that is not.
            moved = copy.mesh.transformed(matrix @ np.linalg.pinv(copy.matrix))
            coarse = coarsened_for(tank, moved)
        copy = copy._replace(place_key=place_key, coarse=coarse)
    _copies[obj.session_uid] = copy
    return copy
