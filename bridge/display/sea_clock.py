"""Baked drivers that hold an ocean and its ripples to a bake's simulated time.

A keyed Time Scale has to be summed over the frames, which no node and no simple expression can do.
So the sum is baked as the keys of a driver that reads the frame. A driver overrides the artist's
keys without changing them, and this one needs no Python.
"""

from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ..data.objects import Object
from ..data.oceans import ocean_modifiers
from ..keys.animation import baked_drivers
from ..keys.baked_keys import add_keys
from .frames import Sea, Source
from .seam import DRIFT


def drive_ocean(domain: Object, sea: Sea | None) -> None:
    """Give its ocean the bake's Time, or leave it to its own keys if those are the same."""
    if not (sea and sea.ocean and sea.ocean.is_editable and sea.time_keys is not None):
        release_oceans(domain)
        return
    release_oceans(domain)
    _remove_drivers(sea.ocean)
    _drive(ocean_modifiers(sea.ocean)[0].driver_add("time"), sea.time_keys)


def release_oceans(domain: Object) -> None:
    """Leave each ocean to its own keys, unless it plays with another domain's bake."""
    objects: list[Object] = [obj for obj in bpy.data.objects if obj.is_editable]
    others = (obj.flotsam.domain for obj in objects if obj != domain)
    in_use = {each.ocean_object for each in others if each.use_open_sea and each.bake_folder}
    for obj in objects:
        if obj not in in_use:
            _remove_drivers(obj)


def drive_drift(tree: Any, source: Source) -> None:
    """Under a keyed Time Scale, key the factor that makes `sea_drift` of the scene's seconds."""
    _remove_drivers(tree)
    if not source.sea or (drifts := source.sea.drifts) is None:
        return
    frames = source.first_frame + np.arange(len(drifts))
    for link in tree.links:
        is_stored = link.to_node.bl_idname == "GeometryNodeStoreNamedAttribute"
        is_drift = is_stored and link.to_node.inputs["Name"].default_value == DRIFT
        if is_drift and link.from_node.bl_idname == "ShaderNodeVectorMath":
            curves = link.from_node.inputs[1].driver_add("default_value")
            for curve, values in zip(curves, drifts.T, strict=True):
                _drive(curve, np.column_stack([frames, values]))


def _drive(curve: Any, keys: Floats) -> None:
    """Make a new driver's curve give these (n, 2) frames and values."""
    curve.driver.type, curve.driver.expression = "SCRIPTED", "frame"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    add_keys(curve, keys, "LINEAR")
    curve.extrapolation = "LINEAR"


def _remove_drivers(block: Any) -> None:
    for curve in baked_drivers(block):
        block.animation_data.drivers.remove(curve)
