"""Telling whether the artist has worked on something that Flotsam made.

A material or a node tree stores the hash that it was made with, and is the artist's once it no
longer matches. The releases up to 0.1.0 stored none, so the hashes of their work are listed here.
"""

import json
import re
from collections.abc import Collection
from typing import Any

import bpy

from ..data.objects import Object, discarded
from ..data.structs import custom_properties, settings_of
from ..keys.animation import artists_curves
from .digests import contents_of, digest_of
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


def stamp(block: Any, purpose: str, varying: Collection[str] = ()) -> None:
    """Store the hash of a new material or tree, less the inputs that Flotsam will change."""
    block[_STAMP] = json.dumps([digest_of(purpose, contents_of(block), varying), [*varying]])


def are_made_alike(tree: Any, other: Any) -> bool:
    return bool(tree.get(_STAMP) == other.get(_STAMP))


def is_artists_tree(tree: Any, kind: str) -> bool:
    if artists_curves(tree):
        return True
    if _STAMP in tree:
        return not _matches_its_stamp(tree, kind)
    contents = contents_of(tree)
    # Blender names nodes in the artist's language, so the listed hashes leave names out.
    return not any(
        digest_of(kind, contents, ["name", *varying.split(",")]) == digest
        for digest, varying in _RELEASED_TREES.items()
    )


def stamped_material(look: str, depth: float, is_colored: bool = False) -> Any:
    material = materials.material_for(look, depth, is_colored)
    stamp(material, f"{look} {depth}")
    return material


def is_artists_material(material: Any, depth: float) -> bool:
    """A material is also the artist's if they renamed it, or took it from a bake of other depth."""
    if not (look := _look_of(material)):
        return True
    if isinstance(material[_STAMP], str):
        return not _matches_its_stamp(material, f"{look} {depth}")
    # Many of the values in 0.1.0's materials depend on the depth, so no hash can be listed.
    new_ones = (_new_contents(look, depth, is_colored) for is_colored in (False, True))
    return contents_of(material) not in new_ones and not outdated_look(material, depth)


def outdated_look(material: Any, depth: float) -> str:
    """Return the look of an unedited material of format 1 that is now made otherwise, or ""."""
    if (look := _look_of(material)) not in _FORMAT_1_MATERIALS:
        return ""
    contents = contents_of(material)
    if digest_of(look, contents, ["name", "Density"]) != _FORMAT_1_MATERIALS[look]:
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
    return bool(digest_of(purpose, contents_of(block), varying) == digest)


def _look_of(material: Any) -> str:
    """Return "" unless it has Flotsam's name and stamp, no other property and no animation."""
    found = _MATERIAL_NAME.fullmatch(material.name)
    is_animated = material.animation_data or artists_curves(material.node_tree)
    if not found or custom_properties(material) != {_STAMP} or is_animated:
        return ""
    return next((each for each in materials.KINDS if each.title() == found[1]), "")


def _new_contents(look: str, depth: float, is_colored: bool = False) -> dict[str, Any]:
    with discarded(materials.material_for(look, depth, is_colored)) as new:
        return contents_of(new)


def _densities(contents: dict[str, Any]) -> list[float]:
    return [value for key, value in contents.items() if key.endswith(".Density")]
