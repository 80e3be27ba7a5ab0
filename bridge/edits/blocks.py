"""What shapes or moves a data-block, and each that it refers to, as plain values.

Files store checksums of these values, so their order and their form must stay as they are.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ...solver.settings import FluidSettings
from ..data.objects import Object, has_field, is_source, lineage, role_settings
from ..data.structs import column, node_setting_names
from ..extract.members import is_own_liquid
from ..keys.rest_poses import rest_pose
from ..keys.targets import baked_constraints
from ..sea.oceans import SHAPING
from .block_reader import UNFOLLOWED, BlockReader, checksum, path_of
from .concerns import BAKE, Concern, settings_for

_TRANSFORM = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    "rotation_mode",
)
_PLACING = (
    *_TRANSFORM,
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
    *("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse"),
    *("data", "instance_type", "instance_collection", "instance_faces_scale"),
    *("use_instance_faces_scale", "use_instance_vertices_rotation", "show_only_shape_key"),
)
_OF_A_SHAPE = ("data", "instance_type", "instance_collection", "show_only_shape_key")
_OF_A_BONE = ("matrix_local", "length", "use_deform", "use_inherit_rotation", "inherit_scale")
_OF_A_BODY = ("linear_damping", "angular_damping", "use_deactivation", "use_start_deactivated")
# Live follows a force field's other settings, and the set-up's view does not show them.
_FORM_OF_A_FIELD = ("type", "shape", "falloff_type", "z_direction", "use_gravity_falloff")
_ATTRIBUTES = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def described(block: Any, concern: Concern) -> list[Any]:
    return list(_describe(block, concern, set()))


def read_by(obj: Object) -> list[Object]:
    """List the objects that shape or move an object, with that one itself."""
    seen: set[Any] = set()
    list(_describe(obj, BAKE, seen))
    return [each for each in seen if isinstance(each, bpy.types.Object)]


def reader_of(block: Any, concern: Concern) -> BlockReader:
    return BlockReader(block, concern, lambda other: described(other, concern))


def own_settings(obj: Object, concern: Concern) -> Sequence[str]:
    """Return the names of the settings that count. A liquid's are unused unless it is its own."""
    names = settings_for(obj.flotsam.role, concern)
    if is_source(obj) and not is_own_liquid(obj):
        return [name for name in names if name not in FluidSettings.declarations()]
    return names


def present_shape(obj: Object, concern: Concern) -> list[Any]:
    """Return all that shapes an object on the current frame, even while it is hidden.

    That is its data, its modifiers and all that they refer to. Its own place counts only beside
    that of another object that shapes it, and that is not sure to move along with it.
    """
    seen = {obj}
    reader = BlockReader(obj, concern, lambda other: _describe(other, concern, seen))
    found = [*reader.values(obj, _OF_A_SHAPE), *_of_deformers(obj, reader)]
    found += [list(reader.struct(each)) for each in obj.modifiers]
    has_collection = any(isinstance(each, bpy.types.Collection) for each in seen)
    others = (each for each in seen if isinstance(each, bpy.types.Object))
    if obj.modifiers and (has_collection or any(obj not in lineage(each) for each in others)):
        found.append(np.round([obj.matrix_world, obj.matrix_basis], 4).tolist())
    return found


def of_ocean(obj: Object, concern: Concern) -> list[Any]:
    """Describe its waves and not its mesh. Its Time always runs, so only the keys of that count."""
    if concern.is_rough:
        return [obj.matrix_world.copy(), len(obj.modifiers)]
    reader = reader_of(obj, BAKE._replace(revision=concern.revision))
    found = [(*reader.animation(), *reader.values(obj, [e for e in _PLACING if e != "data"]))]
    for modifier in (each for each in obj.modifiers if each.type == "OCEAN"):
        found += reader.struct(modifier, [*SHAPING, "time", "choppiness"])
    return found


def of_physics(obj: Object, reader: BlockReader) -> Iterator[Any]:
    """Describe its force field, its rigid body constraint and its rigid body."""
    if has_field(obj):
        yield from reader.struct(obj.field, _FORM_OF_A_FIELD if reader.concern.is_present else None)
    if obj.rigid_body_constraint:
        yield from reader.struct(obj.rigid_body_constraint)
    if obj.rigid_body and obj.flotsam.role != "BODY":
        yield from reader.struct(obj.rigid_body)
    elif obj.rigid_body and reader.concern.revision > 1:  # A bake changes its type and Animated.
        yield from reader.struct(obj.rigid_body, _OF_A_BODY)
        yield obj.lock_location[:], obj.lock_rotation[:]


def _describe(block: Any, concern: Concern, seen: set[Any]) -> Iterator[Any]:
    if block in seen or isinstance(block, UNFOLLOWED):
        return
    seen.add(block)
    reader = BlockReader(block, concern, lambda other: _describe(other, concern, seen))
    yield from reader.animation()
    if isinstance(block, bpy.types.Object):
        yield from _of_object(block, reader)
    elif isinstance(block, bpy.types.Collection):
        yield sorted(checksum(list(_describe(e, concern, seen.copy()))) for e in block.all_objects)
    elif isinstance(block, bpy.types.NodeTree):
        yield from _of_nodes(block, reader)
    elif isinstance(block, bpy.types.Image):
        yield block.filepath
    else:
        yield from _of_geometry(block, reader)


def _of_object(obj: Object, reader: BlockReader) -> Iterator[Any]:
    role = obj.flotsam.role
    ours = baked_constraints(obj)
    yield role, *reader.values(obj, _PLACING, rest_pose(obj))
    if role == "ROPE":  # Its nodes only draw it.
        yield from reader.struct(obj.flotsam.rope, [*own_settings(obj, reader.concern), "end"])
        return
    if role not in ("NONE", "DOMAIN"):
        yield from reader.struct(role_settings(obj), own_settings(obj, reader.concern))
    for each in (*obj.modifiers, *(each for each in obj.constraints if each not in ours)):
        yield from reader.struct(each)
    yield from of_physics(obj, reader)
    yield from _of_deformers(obj, reader)


def _of_deformers(obj: Object, reader: BlockReader) -> Iterator[Any]:
    """Describe the inputs of its nodes, its bones, its instances and its weights."""
    for modifier in obj.modifiers:
        for path, value, attribute in _node_inputs(modifier):
            yield from () if reader.is_animated(path) else reader.followed(value)
            yield from [attribute] if attribute and reader.concern.revision > 1 else ()
    for bone in obj.pose.bones if obj.pose else ():
        yield from reader.values(bone, _TRANSFORM)
        for each in bone.constraints:
            yield from reader.struct(each)
    for child in obj.children if obj.instance_type in ("VERTS", "FACES") else ():
        yield from reader.followed(child)
    if obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys):
        yield from _of_weights(obj)


def _of_weights(obj: Object) -> Iterator[Any]:
    """Describe the weights and attributes that modifiers and shape keys can read from a mesh."""
    if obj.vertex_groups:
        weights = [(v.index, g.group, g.weight) for v in obj.data.vertices for g in v.groups]
        yield checksum(np.array(weights))
    reads_all = any(each.type in ("NODES", "DISPLACE") for each in obj.modifiers)
    for each in sorted(obj.data.attributes, key=lambda each: each.name):
        is_read = each.data_type in _ATTRIBUTES and (reads_all or each.data_type == "FLOAT")
        if is_read and not each.name.startswith((".", "sharp_", "material")):
            yield checksum(column(each.data, *_ATTRIBUTES[each.data_type]))


def _of_geometry(block: Any, reader: BlockReader) -> Iterator[Any]:
    if isinstance(block, bpy.types.Mesh):
        yield checksum(column(block.vertices, "co", 3)), len(block.polygons), len(block.edges)
        yield checksum(column(block.loops, "vertex_index", kind=np.int32))
    elif isinstance(block, bpy.types.Key):
        for each in block.key_blocks:
            yield from reader.struct(each)
            yield checksum(column(each.data, "co", 3))
            yield block.key_blocks.find(each.relative_key.name)
    elif isinstance(block, bpy.types.Armature):
        for bone in block.bones:
            yield from reader.values(bone, _OF_A_BONE)
    elif isinstance(block, bpy.types.Lattice):
        yield checksum(column(block.points, "co_deform", 3))
    for spline in getattr(block, "splines", ()):
        yield from reader.struct(spline)
        for point in spline.bezier_points:
            yield from reader.struct(point)
    if not isinstance(block, bpy.types.Mesh):
        yield from reader.struct(block, nested=not isinstance(block, bpy.types.Lattice))
    yield from reader.followed(getattr(block, "shape_keys", None))


def _of_nodes(tree: Any, reader: BlockReader) -> Iterator[Any]:
    places = {node: index for index, node in enumerate(sorted(tree.nodes, key=lambda n: n.name))}
    for node in places:
        yield node.bl_idname
        yield from reader.struct(node, node_setting_names(node))
        for socket in (*node.inputs, *node.outputs):
            if socket.enabled and hasattr(socket, "default_value"):
                yield from reader.followed_unless_animated(socket, "default_value")
    ends = ((each.from_socket, each.to_socket) for each in tree.links if not each.is_muted)
    yield sorted([(places[end.node], end.identifier) for end in pair] for pair in ends)


def _node_inputs(modifier: Any) -> Iterator[tuple[str, Any, list[str]]]:
    """Give each input's data path, its value, and the attribute that it reads instead, if any.

    Blender 4.5 keeps these as custom properties.
    """
    group = modifier.node_group if modifier.type == "NODES" else None
    for item in group.interface.items_tree if group else ():
        name = getattr(item, "identifier", "")
        if hasattr(modifier, "properties"):
            socket: Any = getattr(modifier.properties.inputs, name, None)
            if hasattr(socket, "value"):
                is_read = getattr(socket, "type", "") == "ATTRIBUTE"
                attribute = [socket.attribute_name] if is_read else []
                yield path_of(socket, "value"), socket.value, attribute
        elif name in modifier:
            is_read = modifier.get(f"{name}_use_attribute")
            attribute = [modifier[f"{name}_attribute_name"]] if is_read else []
            yield f'{modifier.path_from_id()}["{name}"]', modifier[name], attribute
