"""Checksums of what a bake depends on, so that the panel can say when that has changed.

They are taken from what the artist edits, without playing a frame. So they leave out the present
value of whatever is animated, all that a bake added, and names. Check and Resume compare the
scenes themselves too.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..solver.settings import DomainSettings
from . import bullet, forces
from .animation import artists_curves, artists_strips, is_baked_body
from .baked_keys import are_baked, column
from .guides import guiding
from .members import PART_ROLES
from .objects import Context, Object, with_role
from .properties import SETTINGS
from .rest_poses import rest_pose
from .structs import node_setting_names, plain, setting_names

Stamps = list[tuple[str, int]]  # Each has the name of a setting or an object.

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
_OF_A_KEY = {"co": 2, "handle_left": 2, "handle_right": 2, "amplitude": 1, "back": 1, "period": 1}
_OF_A_BONE = ("matrix_local", "length", "use_deform", "use_inherit_rotation", "inherit_scale")
_OF_BULLET = ("enabled", "time_scale", "substeps_per_frame", "solver_iterations")
# A custom property counts where a driver reads it.
_UNSEEN_PATHS = ("[", "color", "hide_render", "hide_select", "display", "pass_index", "visible_")
# The structs within a struct that hold settings. Others hold results, which change by frame.
_NESTED = (
    *("settings", "collision_settings", "targets", "projectors", "control_points", "color_ramp"),
    *("elements", "mapping", "map_curve", "falloff_curve", "custom_profile", "curves", "points"),
)
_ATTRIBUTES = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_THE_CLOCK = ("frame_current", "frame_float", "frame_subframe")
_QUOTED = re.compile(r'"(\\.|[^"])*"')
_UNFOLLOWED = bpy.types.Material | bpy.types.Scene | bpy.types.Action | bpy.types.World


def stamps_of(context: Context, domain: Object) -> Stamps:
    scene, declared = context.scene, DomainSettings.declarations()
    solved = [name for name, (_, each) in declared.items() if each.stage == "solve"]
    own, render, world = _Reader(domain, set()), scene.render, scene.rigidbody_world
    settings: dict[str, Any] = {
        declared[name][1].label: list(own.values(domain.flotsam.domain, [name]))
        for name in solved
        if name != "frame_end"
    }
    of_scene, units = _Reader(scene, set()), scene.unit_settings
    settings["Gravity"] = (
        *of_scene.values(scene, ["gravity", "use_gravity"]),
        *of_scene.keys(each for each in of_scene.curves if each.data_path.endswith("gravity")),
        1 if units.system == "NONE" else units.scale_length,
    )
    settings["Frame Rate"] = render.fps, render.fps_base, render.frame_map_old, render.frame_map_new
    holders = bullet.constraint_holders(context)
    is_moved = any(obj.rigid_body for obj in with_role(context, "OBSTACLE", "INFLOW", "OUTFLOW"))
    if world and (is_moved or any(obj.rigid_body_constraint.type == "MOTOR" for obj in holders)):
        settings["Rigid Body World"] = list(of_scene.values(world, _OF_BULLET))
    objects = (domain, *with_role(context, *PART_ROLES), *forces.force_fields(context), *holders)
    return [(label, _checksum((label, value))) for label, value in settings.items()] + [
        (obj.name_full, _checksum(list(_describe(obj, set())))) for obj in dict.fromkeys(objects)
    ]


def _checksum(value: Any) -> int:
    return zlib.crc32(value.data if isinstance(value, np.ndarray) else repr(value).encode())


def _describe(block: Any, seen: set[Any]) -> Iterator[Any]:
    """What shapes or moves a data-block, and the same of each that it refers to."""
    if block in seen or isinstance(block, _UNFOLLOWED):
        return
    seen.add(block)
    reader = _Reader(block, seen)
    yield from reader.animation()
    if isinstance(block, bpy.types.Object):
        yield from _of_object(block, reader)
    elif isinstance(block, bpy.types.Collection):
        yield sorted(_checksum(list(_describe(obj, seen.copy()))) for obj in block.all_objects)
    elif isinstance(block, bpy.types.NodeTree):
        yield from _of_nodes(block, reader)
    elif isinstance(block, bpy.types.Image):
        yield block.filepath
    else:
        yield from _of_geometry(block, reader)


def _of_object(obj: Object, reader: "_Reader") -> Iterator[Any]:
    role, ours = obj.flotsam.role, guiding(obj)
    yield role, *reader.values(obj, _PLACING, rest_pose(obj))
    if role in PART_ROLES:
        yield from reader.values(getattr(obj.flotsam, role.lower()), SETTINGS[role].declarations())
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


def _of_weights(obj: Object) -> Iterator[Any]:
    """What modifiers and shape keys can read from a mesh."""
    if obj.vertex_groups:
        weights = [(v.index, g.group, g.weight) for v in obj.data.vertices for g in v.groups]
        yield _checksum(np.array(weights))
    reads_all = any(each.type in ("NODES", "DISPLACE") for each in obj.modifiers)
    for each in sorted(obj.data.attributes, key=lambda each: each.name):
        is_read = each.data_type in _ATTRIBUTES and (reads_all or each.data_type == "FLOAT")
        if is_read and not each.name.startswith((".", "sharp_", "material")):
            yield _checksum(column(each.data, *_ATTRIBUTES[each.data_type]))


def _of_geometry(block: Any, reader: "_Reader") -> Iterator[Any]:
    if isinstance(block, bpy.types.Mesh):
        yield _checksum(column(block.vertices, "co", 3)), len(block.polygons), len(block.edges)
        yield _checksum(column(block.loops, "vertex_index", kind=np.int32))
    elif isinstance(block, bpy.types.Key):
        for each in block.key_blocks:
            yield from reader.struct(each)
            yield _checksum(column(each.data, "co", 3))
            yield block.key_blocks.find(each.relative_key.name)
    elif isinstance(block, bpy.types.Armature):
        for bone in block.bones:
            yield from reader.values(bone, _OF_A_BONE)
    elif isinstance(block, bpy.types.Lattice):
        yield _checksum(column(block.points, "co_deform", 3))
    for spline in getattr(block, "splines", ()):
        yield from reader.struct(spline)
        for point in spline.bezier_points:
            yield from reader.struct(point)
    if not isinstance(block, bpy.types.Mesh):
        yield from reader.struct(block, nested=not isinstance(block, bpy.types.Lattice))
    yield from reader.followed(getattr(block, "shape_keys", None))


def _of_nodes(tree: Any, reader: "_Reader") -> Iterator[Any]:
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
                yield _path(socket, "value"), socket.value
        elif name in modifier:
            yield f'{modifier.path_from_id()}["{name}"]', modifier[name]


def _path(owner: Any, name: str) -> str:
    try:
        return str(owner.path_from_id(name))
    except ValueError:  # Then no curve can name it either.
        return ""


class _Reader:
    """Of one data-block's properties."""

    def __init__(self, block: Any, seen: set[Any]) -> None:
        self._block, self._seen = block, seen
        curves = artists_curves(block)
        self.curves = [each for each in curves if not each.data_path.startswith(_UNSEEN_PATHS)]
        self._animated: dict[str, set[int]] = {}
        for curve in curves:
            if not curve.mute:
                self._animated.setdefault(curve.data_path, set()).add(curve.array_index)

    def is_animated(self, path: str) -> bool:
        return path in self._animated

    def followed(self, value: Any) -> Iterator[Any]:
        if isinstance(value, bpy.types.ID):
            yield from _describe(value, self._seen)
        elif not isinstance(value, bpy.types.bpy_struct):
            yield plain(value)

    def followed_unless_animated(self, owner: Any, name: str, value: Any = None) -> Iterator[Any]:
        value = getattr(owner, name) if value is None else value
        if keyed := self._animated and self._animated.get(_path(owner, name)):
            parts = [] if isinstance(value, str) else np.ravel(value).tolist()
            yield [part for index, part in enumerate(parts) if index not in keyed]
        else:
            yield from self.followed(value)

    def values(self, owner: Any, names: Iterable[str], rest: Any = None) -> Iterator[Any]:
        """`rest` has the values of those that a bake has keyed."""
        for name in names:
            value = rest.get(name) if rest and name != "rotation_mode" else None
            yield from self.followed_unless_animated(owner, name, value)

    def struct(self, owner: Any, names: Any = None, nested: bool = True) -> Iterator[Any]:
        """Defaults are left out, so that a setting which a later Blender adds changes nothing."""
        declared = owner.bl_rna.properties
        yield owner.bl_rna.identifier
        for name in setting_names(owner) if names is None else names:
            each = declared[name]
            is_array = getattr(each, "is_array", False)
            default = list(each.default_array) if is_array else getattr(each, "default", None)
            values = list(self.followed_unless_animated(owner, name))
            if values != [default] and not name.startswith("texspace"):
                yield name, values
        for name in filter(declared.__contains__, _NESTED if nested else ()):
            inner = getattr(owner, name)
            for each in inner if declared[name].type == "COLLECTION" else [inner]:
                if isinstance(each, bpy.types.bpy_struct) and not isinstance(each, bpy.types.ID):
                    yield from self.struct(each)

    def animation(self) -> Iterator[Any]:
        yield from self.keys(self.curves)
        strips = artists_strips(self._block)
        for track, strip in strips:
            yield track.mute, track.is_solo, *self.keys(strip.fcurves)
            keyed = {"influence", "strip_time"} if strip.fcurves else {"strip_time"}
            names = [name for name in setting_names(strip) if name not in keyed]
            yield from self.struct(strip, [name for name in names if "slot" not in name])
            yield [list(self.struct(each)) for each in strip.modifiers]
        if strips:
            mixing = ("use_nla", "action_blend_type", "action_extrapolation", "action_influence")
            yield from self.values(self._block.animation_data, mixing)

    def keys(self, curves: Iterable[Any]) -> Iterator[Any]:
        for curve in curves:
            points, fields = curve.keyframe_points, _OF_A_KEY
            own = ~are_baked(curve) | (not is_baked_body(self._block))
            if (
                is_baked_body(self._block)
                and curve.id_data == self._block.flotsam.original.baked_action
            ):
                fields = {"co": 2}  # Automatic handles follow the baked keys as those arrive.
            is_muted = curve.mute or bool(curve.group and curve.group.mute)
            yield _QUOTED.sub("", curve.data_path), curve.array_index, is_muted, curve.extrapolation
            yield [_checksum(column(points, *each)[own]) for each in fields.items()]
            yield [
                _checksum(column(points, n, 1, np.int32)[own]) for n in ("interpolation", "easing")
            ]
            yield _checksum(column(curve.sampled_points, "co", 2))
            yield [list(self.struct(each)) for each in curve.modifiers]
            if curve.driver:
                yield from self._driver(curve.driver)

    def _driver(self, driver: Any) -> Iterator[Any]:
        yield driver.type, driver.expression
        for variable in driver.variables:
            yield variable.name, variable.type
            for target in variable.targets:
                yield from self.struct(target)
                block, path = target.id, target.data_path
                is_unread = path.endswith('"]') or isinstance(block, _UNFOLLOWED)
                if block and path and is_unread and not path.startswith(_THE_CLOCK):
                    other = _Reader(block, self._seen)
                    if not other.is_animated(path):
                        with suppress(ValueError):
                            yield from self.followed(block.path_resolve(path))
                    else:
                        keyed = (each for each in artists_curves(block) if each.data_path == path)
                        yield from other.keys(each for each in keyed if not each.driver)
