"""A pre-roll, as frames before the first, on all of which the scene is as on that one."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from .definitions.arguments import rows_by_frame
from .definitions.arrays import Floats
from .parts import Body, Subframes
from .scene import Scene


def with_pre_roll(scene: Scene) -> Scene:
    """Return the same scene with no pre-roll, and an earlier first frame."""
    if not (count := scene.pre_roll_frames):
        return scene
    changed = _lengthened(scene, count)
    scales = _time_scales(scene)
    if (scales != scene.first_time_scale).any():
        own = np.array([scene.first_time_scale]) if scene.time_scales is None else scene.time_scales
        rows = np.arange(len(scene.intervals) + 1)
        changed["time_scales"] = np.append(scales[:-1], own.take(rows, mode="clip"))
    for feature in scene.features.values():
        feature.pre_rolled(scene, changed, (scales[1:] + scales[:-1]) / 2 / scene.fps)
    changed["settings"] = replace(
        scene.settings,
        pre_roll=0.0,
        frame_start=scene.settings.frame_start - count,
        spacing=scene.spacing,
        sound_speed=scene.sound_speed if scene.settings.method == "WCSPH" else 0.0,
    )
    return replace(scene, **changed)


def _time_scales(scene: Scene) -> Floats:
    """Return time scales for the pre-roll's frames and the next, which add up to its seconds."""
    count = scene.pre_roll_frames
    first = scene.first_time_scale
    gain = scene.pre_roll_interval - first / scene.fps
    # The last interval is the mean of both scales, so it makes only half of the gain.
    return np.append(np.full(count, first + gain * scene.fps * count / (count - 0.5)), first)


def _lengthened(owner: Any, count: int) -> dict[str, Any]:
    """Return the arguments of a scene or a part that change with `count` more frames before it."""
    if isinstance(owner, Subframes):
        return {"times": owner.times + count}
    changed: dict[str, Any] = {k: _held(rows, count) for k, rows in rows_by_frame(owner).items()}
    for name, value in ((each.name, getattr(owner, each.name)) for each in fields(owner)):
        if is_dataclass(value) and (within := _lengthened(value, count)):
            changed[name] = replace(value, **within)  # type: ignore[type-var]
        elif isinstance(value, tuple) and value and is_dataclass(value[0]):
            changed[name] = tuple(replace(each, **_lengthened(each, count)) for each in value)
    if isinstance(owner, Body) and _waits(owner):
        changed["poses"] = _held(np.eye(4)[None] if owner.poses is None else owner.poses, count)
    return changed


def _waits(body: Body) -> bool:
    """Tell whether a body is held through the pre-roll, as it is to be thrown or let go."""
    own = body.settings
    return body.start_pose is None and (own.use_release or any((*own.velocity, *own.spin)))


def _held(rows: Floats, count: int) -> Floats:
    return np.concatenate([np.repeat(rows[:1], count, axis=0), rows])
