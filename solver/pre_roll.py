"""A pre-roll, as frames before the first, on all of which the scene is as on that one."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from .definitions.arrays import Floats
from .parts import BY_FRAME, Body, Ocean, Subframes, on_frame
from .scene import Scene


def with_pre_roll(scene: Scene) -> Scene:
    """The same scene with no pre-roll, and an earlier first frame."""
    if not (count := scene.pre_roll_frames):
        return scene
    changed = _lengthened(scene, count)
    changed["settings"] = replace(
        scene.settings,
        pre_roll=0.0,
        frame_start=scene.settings.frame_start - count,
        spacing=scene.spacing,
        sound_speed=scene.sound_speed if scene.settings.method == "WCSPH" else 0.0,
    )
    return replace(scene, **changed)


def _lengthened(owner: Any, count: int) -> dict[str, Any]:
    """Its arguments that change."""
    if isinstance(owner, Subframes):
        return {"times": owner.times + count}
    changed: dict[str, Any] = {}
    for name, value in ((each.name, getattr(owner, each.name)) for each in fields(owner)):
        if name in BY_FRAME and value is not None and len(value) > 1:
            changed[name] = _held(value, count)
        elif is_dataclass(value) and (within := _lengthened(value, count)):
            changed[name] = replace(value, **within)  # type: ignore[type-var]
        elif isinstance(value, tuple) and value and is_dataclass(value[0]):
            changed[name] = tuple(replace(each, **_lengthened(each, count)) for each in value)
    if isinstance(owner, Ocean) and "times" in changed and owner.times is not None:
        pace = on_frame(owner.times, 1) - owner.times[0]
        changed["times"] = np.append(owner.times[0] + pace * np.arange(-count, 0), owner.times)
    if isinstance(owner, Body) and _waits(owner):
        changed["poses"] = _held(np.eye(4)[None] if owner.poses is None else owner.poses, count)
    return changed


def _waits(body: Body) -> bool:
    """One that is to be thrown or let go does so on the first frame, at the soonest."""
    own = body.settings
    return body.start_pose is None and (own.use_release or any((*own.velocity, *own.spin)))


def _held(rows: Floats, count: int) -> Floats:
    return np.concatenate([np.repeat(rows[:1], count, axis=0), rows])
