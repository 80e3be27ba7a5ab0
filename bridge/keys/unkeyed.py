"""Values that the artist has set and not keyed yet, which Blender forgets at a change of frame."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import bpy

from ..data.objects import Context, frame_kept
from .animation import artists_curves, artists_strips, is_baked_body

# A data path ends in a property's name, or in a custom property's.
_LAST_STEP = re.compile(r'(.*?)(?:\.?(\w+)|\["((?:[^"\\]|\\.)*)"\])', re.DOTALL)
_TRANSFORM = ("location", "rotation_")


class _Channel(NamedTuple):
    """One animated value of a data-block."""

    block: Any
    path: str
    place: int  # in the property, if that is an array

    def read(self) -> Any:
        value = self.block.path_resolve(self.path)
        return value[self.place] if _is_array(value) else value

    def write(self, value: Any) -> None:
        if _is_array(array := self.block.path_resolve(self.path)):
            array[self.place] = value
        elif found := _LAST_STEP.fullmatch(self.path):
            above, name, custom = found.groups()
            owner = self.block.path_resolve(above) if above else self.block
            if name:
                setattr(owner, name, value)
            else:
                owner[bpy.utils.unescape_identifier(custom)] = value
        self.block.update_tag()


@contextmanager
def timeline_kept(context: Context) -> Iterator[None]:
    """Go back to the current frame afterwards, and then put every animated value back."""
    values = [(channel, value) for channel, value, _ in _animated()]
    try:
        with frame_kept(context):
            yield
    finally:
        for channel, value in values:
            with suppress(ValueError, ReferenceError):  # It may have been removed meanwhile.
                if channel.read() != value:
                    channel.write(value)


def has_unkeyed(frame: float) -> bool:
    """Tell whether a transform differs from its keys on a frame, unless the NLA mixes it."""
    return any(
        isinstance(value, float) and abs(value - curve.evaluate(frame)) > 1e-5 * (1 + abs(value))
        for channel, value, curve in _animated()
        if channel.path.rpartition(".")[2].startswith((*_TRANSFORM, "scale"))
        and not artists_strips(channel.block)
    )


def _animated() -> Iterator[tuple[_Channel, Any, Any]]:
    """Yield each channel, its value and its curve. A baked body's pose is left to `rest_poses`."""
    for block in _blocks():
        for curve in artists_curves(block):
            is_baked = is_baked_body(block) and curve.data_path.startswith(_TRANSFORM)
            if not (curve.driver or curve.mute or is_baked):
                channel = _Channel(block, curve.data_path, curve.array_index)
                with suppress(ValueError, IndexError):  # A curve may outlive its property.
                    yield channel, channel.read(), curve


def _blocks() -> Iterator[Any]:
    """Yield every data-block, with the node trees that materials, worlds and lights hold."""
    for kind in bpy.data.bl_rna.properties:
        for block in getattr(bpy.data, kind.identifier) if kind.type == "COLLECTION" else ():
            yield block
            if (tree := getattr(block, "node_tree", None)) and tree.is_embedded_data:
                yield tree


def _is_array(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)
