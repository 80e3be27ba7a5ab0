"""Whether a scene still gives the frames that were baked from an earlier one.

Two scenes are compared as their arguments are declared in `solver/definitions/arguments.py`.
"""

from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from ...solver.definitions.arguments import arguments_of, rows_by_frame
from ...solver.definitions.declarations import Settings
from ...solver.model.description import obstacle_may_act
from ...solver.scene import Body, Scene, Subframes
from ...solver.settings import DomainSettings
from .job import part_amounts


def changes(baked: Scene, scene: Scene, count: int) -> list[str]:
    """Name what differs in a way that matters to the first `count` frames."""
    count = min(count, len(scene.settings.frames))
    now = _pinned(_as_baked(baked, scene, count), baked)
    if baked.is_first_release:
        now = _as_first_read(baked, now)
    return list(dict.fromkeys(_differences(_pinned(baked, baked), now, count)))


def continued(baked: Scene, scene: Scene, count: int) -> Scene:
    """Return the job that goes on from `count` baked frames, for a scene without `changes`."""
    now = _as_baked(baked, scene, count)
    if len(scene.settings.frames) < count:
        baked = replace(baked, settings=replace(baked.settings, **scene.settings.of_stage("cache")))
        return restyled(baked, scene.settings, part_amounts(now))
    return _pinned(now, baked)


def baked_names(baked: Scene, scene: Scene, count: int = 1) -> dict[str, str]:
    """Return the baked name of each part that has been renamed and is otherwise the same."""
    names: dict[str, str] = {}
    for group in scene.groups():
        old = _by_name(baked, group)
        new = {part.name: replace(part, **_ties(part, names)) for part in getattr(scene, group)}
        for name in [name for name in new if _is_same(old.get(name), new[name], count)]:
            del old[name], new[name]
        found = {}
        for name, part in new.items():
            if earlier := next((k for k in old if _is_same(old[k], part, count)), None):
                found[name] = old.pop(earlier).name
        if not set(found.values()) & (new.keys() - found.keys()):  # Else two would share a name.
            names |= found
    return names


def out_of_reach(scene: Scene) -> set[str]:
    """Name the parts that can never act on the liquid, and that no joint holds.

    One object can be several parts, such as an obstacle and a field. Then all must be out of reach.
    """
    far = {part for feature in scene.features.values() for part in feature.far_parts(scene)}
    far |= {each for each in scene.obstacles if not obstacle_may_act(each, scene.reach, 0.0)}
    near = [part for group in scene.groups() for part in getattr(scene, group) if part not in far]
    needed = {name for part in near for name in (part.name, *_ties(part, {}).values())}
    return {part.name for part in far} - needed


def restyled(
    baked: Scene, settings: DomainSettings, amounts: dict[str, float] | None = None
) -> Scene:
    """Give a job another surface, whitewater and device, which leaves its simulation the same."""
    style = settings.of_stage("surface", "whitewater", "device")
    own = part_amounts(baked) | (amounts or {})

    def solid(part: Any) -> Any:
        return replace(part, settings=replace(part.settings, whitewater_amount=own[part.name]))

    return replace(
        baked,
        settings=replace(baked.settings, **style),
        inflows=tuple(replace(each, whitewater_amount=own[each.name]) for each in baked.inflows),
        obstacles=tuple(map(solid, baked.obstacles)),
        bodies=tuple(map(solid, baked.bodies)),
    )


def _differences(old: Scene, new: Scene, count: int) -> Iterator[str]:
    labels = {name: each.label for name, (_, each) in DomainSettings.declarations().items()}
    unused = new.unused_settings
    ignored = {"frame_end", *unused, *new.keyed_settings()}
    for name, value in old.settings.of_stage("solve").items():
        if name not in ignored and value != getattr(new.settings, name):
            yield labels[name]
    for name, argument in arguments_of(new).items():
        is_apart = argument.is_group or name == "settings"
        if not (is_apart or argument.setting in unused or _has_same(old, new, name, count)):
            label = argument.label or labels.get(argument.setting)
            yield label or getattr(getattr(new, name), "name", name)
    for group in new.groups():
        before, after = _by_name(old, group), _by_name(new, group)
        yield from (e for e in before | after if not _is_same(before.get(e), after.get(e), count))


def _as_baked(baked: Scene, scene: Scene, count: int) -> Scene:
    """Give a scene's parts the names and the order that the bake's records and checkpoint have.

    What is out of reach takes no part, but has its place in the checkpoint. So it stays as baked.
    """
    names = baked_names(baked, scene, count)
    far_then = out_of_reach(baked)
    far_now = {names.get(name, name) for name in out_of_reach(scene)}
    if not (names or far_then or far_now) and scene.tank.name == baked.tank.name:
        return scene
    changed: dict[str, Any] = _ties(scene, names)
    changed["tank"] = replace(scene.tank, name=baked.tank.name)
    for group in scene.groups():
        old = _by_name(baked, group)
        new = {names.get(part.name, part.name): part for part in getattr(scene, group)}
        parts = {name: _lasting(old[name], scene) for name in old.keys() & far_then}
        for name in (e for e in new if e not in far_now or e in old.keys() - far_then):
            parts[name] = replace(new[name], name=name, **_ties(new[name], names))
        changed[group] = tuple(parts[name] for name in old | new if name in parts)
    if scene.start and scene.start.source is not None:
        order = [each.name for each in (*changed["liquids"], *changed["inflows"])]
        places = [order.index(names.get(each.name, each.name)) for each in scene.sources]
        changed["start"] = replace(scene.start, source=np.take(places, scene.start.source))
    return replace(scene, **changed)


def _by_name(scene: Scene, group: str) -> dict[str, Any]:
    return {part.name: part for part in getattr(scene, group)}


def _lasting(part: Any, scene: Scene) -> Any:
    """Fit a part's animation to a scene's frames. It holds still after its last one."""
    count = len(scene.settings.frames)
    return replace(part, **{k: _first(rows, count) for k, rows in rows_by_frame(part).items()})


def _ties(owner: Any, names: dict[str, str]) -> dict[str, Any]:
    """Return the arguments of a scene or a part that name a solid, with the solids renamed."""
    ties = {k: getattr(owner, k) for k, each in arguments_of(owner).items() if each.names_a_solid}
    return {tie: names.get(name, name) for tie, name in ties.items()}


def _as_first_read(baked: Scene, scene: Scene) -> Scene:
    """Take from the bake what the first release read wrongly, so that it does not differ."""

    def reread(old: Any) -> dict[str, Any]:
        return {k: getattr(old, k) for k, each in arguments_of(old).items() if each.is_reread}

    changed = reread(baked)
    for group in scene.groups():
        old = _by_name(baked, group)
        changed[group] = [replace(e, **reread(old.get(e.name, e))) for e in getattr(scene, group)]
    return replace(scene, **changed)


def _pinned(scene: Scene, baked: Scene) -> Scene:
    """Keep the settings that were picked for the bake, as a longer scene may pick others."""
    picked = _picked(scene)
    kept = {name: getattr(baked if name in _picked(baked) else scene, name) for name in picked}
    return replace(scene, settings=replace(scene.settings, **kept), picked=picked)


def _picked(scene: Scene) -> tuple[str, ...]:
    names = ("spacing", "sound_speed")
    return tuple(e for e in names if e in scene.picked or not getattr(scene.settings, e))


def _first(rows: Any, count: int) -> Any:
    return rows if rows is None else rows.take(np.arange(count), axis=0, mode="clip")


def _early_values(owner: Any, name: str, count: int) -> Any:
    """Return what an argument of a scene or a part is during the first `count` frames."""
    argument = arguments_of(owner)[name]
    value = getattr(owner, name)
    if argument.kind is Subframes:
        is_early = value and value.times <= count - 1
        return np.append(value.times[is_early], value.values[is_early]) if value else np.empty(0)
    if value is None and argument.setting:
        value = np.array([getattr(owner.settings, argument.setting)])
    elif value is None and (row := argument.fallback):
        value = np.array([getattr(owner, row) if isinstance(row, str) else row], float)
    return _first(value, count) if argument.is_by_frame else value


def _has_same(old: Any, new: Any, name: str, count: int) -> bool:
    before, after = (_early_values(each, name, count) for each in (old, new))
    return arguments_of(old)[name].is_display_only or _is_same(before, after, count)


def _frames_held(body: Body, count: int) -> int:
    return 1 if body.poses is None else min(len(body.poses), count)


def _is_same(old: Any, new: Any, count: int) -> bool:
    if old is None or new is None:
        return old is new
    if isinstance(old, Body) and _frames_held(old, count) != _frames_held(new, count):
        return False
    if is_dataclass(old):
        names = old.of_stage("solve") if isinstance(old, Settings) else arguments_of(old)
        return all(_has_same(old, new, name, count) for name in names)
    old, new = np.asarray(old), np.asarray(new)
    if old.dtype.kind == new.dtype.kind == "f" and old.shape == new.shape:
        # Blender evaluates in float32, and not always to the same last bit.
        return bool(np.allclose(old, new, rtol=3e-7, atol=1e-6))
    return bool(np.array_equal(old, new))
