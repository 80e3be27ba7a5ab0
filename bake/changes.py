"""Whether a scene still gives the frames that were baked from an earlier one."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ..solver.scene import Body, Scene
from ..solver.settings import DomainSettings

_GROUPS = ("liquids", "inflows", "outflows", "obstacles", "bodies", "joints", "fields")
_BY_FRAME = ("poses", "shapes", "speeds", "is_open", "values")


def changes(baked: Scene, scene: Scene, count: int) -> list[str]:
    """The names of what differs in a way that matters to the first `count` frames."""
    count = min(count, len(scene.settings.frames))
    now, declared = _pinned(scene, baked), DomainSettings.declarations()
    before, after = (_solved_settings(each) for each in (_pinned(baked, baked), now))
    found = [declared[name][1].label for name in before if before[name] != after[name]]
    scales = [_time_scales(each, count) for each in (baked, now)]
    pairs = {
        declared["time_scale"][1].label: scales,
        "Gravity": (baked.gravity, now.gravity),
        "Frame Rate": (baked.fps, now.fps),
        scene.tank.name: (baked.tank, now.tank),
    }
    for group in _GROUPS:
        old, new = ({part.name: part for part in getattr(each, group)} for each in (baked, now))
        pairs |= {name: (old.get(name), new.get(name)) for name in old | new if name not in found}
        found += [name for name, (a, b) in pairs.items() if not _is_same(a, b, count)]
        pairs = {}
    return found


def continued(baked: Scene, scene: Scene, count: int) -> Scene:
    """The job that goes on from `count` baked frames, for a scene without `changes`."""
    if len(scene.settings.frames) < count:
        return restyled(baked, scene.settings)
    return _pinned(scene, baked)


def restyled(baked: Scene, settings: DomainSettings) -> Scene:
    """The same simulation with another surface and whitewater."""
    style = settings.of_stage("surface", "whitewater")
    return replace(baked, settings=replace(baked.settings, **style))


def _pinned(scene: Scene, baked: Scene) -> Scene:
    """What is picked from the scene may depend on its length, and must stay as it was picked."""
    picked = _picked(scene)
    kept = {name: getattr(baked if name in _picked(baked) else scene, name) for name in picked}
    return replace(scene, settings=replace(scene.settings, **kept), picked=picked)


def _picked(scene: Scene) -> tuple[str, ...]:
    names = ("spacing", "sound_speed")
    return tuple(
        each for each in names if each in scene.picked or not getattr(scene.settings, each)
    )


def _solved_settings(scene: Scene) -> dict[str, Any]:
    return scene.settings.of_stage("solve") | {"frame_end": None, "time_scale": None}


def _time_scales(scene: Scene, count: int) -> Any:
    scales = np.array([scene.settings.time_scale])
    return _first(scales if scene.time_scales is None else scene.time_scales, count)


def _first(values: Any, count: int) -> Any:
    return values if values is None else values[np.minimum(np.arange(count), len(values) - 1)]


def _frames_held(body: Body, count: int) -> int:
    return 1 if body.poses is None else min(len(body.poses), count)


def _is_same(old: Any, new: Any, count: int) -> bool:
    if old is None or new is None:
        return old is new
    if isinstance(old, Body) and _frames_held(old, count) != _frames_held(new, count):
        return False
    if is_dataclass(old):
        for name in {each.name for each in fields(old)} - {"name"}:
            a, b = getattr(old, name), getattr(new, name)
            if name in _BY_FRAME:
                a, b = _first(a, count), _first(b, count)
            if not _is_same(a, b, count):
                return False
        return True
    if np.asarray(old).dtype.kind == "f" and np.shape(old) == np.shape(new):
        # Blender evaluates in float32, and not always to the same last bit.
        return bool(np.allclose(old, new, rtol=3e-7, atol=1e-6))
    return bool(np.array_equal(old, new))
