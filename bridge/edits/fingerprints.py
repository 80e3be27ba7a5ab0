"""Fingerprints: checksums of what a bake depends on, so that the panel can say when it is stale.

They are taken from what the artist edits, without playing a frame. So they leave out the present
value of whatever is animated, all that a bake added, and names. They leave out settings at
their defaults too, so that a new setting makes no bake stale. Check and Resume compare the scenes
themselves as well.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ...solver.settings import WATER_COLOR, DomainSettings, FluidSettings
from ..data.objects import Context, Object, lineage, role_settings, with_role
from ..data.starts import record_of
from ..data.structs import node_setting_names, setting_names
from ..extract import forces
from ..extract.joints import constraint_holders
from ..extract.members import PART_ROLES, color_beside, has_fill_level, is_own_liquid
from ..keys.baked_keys import column
from ..keys.reach import may_reach
from ..keys.rest_poses import rest_pose
from ..keys.targets import baked_constraints
from ..sea.oceans import SHAPING
from ..sea.reading import ocean_object
from ..settings.properties import SETTINGS
from .block_reader import UNFOLLOWED, BlockReader, checksum, path_of

Fingerprints = list[tuple[str, int]]  # Each has the name of a setting or an object.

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
_OF_BULLET = ("enabled", "time_scale", "substeps_per_frame", "solver_iterations")
_ATTRIBUTES = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def fingerprints_of(context: Context, domain: Object) -> Fingerprints:
    scene, declared = context.scene, DomainSettings.declarations()
    solved = [name for name, (_, each) in declared.items() if each.stage == "solve"]
    sources = [obj for obj in with_role(context, "LIQUID", "INFLOW") if may_reach(obj, domain)]
    if sources and all(map(is_own_liquid, sources)) and not has_fill_level(context, domain):
        solved = [name for name in solved if name not in DomainSettings.of_liquid()]
    own, render, world = BlockReader(domain, _alone), scene.render, scene.rigidbody_world
    _, *changed = own.struct(
        domain.flotsam.domain, [name for name in solved if name != "frame_end"]
    )
    settings: dict[str, Any] = {declared[name][1].label: values for name, values in changed}
    of_scene, units = BlockReader(scene, _alone), scene.unit_settings
    settings["Gravity"] = (
        *of_scene.values(scene, ["gravity", "use_gravity"]),
        *of_scene.keys(each for each in of_scene.curves if each.data_path.endswith("gravity")),
        1 if units.system == "NONE" else units.scale_length,
    )
    settings["Frame Rate"] = render.fps, render.fps_base
    if (color := color_beside(context, domain, sources)) != WATER_COLOR:
        settings["Material"] = color
    if ocean := ocean_object(domain):
        settings["Ocean"] = list(ocean_fingerprint(ocean))
    if domain.flotsam.domain.use_open_sea and (followed := domain.flotsam.domain.follow_object):
        settings["Follow"] = _alone(followed)
    if start := record_of(domain):
        settings["Start"] = start["token"]
    holders = constraint_holders(context)
    is_moved = any(obj.rigid_body for obj in with_role(context, "OBSTACLE", "INFLOW", "OUTFLOW"))
    ties = [obj.rigid_body_constraint for obj in holders]
    if world and (is_moved or any(each.type == "MOTOR" or each.use_breaking for each in ties)):
        settings["Rigid Body World"] = list(of_scene.values(world, _OF_BULLET))
    objects = (
        domain,
        *with_role(context, *PART_ROLES, "ROPE", "GUIDE"),
        *forces.force_fields(context),
        *holders,
    )
    return [(label, checksum((label, value))) for label, value in settings.items()] + [
        (obj.name_full, checksum(_alone(obj))) for obj in dict.fromkeys(objects)
    ]


def _alone(block: Any) -> list[Any]:
    return list(_describe(block, set()))


def present_shape(obj: Object) -> list[Any]:
    """All that shapes an object on the current frame, even while it is hidden.

    That is its data, its modifiers and all that they refer to. Its own place counts only beside
    that of another object that shapes it.
    """
    seen = {obj}
    reader = _PresentReader(obj, lambda other: _describe(other, seen, _PresentReader))
    found = list(reader.values(obj, _OF_A_SHAPE))
    for modifier in obj.modifiers:
        found += [*reader.struct(modifier), *_attribute_inputs(modifier)]
        found += [each for _, value in _node_inputs(modifier) for each in reader.followed(value)]
    if obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys):
        found += _of_weights(obj)
    others = (each for each in seen if isinstance(each, bpy.types.Object | bpy.types.Collection))
    if obj.modifiers and any(not _goes_with(each, obj) for each in others):
        found.append(np.round([obj.matrix_world, obj.matrix_basis], 4).tolist())
    return found


def _goes_with(block: Any, obj: Object) -> bool:
    """Whether an object or a collection is sure to move as `obj` does."""
    return isinstance(block, bpy.types.Object) and obj in lineage(block)


class _PresentReader(BlockReader):
    """It takes an animated setting's value as it is now, which may not be keyed yet."""

    def __init__(self, block: Any, describe: Callable[[Any], Iterable[Any]]) -> None:
        super().__init__(block, describe)
        self._animated = {}

    def animation(self) -> Iterator[Any]:
        return iter(())

    def struct(self, owner: Any, names: Any = None, nested: bool = True) -> Iterator[Any]:
        """Blender prints a warning each time that a Boolean's debug options are looked at."""
        names = setting_names(owner) if names is None else names
        return super().struct(owner, [name for name in names if name != "debug_options"], nested)


def _describe(block: Any, seen: set[Any], kind: type[BlockReader] = BlockReader) -> Iterator[Any]:
    """What shapes or moves a data-block, and the same of each that it refers to."""
    if block in seen or isinstance(block, UNFOLLOWED):
        return
    seen.add(block)
    reader = kind(block, lambda other: _describe(other, seen, kind))
    yield from reader.animation()
    if isinstance(block, bpy.types.Object):
        yield from _of_object(block, reader)
    elif isinstance(block, bpy.types.Collection):
        yield sorted(checksum(list(_describe(obj, seen.copy(), kind))) for obj in block.all_objects)
    elif isinstance(block, bpy.types.NodeTree):
        yield from _of_nodes(block, reader)
    elif isinstance(block, bpy.types.Image):
        yield block.filepath
    else:
        yield from _of_geometry(block, reader)


def _of_object(obj: Object, reader: BlockReader) -> Iterator[Any]:
    role, ours = obj.flotsam.role, baked_constraints(obj)
    yield role, *reader.values(obj, _PLACING, rest_pose(obj))
    if role == "ROPE":  # Its nodes only draw it.
        yield from reader.struct(obj.flotsam.rope, [*SETTINGS[role].declarations(), "end"])
        return
    if role in (*PART_ROLES, "GUIDE"):
        names = list(SETTINGS[role]().of_stage("solve"))
        if role in ("LIQUID", "INFLOW") and not is_own_liquid(obj):
            names = [name for name in names if name not in FluidSettings.declarations()]
        yield from reader.struct(role_settings(obj), names)
    field = obj.field if obj.field and obj.field.type != "NONE" else None
    constraints = (each for each in obj.constraints if each not in ours)
    physics = field, obj.rigid_body_constraint, role != "BODY" and obj.rigid_body
    for each in filter(None, (*obj.modifiers, *constraints, *physics)):
        yield from reader.struct(each)
    for modifier in obj.modifiers:
        for path, value in _node_inputs(modifier):
            yield from () if reader.is_animated(path) else reader.followed(value)
    for bone in obj.pose.bones if obj.pose else ():
        yield from reader.values(bone, _TRANSFORM)
        for each in bone.constraints:
            yield from reader.struct(each)
    for child in obj.children if obj.instance_type in ("VERTS", "FACES") else ():
        yield from reader.followed(child)
    if obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys):
        yield from _of_weights(obj)


def ocean_fingerprint(obj: Object) -> Iterator[Any]:
    """Its waves, and not its mesh."""
    reader = BlockReader(obj, _alone)
    yield *reader.animation(), *reader.values(obj, [name for name in _PLACING if name != "data"])
    for each in obj.modifiers:
        yield from (
            reader.struct(each, [*SHAPING, "time", "choppiness"]) if each.type == "OCEAN" else ()
        )


def _of_weights(obj: Object) -> Iterator[Any]:
    """What modifiers and shape keys can read from a mesh."""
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


def _node_inputs(modifier: Any) -> Iterator[tuple[str, Any]]:
    """The data path and the value of each. Blender 4.5 keeps them as custom properties."""
    group = modifier.node_group if modifier.type == "NODES" else None
    for item in group.interface.items_tree if group else ():
        name = getattr(item, "identifier", "")
        if hasattr(modifier, "properties"):
            socket: Any = getattr(modifier.properties.inputs, name, None)
            if hasattr(socket, "value"):
                yield path_of(socket, "value"), socket.value
        elif name in modifier:
            yield f'{modifier.path_from_id()}["{name}"]', modifier[name]


def _attribute_inputs(modifier: Any) -> Iterator[Any]:
    """For each input of its nodes, whether it reads an attribute, and that one's name."""
    group = modifier.node_group if modifier.type == "NODES" else None
    for item in group.interface.items_tree if group else ():
        name = getattr(item, "identifier", "")
        if hasattr(modifier, "properties"):
            socket = getattr(modifier.properties.inputs, name, None)
            yield [getattr(socket, each, None) for each in ("type", "attribute_name")]
        else:
            yield [modifier.get(f"{name}_{each}") for each in ("use_attribute", "attribute_name")]
