"""The fingerprint of an object as it stands on the current frame."""

from collections.abc import Iterable
from typing import Any

from ..data.objects import Object, has_field, lineage, role_settings
from ..data.structs import column
from ..extract.members import carrier_of
from ..keys.animation import artists_curves, curves_under
from .block_reader import BlockReader, checksum
from .blocks import of_physics, own_settings, present_shape
from .concerns import DRAGGED_ROLES, Concern

_TIMED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_POINTERS = ("object", "target", "origin", "texture_coords_object")  # A modifier's, to objects.


def present_object(obj: Object, concern: Concern) -> list[Any]:
    """Return all that a view reads of an object, but not a place that a drag or a bake gives it."""
    role = obj.flotsam.role
    # The world matrix stands still while the object is disabled, and the other one does not.
    place: Any = [obj.matrix_world.copy(), obj.matrix_basis.copy()]
    is_baked = any(each.flotsam.original.is_keyed for each in lineage(obj))
    if is_baked or (concern.is_live and _is_dragged(obj)):
        place = [round(each, 4) for matrix in place for each in matrix.to_scale()]
    reader = BlockReader(obj, concern, lambda other: [other.session_uid])
    found = [role, place, *of_physics(obj, reader)]
    if role == "ROPE":  # Its nodes only draw it.
        found += reader.values(obj.flotsam.rope, ["end"])
    elif role != "NONE":  # Its bounds tell of Edit Mode, and of what time alone changes.
        found += [_bounds(obj), checksum(present_shape(obj, concern))]
    return found if role in ("NONE", "DOMAIN") else found + _values(obj, own_settings(obj, concern))


def rough_object(obj: Object, concern: Concern, depsgraph: Any) -> list[Any]:
    """Describe it without reading its mesh. Playing a solid's animation changes none of this."""
    role = obj.flotsam.role
    evaluated = obj.evaluated_get(depsgraph)
    is_dry_solid = role in ("OBSTACLE", "BODY") and not role_settings(obj).fill_level
    deforms = is_dry_solid and role == "OBSTACLE" and is_likely_to_deform(obj)
    if is_dry_solid and (is_animated(obj) or (role == "BODY" and obj.rigid_body)):
        place = deforms or obj.scale[:]
    else:
        place = evaluated.matrix_world.copy()
    curves = artists_curves(obj) if role == "INFLOW" else ()  # They say how much it pours.
    keys = [checksum(column(each.keyframe_points, "co", 2)) for each in curves]
    shape = rough_shape(obj, evaluated, deforms)
    return [role, place, keys, shape, _values(obj, own_settings(obj, concern))]


def rough_shape(obj: Object, evaluated: Object, deforms: bool) -> tuple[Any, ...]:
    """Return what tells most edits of its shape, without reading the mesh."""
    shown = [each.show_viewport for each in obj.modifiers]
    count = len(getattr(evaluated.data, "vertices", ()))
    return count, deforms or _bounds(evaluated), shown, all(obj.scale)


def is_animated(obj: Object) -> bool:
    return any(each.constraints or each.animation_data for each in lineage(obj))


def is_likely_to_deform(obj: Object) -> bool:
    """Guess from its keys and modifiers whether it deforms, as only playing would tell."""
    blocks = (obj.data, getattr(obj.data, "shape_keys", None))
    return bool(
        curves_under(obj, ("modifiers", "scale", "delta_scale"))
        or any(map(artists_curves, blocks))
        or any(each.show_viewport and _follows_time(each) for each in obj.modifiers)
    )


def _follows_time(modifier: Any) -> bool:
    if modifier.type == "NODES":
        nodes = modifier.node_group.nodes if modifier.node_group else ()
        return any(node.bl_idname in _TIMED_NODES for node in nodes)
    others = (getattr(modifier, name, None) for name in _POINTERS)
    return modifier.type in _TIMED_MODIFIERS or any(map(artists_curves, others))


def _is_dragged(obj: Object) -> bool:
    """Tell whether Live follows its moves. The end of a rope or a joint goes with its parent."""
    is_bare = obj.flotsam.role in ("NONE", "ROPE")
    movers = lineage(obj) if is_bare else [obj]
    is_field = is_bare and has_field(obj)
    is_moved = is_field or any(each.flotsam.role in DRAGGED_ROLES for each in movers)
    return bool(is_moved and not carrier_of(obj))


def _bounds(obj: Object) -> list[float]:
    box = obj.bound_box
    return [round(each, 4) for each in (*box[0], *box[6])]


def _values(obj: Object, names: Iterable[str]) -> list[Any]:
    group = role_settings(obj)
    values = (getattr(group, name) for name in names)
    return [each if isinstance(each, float | int | str) else each[:] for each in values]
