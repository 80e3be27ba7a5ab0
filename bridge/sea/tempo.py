"""The Time of an ocean that Flotsam Sea made, which keeps to the simulated seconds.

Its two keys give real water's tempo. While they stay at that pace, the Time Scale slows it. An
artist who keys it otherwise has chosen its tempo, and gets exactly that.
"""

import math
from typing import Any

import numpy as np

from ...bake.store.inheritance import Span
from ...solver.definitions.arrays import Floats
from ...solver.parts import on_frame
from ...solver.scene import Scene
from ..data.objects import Context, Object, channels_of
from ..data.oceans import ocean_modifiers
from ..data.starts import record_of
from ..keys.animation import artists_curves

_PACE = "flotsam_pace"  # On the object: the Time that its keys add in a frame.


def key_time(context: Context, ocean: Object, modifier: Any, first_frame: int, rate: float) -> None:
    """From 1, at a `rate` a second."""
    fps = context.scene.render.fps / context.scene.render.fps_base
    for seconds in (1, 0):
        modifier.time = 1 + seconds * rate
        modifier.keyframe_insert("time", frame=first_frame + seconds * fps)
    make_linear(ocean)
    ocean[_PACE] = rate / fps


def make_linear(obj: Object) -> None:
    """Its keyed curves, also before their first key and after their last."""
    for curve in channels_of(obj.animation_data).fcurves:
        curve.extrapolation = "LINEAR"
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


def paced_curve(ocean: Object, modifier: Any) -> Any:
    """The curve of the modifier's Time, if nothing but those two keys gives it."""
    path = modifier.path_from_id("time")
    curves = [each for each in artists_curves(ocean) if each.data_path == path]
    if _PACE not in ocean or len(curves) != 1 or ocean.animation_data.nla_tracks:
        return None
    (curve,) = curves
    if curve.driver or curve.mute or curve.modifiers or len(curve.keyframe_points) != 2:
        return None
    first, last = curve.keyframe_points
    is_linear = first.interpolation == curve.extrapolation == "LINEAR"
    frames, time = last.co - first.co
    return curve if is_linear and math.isclose(time, frames * ocean[_PACE], rel_tol=1e-4) else None


def scaled_times(ocean: Object, curve: Any, domain: Object, scales: Floats, fps: float) -> Floats:
    """The Time on each of a domain's frames, for its Time Scale (frames,) on those."""
    first, before = domain.flotsam.domain.frame_start, 0.0
    if record := record_of(domain):  # The waves go on from where the start's bake left them.
        first, pre_roll = (record["before"][name] for name in ("frame_start", "pre_roll"))
        before = record["start"]["seconds"] * fps - round(pre_roll * fps / scales[0]) * scales[0]
    elapsed = np.cumsum([before, *(scales[1:] + scales[:-1]) / 2])  # In frames at full speed.
    return np.asarray(curve.evaluate(first) + ocean[_PACE] * elapsed)


def time_keys(ocean: Object | None, parts: list[Span]) -> Floats | None:
    """A bake's frames and Time (n, 2), from the frame before its first, if its keys give others.

    `parts` are its lead-in's, and last its own.
    """
    rows = [
        (frame, on_frame(times, index))
        for frames, job in parts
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


def mean_time_scales(parts: list[Span]) -> Floats | None:
    """If it varies, the Time Scale's mean (frames,) from frame 0 to each of a bake's frames."""
    jobs = [each.job for each in parts]
    is_keyed = any(job.time_scales is not None for job in jobs)
    if not is_keyed and len({job.settings.time_scale for job in jobs}) == 1:
        return None
    steps = [job.fps * job.intervals.take(range(len(frames)), mode="clip") for frames, job in parts]
    frames = np.arange(parts[0].frames.start, parts[-1].frames.stop)
    elapsed = np.cumsum([0, *np.concatenate(steps)[:-1]])
    first = jobs[0].settings.time_scale if jobs[0].time_scales is None else jobs[0].time_scales[0]
    at_zero = np.interp(0, frames, elapsed) - max(frames[0], 0) * first
    means = np.full(len(frames), first, float)
    return np.asarray(np.divide(elapsed - at_zero, frames, out=means, where=frames != 0))


def ignores_time_scale(scene: Scene) -> bool:
    """Whether its ocean has real water's tempo on the screen, while the liquid's is far off."""
    if not (scene.ocean and len(scene.ocean.waves)) or (times := scene.ocean.times) is None:
        return False
    kx, ky, frequency, *_ = scene.ocean.waves[scene.ocean.waves[:, 3].argmax()]
    free = math.sqrt(math.hypot(*scene.gravity) * math.hypot(kx, ky))
    is_real = np.isclose(np.diff(times) * scene.fps * abs(frequency), free, rtol=0.1)
    is_scaled = ~np.isclose(scene.intervals * scene.fps, 1, rtol=0.25)
    return bool(len(times) > 1 and is_real.all() and is_scaled.any())
