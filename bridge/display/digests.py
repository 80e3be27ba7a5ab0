"""A hash of a material or a node tree, which changes when the artist edits it.

Versions of Blender differ in the settings that a node has. So a setting counts only if it differs
from that of a new node, and a file keeps its hashes when another version opens it.
"""

import hashlib
import json
from collections.abc import Collection
from functools import cache
from typing import Any

import bpy

from ..data.objects import discarded
from ..data.structs import node_settings, settings_of

# The values that count as unchanged, for the settings on whose defaults 4.5 and 5.2 disagree.
_UNCHANGED = {
    "input_type": (),
    "data_type": (),
    "realize_to_point_domain": (False, True),
    "use_backface_culling_lightprobe_volume": (False, True),
    "subsurface_method": ("RANDOM_WALK", "RANDOM_WALK_LEGACY", ""),
    "Subsurface Scale": (0.05, 0.005),
}


def contents_of(block: Any) -> dict[str, Any]:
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


def digest_of(purpose: str, contents: dict[str, Any], skipped: Collection[str] = ()) -> str:
    """Hash the contents, less the `skipped` keys. A key with no number stands for every node's."""
    kept = {k: v for k, v in contents.items() if not {k, k.partition(".")[2]} & set(skipped)}
    text = json.dumps([purpose, kept], sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _output_of(link: Any) -> str:
    """Blender 4.5 numbers a node's outputs by their type, such as "Value_001", and 5.2 does not."""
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
