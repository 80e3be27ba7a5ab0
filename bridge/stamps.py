"""Checksums of what a bake depends on, so that the panel can say when that has changed.

They are taken from what the artist edits, without playing a frame, and leave out whatever is
animated. Resume does not rely on them: it compares the scenes themselves.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..solver.geometry.mesh import transform
from ..solver.settings import DomainSettings
from . import bullet, forces
from .members import PART_ROLES
from .objects import Context, Object, channels_of, with_role
from .properties import SETTINGS

Stamps = dict[str, int]

_PLACING = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_scale", "parent", "parent_bone"),
    *("data", "instance_collection"),
)
_COSMETIC = ("show_", "is_", "name", "active", "error_", "open_", "use_pin", "execution_time")
_FOLLOWED = (bpy.types.Object, bpy.types.Collection, bpy.types.GeometryNodeTree, bpy.types.Key)


def stamps_of(context: Context, domain: Object) -> Stamps:
    scene, settings, declared = context.scene, domain.flotsam.domain, DomainSettings.declarations()
    solved = [name for name, (_, each) in declared.items() if each.stage == "solve"]
    values: dict[str, Any] = {
        declared[name][1].label: list(_values(settings, [name], _animated(domain), set()))
        for name in solved
        if name != "frame_end"
    }
    values["Gravity"] = (*scene.gravity, scene.use_gravity, scene.unit_settings.scale_length)
    values["Frame Rate"] = (scene.render.fps, scene.render.fps_base)
    parts, domains = with_role(context, *PART_ROLES), with_role(context, "DOMAIN")
    if len(domains) > 1:
        parts = [obj for obj in parts if _home(obj, domains) == domain]
    for obj in (domain, *parts, *forces.force_fields(context), *bullet.constraint_holders(context)):
        values[obj.name_full] = list(_describe(obj, set()))
    return {name: zlib.crc32(repr(value).encode()) for name, value in values.items()}


def differing(old: Stamps, new: Stamps) -> list[str]:
    return [name for name in old | new if old.get(name) != new.get(name)]


def changed_since_bake(context: Context, domain: Object) -> list[str]:
    """The names of the settings and objects."""
    stored: Stamps = json.loads(domain.flotsam.domain.stamps or "{}")
    return differing(stored, stamps_of(context, domain)) if stored else []


def _home(obj: Object, domains: list[Object]) -> Object:
    """Roughly and quickly: the domain that baked it, or the one nearest to its first key."""
    bake = obj.flotsam.original.bake
    place = np.array(obj.location)
    for curve in _curves(obj, with_baked=False):
        if curve.data_path == "location":
            place[curve.array_index] = curve.evaluate(curve.range()[0])

    def distance(domain: Object) -> tuple[bool, float]:
        corners = transform(np.array(domain.matrix_world), np.array(domain.bound_box))
        gap = np.linalg.norm(place - place.clip(corners.min(axis=0), corners.max(axis=0)))
        return not (bake and domain.flotsam.domain.bake_folder.endswith(bake)), float(gap)

    return min(domains, key=distance)


def _describe(block: Any, seen: set[Any]) -> Iterator[Any]:
    """What shapes or moves a data-block, and the same of each that it refers to."""
    if block in seen:
        return
    seen.add(block)
    animated = _animated(block)
    yield from _keys(block)
    if isinstance(block, bpy.types.Collection):
        for obj in block.all_objects:
            yield from _describe(obj, seen)
    elif isinstance(block, bpy.types.Mesh):
        yield _checksum(block.vertices, "co", 3), len(block.loops)
        yield from _values(block, ["shape_keys"], animated, seen)
    elif isinstance(block, bpy.types.Curve):
        for spline in block.splines:
            yield _checksum(spline.points, "co", 4)
            yield from (_checksum(spline.bezier_points, name, 3) for name in ("co", "handle_right"))
    for modifier in getattr(block, "modifiers", ()):
        for path, value in _node_inputs(modifier):
            yield from () if path in animated else _plain(value, seen)
    for owner, names in _owners(block):
        yield from _values(owner, names or _editable(owner), animated, seen)


def _owners(block: Any) -> Iterator[tuple[Any, Any]]:
    """The structs in a data-block that matter, each with the names to read, or None for all."""
    if isinstance(block, bpy.types.Object):
        obj: Object = block
        yield obj, _PLACING
        yield obj.flotsam, ["role"]
        if obj.flotsam.role in PART_ROLES:
            yield (
                getattr(obj.flotsam, obj.flotsam.role.lower()),
                SETTINGS[obj.flotsam.role].declarations(),
            )
        field = obj.field if obj.field and obj.field.type != "NONE" else None
        for each in filter(
            None, (*obj.modifiers, *obj.constraints, field, obj.rigid_body_constraint)
        ):
            yield each, None
        for bone in obj.pose.bones if obj.pose else ():
            yield bone, _PLACING[:5]
    elif isinstance(block, bpy.types.GeometryNodeTree):
        for node in block.nodes:
            yield from (
                (each, ["default_value"]) for each in node.inputs if hasattr(each, "default_value")
            )
    elif isinstance(block, bpy.types.Key):
        yield from ((each, ["value", "mute"]) for each in block.key_blocks)
    elif isinstance(block, bpy.types.Curve):
        yield (
            block,
            [name for name in ("body", "size", "extrude", "bevel_depth") if hasattr(block, name)],
        )


def _editable(owner: Any) -> list[str]:
    names = (each.identifier for each in owner.bl_rna.properties if not each.is_readonly)
    return [name for name in names if name == "show_viewport" or not name.startswith(_COSMETIC)]


def _values(owner: Any, names: Any, animated: set[str], seen: set[Any]) -> Iterator[Any]:
    for name in names:
        if not (animated and _path(owner, name) in animated):
            yield from _plain(getattr(owner, name), seen)


def _plain(value: Any, seen: set[Any]) -> Iterator[Any]:
    if isinstance(value, (*_FOLLOWED, bpy.types.Mesh, bpy.types.Curve)):
        yield from _describe(value, seen)
    elif isinstance(value, set):
        yield sorted(value)
    elif not isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        yield np.array(value).tolist()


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


def _curves(block: Any, with_baked: bool) -> list[Any]:
    animation = getattr(block, "animation_data", None)
    if not animation:
        return []
    original = block.flotsam.original if hasattr(block, "flotsam") else None
    is_baked = original and original.is_keyed
    channels = channels_of(animation) if with_baked or not is_baked else None
    actions = [strip.action for track in animation.nla_tracks for strip in track.strips]
    layers = (layer for action in filter(None, actions) for layer in action.layers)
    bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags]
    return [
        *animation.drivers,
        *(curve for bag in filter(None, (channels, *bags)) for curve in bag.fcurves),
    ]


def _animated(block: Any) -> set[str]:
    return {curve.data_path for curve in _curves(block, with_baked=True)}


def _keys(block: Any) -> Iterator[Any]:
    for curve in _curves(block, with_baked=False):
        points = (_checksum(curve.keyframe_points, name, 2) for name in ("co", "handle_right"))
        yield curve.data_path, curve.mute, curve.driver and curve.driver.expression, *points


def _checksum(items: Any, name: str, width: int) -> int:
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return zlib.crc32(values.tobytes())
