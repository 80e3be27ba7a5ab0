"""Whether the artist has worked on something that Flotsam made: it is compared with a new one."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..data.objects import Object
from ..data.structs import custom_properties, node_settings, settings_of
from ..keys.animation import artists_curves
from .shading import materials

MADE_HERE = "flotsam_made"  # Marks the materials that Free may delete.
_LEGACY = "RANDOM_WALK_LEGACY"  # What a material from Blender 4.5 has in 5.2.
# Blender 5 ticks this in the nodes of an older file, and not in new ones.
_SET_BY_CONVERSION = "realize_to_point_domain"
_MATERIAL_NAME = re.compile(r"Flotsam (\w+)(\.\d+)?")
_VARIANTS = ((False, False), (True, False), (False, True))  # Of the first release, and colored.
# What Flotsam, its panel or Blender itself sets on an object.
_NOT_THE_ARTISTS = ("hide_viewport", "hide_render", "matrix_", "dimensions", "data")


def is_artists_material(material: Any, depth: float) -> bool:
    """A new name counts as an edit."""
    if not (look := _look_of(material)):
        return True
    return not any(_is_as_made(material, look, depth, *each) for each in _VARIANTS)


def outdated_look(material: Any, depth: float) -> str:
    """Its look, if it is as an earlier release made it, and this one makes it otherwise."""
    look = _look_of(material)
    is_old = look and not _is_as_made(material, look, depth, False)
    return look if is_old and _is_as_made(material, look, depth, True) else ""


def _look_of(material: Any) -> str:
    """Empty unless it has Flotsam's name and mark, and nothing added."""
    found = _MATERIAL_NAME.fullmatch(material.name)
    if not found or custom_properties(material) != {MADE_HERE} or material.animation_data:
        return ""
    return next((each for each in materials.KINDS if each.title() == found[1]), "")


def _is_as_made(material: Any, look: str, depth: float, *variant: bool) -> bool:
    with discarded(materials.material_for(look, depth, *variant)) as new:
        if any(getattr(node, "subsurface_method", "") == _LEGACY for node in _nodes(material)):
            _give_defaults_of_4_5(new)
        is_same = all(map(_is_close, *(dict(settings_of(m)).values() for m in (material, new))))
        return is_same and not is_edited_tree(material.node_tree, new.node_tree)


def is_edited_tree(tree: Any, new: Any, skipped: Collection[tuple[str, str]] = ()) -> bool:
    """`skipped` has the node's name and the socket's identifier of inputs that may differ."""
    if artists_curves(tree) or _wiring(tree) != _wiring(new):
        return True
    for node, twin in zip(*(sorted(each.nodes, key=_name) for each in (tree, new)), strict=True):
        ours = dict(node_settings(node))
        ours.pop(_SET_BY_CONVERSION, None)
        for name, value in node_settings(twin):
            if (node.name, name) not in skipped and not _is_close(ours.get(name, value), value):
                return True
    return False


def is_edited_object(obj: Object, own_keys: Collection[str]) -> bool:
    """Apart from its name, its one material and its one modifier."""
    mesh, modifiers = obj.data, obj.modifiers
    if (
        len(mesh.vertices) != 1
        or any((mesh.shape_keys, mesh.animation_data, custom_properties(mesh)))
        or any((obj.constraints, obj.animation_data, obj.vertex_groups, obj.material_slots[1:]))
        or any(
            (modifiers[1:], *(not (each.show_render and each.show_viewport) for each in modifiers))
        )
        or custom_properties(obj) - set(own_keys)
        or obj.flotsam.role != "NONE"
    ):
        return True
    with discarded(bpy.data.objects.new("New", obj.data)) as new:
        return any(
            ours != theirs and not ours[0].startswith(_NOT_THE_ARTISTS)
            for ours, theirs in zip(settings_of(obj), settings_of(new), strict=True)
        )


@contextmanager
def discarded(block: Any) -> Iterator[Any]:
    try:
        yield block
    finally:
        bpy.data.batch_remove([block])


def _nodes(material: Any) -> Any:
    return material.node_tree.nodes if material.node_tree else ()


def _give_defaults_of_4_5(material: Any) -> None:
    """As Blender 5.2 converts them."""
    material.use_backface_culling_lightprobe_volume = False
    shader = next(node for node in _nodes(material) if node.type == "BSDF_PRINCIPLED")
    shader.subsurface_method = _LEGACY
    if not shader.inputs["Subsurface Weight"].default_value:
        shader.inputs["Subsurface Scale"].default_value = 0.05


def _name(node: Any) -> str:
    return str(node.name)


def _wiring(tree: Any) -> tuple[Any, Any]:
    ends = [(each.from_socket, each.to_socket) for each in tree.links if not each.is_muted]
    links = [[(socket.node.name, socket.identifier) for socket in pair] for pair in ends]
    return sorted((node.name, node.bl_idname) for node in tree.nodes), sorted(links)


def _is_close(first: Any, second: Any) -> bool:
    if np.asarray(first).dtype.kind == np.asarray(second).dtype.kind == "f":
        return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-5, 1e-7)
    return bool(first == second)
