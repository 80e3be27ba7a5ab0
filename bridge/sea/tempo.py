"""The Time of an ocean that Flotsam Sea made, which keeps to the simulated seconds.

Its two keys give real water's tempo. While they stay at that pace, the Time Scale slows it. An
artist who keys it otherwise has chosen its tempo, and gets exactly that.

A keyed Time Scale has to be summed over the frames, which no node can do. So the sum is baked as
the keys of a driver, which overrides the artist's keys without changing them and needs no Python.
"""

import math
from typing import Any

import numpy as np

from ...bake.store.inheritance import Span
from ...solver.definitions.arrays import Floats
from ...solver.parts import on_frame
from ...solver.scene import Scene
from ..data.objects import Context, Object, channels_of, editable_objects, frame_rate
from ..data.starts import record_of
from ..keys.animation import baked_drivers, curves_on
from ..keys.baked_keys import add_keys
from .oceans import ocean_modifiers
from .seam import DRIFT, Sea

_PACE = "flotsam_pace"  # The ocean stores here the Time that its keys add in a frame.


def key_time(context: Context, ocean: Object, modifier: Any, first_frame: int, rate: float) -> None:
    """Key the Time to start at 1 and to grow by `rate` each second."""
    fps = frame_rate(context)
    for seconds in (1, 0):
        modifier.time = 1 + seconds * rate
        modifier.keyframe_insert("time", frame=first_frame + seconds * fps)
    make_linear(ocean)
    ocean[_PACE] = rate / fps


def make_linear(obj: Object) -> None:
    """Make its curves straight, also before their first key and after their last."""
    for curve in channels_of(obj.animation_data).fcurves:
        curve.extrapolation = "LINEAR"
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


def paced_curve(ocean: Object, modifier: Any) -> Any:
    """Return the curve of the modifier's Time, if nothing but those two keys gives it."""
    curves = curves_on(ocean, modifier.path_from_id("time"))
    if _PACE not in ocean or len(curves) != 1 or ocean.animation_data.nla_tracks:
        return None
    (curve,) = curves
    if curve.driver or curve.mute or curve.modifiers or len(curve.keyframe_points) != 2:
        return None
    first, last = curve.keyframe_points
    is_linear = first.interpolation == curve.extrapolation == "LINEAR"
    frames, time = last.co - first.co
    return curve if is_linear and math.isclose(time, frames * ocean[_PACE], rel_tol=1e-4) else None


def scaled_times(context: Context, curve: Any, domain: Object, scales: Floats) -> Floats:
    """Return the Time on each of a domain's frames, given its Time Scale (frames,) on those."""
    first = domain.flotsam.domain.frame_start
    before = 0.0
    if record := record_of(domain):  # The waves go on from where the start's bake left them.
        fps = frame_rate(context)
        first, pre_roll = (record["before"][name] for name in ("frame_start", "pre_roll"))
        before = record["start"]["seconds"] * fps - round(pre_roll * fps / scales[0]) * scales[0]
    elapsed = np.cumsum([before, *(scales[1:] + scales[:-1]) / 2])  # In frames at full speed.
    return np.asarray(curve.evaluate(first) + domain.flotsam.domain.ocean_object[_PACE] * elapsed)


def time_keys(ocean: Object | None, spans: list[Span]) -> Floats | None:
    """Return a bake's frames and Time (n, 2), unless the ocean's own keys give the same.

    They begin one frame before the first. The `spans` are the inherited ones, and then its own.
    """
    rows = [
        (frame, on_frame(times, index))
        for frames, job in spans
        if job.ocean and (times := job.ocean.times) is not None and len(times) > 1
        for index, frame in enumerate(frames)
    ]
    if not (ocean and rows):
        return None
    has_waves = any(each.type == "OCEAN" and each.show_render for each in ocean.modifiers)
    if not (has_waves and (curve := paced_curve(ocean, ocean_modifiers(ocean)[0]))):
        return None
    first, time = rows[0]
    keys = np.array([(first - 1, time - ocean[_PACE]), *rows])
    if np.allclose(keys[:, 1], [curve.evaluate(frame) for frame in keys[:, 0]], 1e-4, 1e-4):
        return None
    return keys


def mean_time_scales(spans: list[Span]) -> Floats | None:
    """Return the Time Scale's mean (frames,) from frame 0 to each frame, if the scale varies."""
    jobs = [each.job for each in spans]
    is_keyed = any(job.time_scales is not None for job in jobs)
    if not is_keyed and len({job.settings.time_scale for job in jobs}) == 1:
        return None
    steps = [job.fps * job.intervals.take(range(len(frames)), mode="clip") for frames, job in spans]
    frames = np.arange(spans[0].frames.start, spans[-1].frames.stop)
    elapsed = np.cumsum([0, *np.concatenate(steps)[:-1]])
    first = jobs[0].settings.time_scale if jobs[0].time_scales is None else jobs[0].time_scales[0]
    at_zero = np.interp(0, frames, elapsed) - max(frames[0], 0) * first
    means = np.full(len(frames), first, float)
    return np.asarray(np.divide(elapsed - at_zero, frames, out=means, where=frames != 0))


def ignores_time_scale(scene: Scene) -> bool:
    """Tell whether the ocean has real water's tempo on the screen while the liquid's is far off."""
    if not (scene.ocean and len(scene.ocean.waves)) or (times := scene.ocean.times) is None:
        return False
    kx, ky, frequency, *_ = scene.ocean.waves[scene.ocean.waves[:, 3].argmax()]
    free = math.sqrt(math.hypot(*scene.gravity) * math.hypot(kx, ky))
    is_real = np.isclose(np.diff(times) * scene.fps * abs(frequency), free, rtol=0.1)
    is_scaled = ~np.isclose(scene.intervals * scene.fps, 1, rtol=0.25)
    return bool(len(times) > 1 and is_real.all() and is_scaled.any())


def drive_ocean(domain: Object, sea: Sea | None) -> None:
    """Give the bake's Time to its ocean, and leave any that no bake plays with to its own keys."""
    objects = editable_objects()
    others = (obj.flotsam.domain for obj in objects if obj != domain)
    in_use = {each.ocean_object for each in others if each.use_open_sea and each.bake_folder}
    for obj in set(objects) - in_use:
        _remove_drivers(obj)
    if sea and sea.ocean and sea.ocean.is_editable and sea.time_keys is not None:
        _remove_drivers(sea.ocean)
        _drive(ocean_modifiers(sea.ocean)[0].driver_add("time"), sea.time_keys)


def drive_drift(tree: Any, first_frame: int, sea: Sea | None) -> None:
    """Under a keyed Time Scale, key the factor that makes `sea_drift` of the scene's seconds."""
    _remove_drivers(tree)
    if not sea or sea.drifts is None:
        return
    frames = first_frame + np.arange(len(sea.drifts))
    for link in tree.links:
        is_stored = link.to_node.bl_idname == "GeometryNodeStoreNamedAttribute"
        is_drift = is_stored and link.to_node.inputs["Name"].default_value == DRIFT
        if is_drift and link.from_node.bl_idname == "ShaderNodeVectorMath":
            curves = link.from_node.inputs[1].driver_add("default_value")
            for curve, values in zip(curves, sea.drifts.T, strict=True):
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
