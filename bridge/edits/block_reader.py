"""A data-block's settings and animation as plain values."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import bpy
import numpy as np

from ..data.structs import column, plain, setting_names
from ..keys.animation import artists_curves, artists_strips, curves_on, is_baked_body
from ..keys.baked_keys import are_baked
from .concerns import Concern

_OF_A_KEY = {"co": 2, "handle_left": 2, "handle_right": 2, "amplitude": 1, "back": 1, "period": 1}
# A custom property counts where a driver reads it.
_UNSEEN_PATHS = ("[", "color", "hide_render", "hide_select", "display", "pass_index", "visible_")
# The structs within a struct that hold settings. Others hold results, which change by frame.
_NESTED = (
    *("settings", "collision_settings", "targets", "projectors", "control_points", "color_ramp"),
    *("elements", "mapping", "map_curve", "falloff_curve", "custom_profile", "curves", "points"),
)
_THE_CLOCK = ("frame_current", "frame_float", "frame_subframe")
_QUOTED = re.compile(r'"(\\.|[^"])*"')
UNFOLLOWED = bpy.types.Material | bpy.types.Scene | bpy.types.Action | bpy.types.World


def checksum(value: Any) -> int:
    return zlib.crc32(value.data if isinstance(value, np.ndarray) else repr(value).encode())


def path_of(owner: Any, name: str) -> str:
    try:
        return str(owner.path_from_id(name))
    except ValueError:  # Then no curve can name it either.
        return ""


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    """Return the default of each property of a kind of struct, by name."""
    declared = kind.bl_rna.properties.items()
    arrays = {name: list(e.default_array) for name, e in declared if getattr(e, "is_array", False)}
    return {name: getattr(each, "default", None) for name, each in declared} | arrays


class BlockReader:
    """This reads one data-block. `describe` gives the values of those that it refers to."""

    def __init__(self, block: Any, concern: Concern, describe: Callable[[Any], Any]) -> None:
        self._block = block
        self.concern = concern
        self._describe = describe
        curves = [] if concern.is_present else artists_curves(block)
        self.curves = [each for each in curves if not each.data_path.startswith(_UNSEEN_PATHS)]
        self._animated: dict[str, set[int]] = {}
        for curve in curves:
            if not curve.mute:
                self._animated.setdefault(curve.data_path, set()).add(curve.array_index)

    def is_animated(self, path: str) -> bool:
        return path in self._animated

    def followed(self, value: Any) -> Iterator[Any]:
        if isinstance(value, bpy.types.ID):
            yield from self._describe(value)
        elif not isinstance(value, bpy.types.bpy_struct):
            yield plain(value)

    def followed_unless_animated(self, owner: Any, name: str, value: Any = None) -> Iterator[Any]:
        value = getattr(owner, name) if value is None else value
        if keyed := self._animated and self._animated.get(path_of(owner, name)):
            parts = [] if isinstance(value, str) else np.ravel(value).tolist()
            yield [part for index, part in enumerate(parts) if index not in keyed]
        else:
            yield from self.followed(value)

    def values(self, owner: Any, names: Iterable[str], rest_pose: Any = None) -> Iterator[Any]:
        """Read some properties. `rest_pose` has the artist's values of those that a bake keys."""
        for name in names:
            value = rest_pose.get(name) if rest_pose and name != "rotation_mode" else None
            yield from self.followed_unless_animated(owner, name, value)

    def struct(self, owner: Any, names: Any = None, nested: bool = True) -> Iterator[Any]:
        """Read a struct without its defaults, so that a new one in Blender changes nothing."""
        defaults = _defaults(owner.__class__)
        yield owner.bl_rna.identifier
        # Blender prints a warning each time that a Boolean's debug options are looked at.
        unread = ("texspace", "debug_options") if self.concern.is_present else "texspace"
        for name in setting_names(owner) if names is None else names:
            if not name.startswith(unread):
                values = list(self.followed_unless_animated(owner, name))
                yield from [(name, values)] if values != [defaults[name]] else ()
        for name in filter(defaults.__contains__, _NESTED if nested else ()):
            inner = getattr(owner, name)
            for each in inner if owner.bl_rna.properties[name].type == "COLLECTION" else [inner]:
                if isinstance(each, bpy.types.bpy_struct) and not isinstance(each, bpy.types.ID):
                    yield from self.struct(each)

    def animation(self) -> Iterator[Any]:
        yield from self.keys(self.curves)
        strips = [] if self.concern.is_present else artists_strips(self._block)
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
            points = curve.keyframe_points
            is_baked = is_baked_body(self._block)
            own = ~are_baked(curve) | (not is_baked)
            # Automatic handles follow the baked keys as those arrive.
            is_shared = is_baked and curve.id_data == self._block.flotsam.original.baked_action
            widths = {"co": 2} if is_shared else _OF_A_KEY
            is_muted = curve.mute or bool(curve.group and curve.group.mute)
            yield _QUOTED.sub("", curve.data_path), curve.array_index, is_muted, curve.extrapolation
            yield [checksum(column(points, *each)[own]) for each in widths.items()]
            modes = (column(points, name, 1, np.int32) for name in ("interpolation", "easing"))
            yield [checksum(each[own]) for each in modes]
            yield checksum(column(curve.sampled_points, "co", 2))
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
                is_unread = path.endswith('"]') or isinstance(block, UNFOLLOWED)
                if block and path and is_unread and not path.startswith(_THE_CLOCK):
                    other = BlockReader(block, self.concern, self._describe)
                    if not other.is_animated(path):
                        with suppress(ValueError):
                            yield from self.followed(block.path_resolve(path))
                    else:
                        yield from other.keys(e for e in curves_on(block, path) if not e.driver)
