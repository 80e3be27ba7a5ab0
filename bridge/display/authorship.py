"""Telling whether the artist has worked on something that Flotsam made.

A material or a node tree stores the hash that it was made with, and is the artist's once it no
longer matches. The releases up to 0.1.0 stored none, so the hashes of their work are listed here.

Versions of Blender differ in the settings that a node has. So a setting counts only if it differs
from that of a new node, and a file keeps its hashes when another version opens it.
"""

import hashlib
import json
import re
from collections.abc import Collection
from functools import cache
from typing import Any

import bpy

from ..data.objects import Object, discarded
from ..data.structs import custom_properties, node_settings, settings_of
from ..keys.animation import artists_curves
from .shading import materials

_STAMP = "flotsam_made"  # Up to 0.1.0, it was True on a material and missing on a tree.
_MATERIAL_NAME = re.compile(r"Flotsam (\w+)(\.\d+)?")
# Flotsam, its panel or Blender itself sets these properties of an object.
_NOT_THE_ARTISTS = ("hide_viewport", "hide_render", "matrix_", "dimensions", "data")

# Each released tree's hash, and the inputs that it leaves out because they vary from bake to bake.
_READING = "3.Min,4.Format,4.Item_0,6.Format,6.Item_0,10.Scale,16.False,17.Value_001"
_SURFACE = f"{_READING},31.Switch,37.Switch,54.Switch,59.Scale,61.Switch"
_WHITEWATER = f"{_READING},26.Value_001,28.Value_001"
_RELEASED_TREES = {
    "2cf10f1b80c3ddb0": _READING,
    "541445cb2fd1eb6e": f"{_READING},29.Radius,34.Value_001,Material",
    "2281150c27cc3460": f"{_WHITEWATER},Material",
    "f7c48016440f0cef": _SURFACE,
    "7a162cb66c271138": f"{_SURFACE},71.Vector_001,Object,76.Value_001,99.From Max,103.Value_001,"
    "110.Value_001,111.Value_001,134.Value_001,165.Value_001",
    "bb9e7c33d9031830": f"{_READING},29.Radius,34.Value_001,40.Value_001,47.Switch,53.Scale,"
    "55.Switch,Material",
    "20448ddde9ac713e": f"{_WHITEWATER},Material",
    "ea85aa4574c32e12": f"{_WHITEWATER},Object,48.Value_001,62.Value_001,Material",
    "c00340f054d4d70d": "Min,Format,Item_0,17.Scale,23.False,24.Value_001,41.Value_001,46.Switch,"
    "48.Vector_001,Material,65.Scale,71.False,72.Value_001,77.Rotation,79.Rotation,99.Value",
}
# The materials that the first release made otherwise. Only their Density depends on the bake.
_FORMAT_1_MATERIALS = {
    "WATER": "303cb7b2ea774344",
    "OIL": "699f1a9a0cb3a55c",
    "HONEY": "4f02fc70f9eb0916",
    "particles": "299e7d7b019ff06e",
    "whitewater": "5d1df1afd2efd18d",
}
# The values that count as unchanged, for the settings on whose defaults 4.5 and 5.2 disagree.
_UNCHANGED = {
    "input_type": (),
    "data_type": (),
    "realize_to_point_domain": (False, True),
    "use_backface_culling_lightprobe_volume": (False, True),
    "subsurface_method": ("RANDOM_WALK", "RANDOM_WALK_LEGACY", ""),
    "Subsurface Scale": (0.05, 0.005),
}


def stamp(block: Any, purpose: str, varying: Collection[str] = ()) -> None:
    """Store the hash of a new material or tree, less the inputs that Flotsam will change."""
    block[_STAMP] = json.dumps([_digest_of(purpose, _contents_of(block), varying), [*varying]])


def are_made_alike(tree: Any, other: Any) -> bool:
    return bool(tree.get(_STAMP) == other.get(_STAMP))


def is_artists_tree(tree: Any, kind: str) -> bool:
    if artists_curves(tree):
        return True
    if _STAMP in tree:
        return not _matches_its_stamp(tree, kind)
    contents = _contents_of(tree)
    # Blender names nodes in the artist's language, so the listed hashes leave names out.
    return not any(
        _digest_of(kind, contents, ["name", *varying.split(",")]) == digest
        for digest, varying in _RELEASED_TREES.items()
    )


def stamped_material(look: str, depth: float, is_colored: bool = False) -> Any:
    material = materials.material_for(look, depth, is_colored)
    stamp(material, f"{look} {depth}")
    return material


def is_artists_material(material: Any, depth: float) -> bool:
    """Tell whether the artist has edited or renamed it, or taken it from a bake of other depth."""
    if not (look := _look_of(material)):
        return True
    if isinstance(material[_STAMP], str):
        return not _matches_its_stamp(material, f"{look} {depth}")
    # Many of the values in 0.1.0's materials depend on the depth, so no hash can be listed.
    new_ones = (_new_contents(look, depth, is_colored) for is_colored in (False, True))
    return _contents_of(material) not in new_ones and not outdated_look(material, depth)


def outdated_look(material: Any, depth: float) -> str:
    """Return the look of an unedited material of format 1 that is now made otherwise, or ""."""
    if (look := _look_of(material)) not in _FORMAT_1_MATERIALS:
        return ""
    contents = _contents_of(material)
    if _digest_of(look, contents, ["name", "Density"]) != _FORMAT_1_MATERIALS[look]:
        return ""
    return look if _densities(contents) == _densities(_new_contents(look, depth)) else ""


def is_edited_object(obj: Object, own_keys: Collection[str]) -> bool:
    """Tell whether anything has changed but its name, its one material and its one modifier."""
    mesh = obj.data
    if (
        len(mesh.vertices) != 1
        or any((mesh.shape_keys, mesh.animation_data, custom_properties(mesh)))
        or any((obj.constraints, obj.animation_data, obj.vertex_groups))
        or any((obj.material_slots[1:], obj.modifiers[1:]))
        or not all(each.show_render and each.show_viewport for each in obj.modifiers)
        or custom_properties(obj) - set(own_keys)
        or obj.flotsam.role != "NONE"
    ):
        return True
    with discarded(bpy.data.objects.new("New", obj.data)) as new:
        return any(
            ours != theirs and not ours[0].startswith(_NOT_THE_ARTISTS)
            for ours, theirs in zip(settings_of(obj), settings_of(new), strict=True)
        )


def _matches_its_stamp(block: Any, purpose: str) -> bool:
    digest, varying = json.loads(block[_STAMP])
    return bool(_digest_of(purpose, _contents_of(block), varying) == digest)


def _look_of(material: Any) -> str:
    """Return "" unless it has Flotsam's name and stamp, no other property and no animation."""
    found = _MATERIAL_NAME.fullmatch(material.name)
    is_animated = material.animation_data or artists_curves(material.node_tree)
    if not found or custom_properties(material) != {_STAMP} or is_animated:
        return ""
    return next((each for each in materials.KINDS if each.title() == found[1]), "")


def _new_contents(look: str, depth: float, is_colored: bool = False) -> dict[str, Any]:
    with discarded(materials.material_for(look, depth, is_colored)) as new:
        return _contents_of(new)


def _densities(contents: dict[str, Any]) -> list[float]:
    return [value for key, value in contents.items() if key.endswith(".Density")]


def _contents_of(block: Any) -> dict[str, Any]:
    """Return its links and its changed settings, by keys such as "3.Min" for node 3's input Min."""
    is_material = isinstance(block, bpy.types.Material)
    found = _changed(settings_of(block), _defaults("Material")) if is_material else {}
    if not (tree := block.node_tree if is_material else block):
        return found
    numbers = {node: number for number, node in enumerate(tree.nodes)}
    for node, number in numbers.items():
        changed = _changed(node_settings(node), _defaults(tree.bl_idname, node.bl_idname))
        changed |= {"bl_idname": node.bl_idname, "name": node.name}
        found |= {f"{number}.{name}": value for name, value in changed.items()}
    found["links"] = sorted(
        (numbers[e.from_node], _output_of(e), numbers[e.to_node], e.to_socket.identifier)
        for e in tree.links
        if not e.is_muted
    )
    return found


def _digest_of(purpose: str, contents: dict[str, Any], skipped: Collection[str] = ()) -> str:
    """Hash the contents, less the `skipped` keys. A key with no number stands for every node's."""
    kept = {k: v for k, v in contents.items() if not {k, k.partition(".")[2]} & set(skipped)}
    text = json.dumps([purpose, kept], sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _output_of(link: Any) -> str:
    """Name a link's output without the number, as in "Value_001", that only Blender 4.5 adds."""
    return link.from_socket.identifier.partition("_0")[0]


def _changed(settings: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    values = ((name, _rounded(value)) for name, value in settings)
    return {k: v for k, v in values if v not in _UNCHANGED.get(k, [defaults.get(k, 0)])}


@cache
def _defaults(block_type: str, node_type: str = "") -> dict[str, Any]:
    if block_type == "Material":
        with discarded(bpy.data.materials.new("New")) as material:
            return _changed(settings_of(material), {})
    with discarded(bpy.data.node_groups.new("New", block_type)) as tree:  # type: ignore[arg-type]
        try:
            return _changed(node_settings(tree.nodes.new(node_type)), {})
        except RuntimeError:  # The node comes from an add-on that is off, or from a later Blender.
            return {}


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
