"""Reading whatever an artist can set on one of Blender's structs."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy
import numpy as np

# Only the interface shows these properties, or Blender works them out.
_COSMETIC = (
    *("show_", "is_", "name", "active", "error_", "open_", "use_pin", "execution_time"),
    *("select", "tag", "use_fake_user", "use_extra_user", "paint_", "lock", "asset_data"),
    "use_nodes",
)
_SEEN = (
    *("is_holdout", "is_shadow_catcher", "is_caustics_caster", "is_caustics_receiver"),
    *("show_render", "show_transparent_back", "show_in_front", "show_wire", "use_fake_user"),
)
_OF_RENDERERS = ("cycles", "lineart", "light_linking", "display")
_OF_EVERY_NODE = frozenset(bpy.types.Node.bl_rna.properties.keys()) - {"mute"}


def setting_names(owner: Any) -> tuple[str, ...]:
    return _setting_names(type(owner))  # type: ignore[arg-type]


def column(items: Any, name: str, width: int = 1, kind: type = np.float32) -> Any:
    """Read one property of all of a collection's items, as an array (n, width)."""
    values: Any = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def plain(value: Any) -> Any:
    """Return a value that can be compared and printed. A data-block stays as it is."""
    if isinstance(value, bool | int | float | str | bpy.types.bpy_struct) or value is None:
        return value
    return sorted(value) if isinstance(value, set) else np.array(value).tolist()


def settings_of(owner: Any) -> Iterator[tuple[str, Any]]:
    """Yield the settings that show in a render, with those that Cycles and others add."""
    for name in (*setting_names(owner), *filter(owner.bl_rna.properties.__contains__, _SEEN)):
        yield name, plain(getattr(owner, name))
    for name in filter(owner.bl_rna.properties.__contains__, _OF_RENDERERS):
        if inner := getattr(owner, name):
            yield from ((f"{name}.{key}", value) for key, value in settings_of(inner))


def custom_properties(block: Any) -> set[str]:
    return set(block.keys()) - set(block.bl_rna.properties.keys())


def node_setting_names(node: Any) -> list[str]:
    return [name for name in setting_names(node) if name not in _OF_EVERY_NODE]


def node_settings(node: Any) -> Iterator[tuple[str, Any]]:
    """Yield its options by name, and the values of its open inputs by their identifiers."""
    yield from ((name, plain(getattr(node, name))) for name in ("label", *node_setting_names(node)))
    for socket in node.inputs:
        if socket.enabled and not socket.is_linked and hasattr(socket, "default_value"):
            yield socket.identifier, plain(socket.default_value)
    if ramp := getattr(node, "color_ramp", None):
        yield from settings_of(ramp)
        yield "color_ramp", [[stop.position, *stop.color] for stop in ramp.elements]


@cache
def _setting_names(kind: Any) -> tuple[str, ...]:
    names = (each.identifier for each in kind.bl_rna.properties if not each.is_readonly)
    return tuple(e for e in names if e == "show_viewport" or not e.startswith(_COSMETIC))
