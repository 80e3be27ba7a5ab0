"""Whether a scene still gives the frames that were baked from an earlier one."""

from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from ...solver.definitions.arguments import arguments_of, rows_by_frame
from ...solver.definitions.declarations import Settings
from ...solver.features.fields.feature import field_may_act
from ...solver.features.guides.feature import guide_may_act
from ...solver.model.description import obstacle_may_act
from ...solver.scene import Body, Scene, Subframes
from ...solver.settings import DomainSettings
from .job import part_amounts

GROUPS = Scene.groups()
KEYED = Scene.keyed_settings()
_MAY_BE_FAR = ("obstacles", "outflows", "fields", "guides")
# What the first release did not read, or read wrongly. Its bakes go on with these as they now are.
_REREAD = (
    "subframes",
    "is_present",
    "rigid_body",
    "carrier",
    "keyed",
    "turning",
    "sliding",
    "breaking_force",
)


def changes(baked: Scene, scene: Scene, count: int) -> list[str]:
    """The names of what differs in a way that matters to the first `count` frames."""
    count = min(count, len(scene.settings.frames))
    now, declared = _pinned(_as_baked(baked, scene, count), baked), DomainSettings.declarations()
    now = _as_first_read(baked, now) if baked.is_first_release else now
    before, after = (_solved_settings(each) for each in (_pinned(baked, baked), now))
    used = [name for name in before if name not in scene.unused_settings]
    found = [declared[name][1].label for name in used if before[name] != after[name]]
    pairs: dict[str, Any] = {
        **{
            declared[name][1].label: [_keyed(e, name, count) for e in (baked, now)]
            for name in KEYED
            if name in used
        },
        "Material": (baked.color, now.color),
        "Gravity": [_gravities(each, count) for each in (baked, now)],
        "Frame Rate": (baked.fps, now.fps),
        scene.tank.name: (baked.tank, now.tank),
        "Ocean": (baked.ocean, now.ocean),
        "Start": (baked.start, now.start),
        "Follow": [_followed(each, count) for each in (baked, now)],
    }
    found += [name for name, (a, b) in pairs.items() if not _is_same(a, b, count)]
    for group in GROUPS:
        old, new = ({part.name: part for part in getattr(each, group)} for each in (baked, now))
        found += [name for name in old | new if not _is_same(old.get(name), new.get(name), count)]
    return list(dict.fromkeys(found))


def continued(baked: Scene, scene: Scene, count: int) -> Scene:
    """The job that goes on from `count` baked frames, for a scene without `changes`."""
    if len(scene.settings.frames) < count:
        return restyled(baked, scene.settings, part_amounts(_as_baked(baked, scene, count)))
    return _pinned(_as_baked(baked, scene, count), baked)


def baked_names(baked: Scene, scene: Scene, count: int = 1) -> dict[str, str]:
    """For each part that has been renamed and nothing else, the name that it was baked under."""
    names: dict[str, str] = {}
    for group in GROUPS:
        old = {part.name: part for part in getattr(baked, group)}
        new = {part.name: _retied(part, names) for part in getattr(scene, group)}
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
    """The names of the obstacles, outflows, fields and guides that can never act on the tank."""
    parts = (part for group in _MAY_BE_FAR for part in getattr(scene, group))
    return {part.name for part in parts} - _within_reach(scene)


def _within_reach(scene: Scene) -> set[str]:
    """One object can be several parts, such as an obstacle and a field, so all of them count."""
    tank = scene.reach
    names = {name for joint in scene.joints for name in (joint.first, joint.second)}
    names |= {each.name for each in scene.sources} | {each.name for each in scene.bodies}
    names |= {each.name for each in scene.obstacles if obstacle_may_act(each, tank, 0.0)}
    names |= {each.name for each in scene.fields if field_may_act(each, tank)}
    names |= {each.name for each in scene.guides if guide_may_act(each, tank)}
    return names | {e.name for e in scene.outflows if e.carrier or tank.reaches(e.mesh, e.poses)}


def restyled(
    baked: Scene, settings: DomainSettings, amounts: dict[str, float] | None = None
) -> Scene:
    """The same simulation with another surface, whitewater and device. See `part_amounts`."""
    style, own = settings.of_stage("surface", "whitewater", "device"), part_amounts(baked)
    own |= amounts or {}

    def solid(part: Any) -> Any:
        return replace(part, settings=replace(part.settings, whitewater_amount=own[part.name]))

    return replace(
        baked,
        settings=replace(baked.settings, **style),
        inflows=tuple(replace(each, whitewater_amount=own[each.name]) for each in baked.inflows),
        obstacles=tuple(map(solid, baked.obstacles)),
        bodies=tuple(map(solid, baked.bodies)),
    )


def _as_baked(baked: Scene, scene: Scene, count: int) -> Scene:
    """With the names and the order that the bake's records and checkpoint have.

    What is out of reach takes no part, but has its place in the checkpoint. So it stays as baked.
    """
    names = baked_names(baked, scene, count)
    far_then = out_of_reach(baked)
    far_now = {names.get(name, name) for name in out_of_reach(scene)}
    if not (names or far_then or far_now) and scene.tank.name == baked.tank.name:
        return scene
    groups: dict[str, Any] = {}
    for group in GROUPS:
        old = {part.name: part for part in getattr(baked, group)}
        retied = (_retied(part, names) for part in getattr(scene, group))
        new = {names.get(part.name, part.name): part for part in retied}
        if group in _MAY_BE_FAR:
            new = {
                k: part for k, part in new.items() if k not in far_now or k in old.keys() - far_then
            }
            unseen = (old.keys() & far_then) - new.keys()
            new |= {name: _lasting(old[name], len(scene.settings.frames)) for name in unseen}
        order = [name for name in old | new if name in new]
        groups[group] = tuple(replace(new[name], name=name) for name in order)
    start = scene.start
    if start and start.source is not None:
        order = [each.name for each in (*groups["liquids"], *groups["inflows"])]
        places = [order.index(names.get(each.name, each.name)) for each in scene.sources]
        start = replace(start, source=np.take(places, start.source))
    tank, followed = replace(scene.tank, name=baked.tank.name), scene.followed
    return replace(scene, tank=tank, followed=names.get(followed, followed), start=start, **groups)


def _lasting(part: Any, count: int) -> Any:
    """For a scene of `count` frames. It stays as on its last one from then on."""
    return replace(part, **{k: _first(rows, count) for k, rows in rows_by_frame(part).items()})


def _retied(part: Any, names: dict[str, str]) -> Any:
    ties = {
        tie: getattr(part, tie) for tie, each in arguments_of(part).items() if each.names_a_solid
    }
    return replace(part, **{tie: names.get(name, name) for tie, name in ties.items()})


def _as_first_read(baked: Scene, scene: Scene) -> Scene:
    groups: dict[str, Any] = {}
    for group in GROUPS:
        old, groups[group] = {part.name: part for part in getattr(baked, group)}, []
        for part in getattr(scene, group):
            names = (*_REREAD, *(("kind", "values") if group == "fields" else ()))
            twin = old.get(part.name, part)
            groups[group].append(
                replace(part, **{k: getattr(twin, k) for k in names if hasattr(twin, k)})
            )
    return replace(scene, gravities=None, **groups)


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
    return scene.settings.of_stage("solve") | dict.fromkeys(("frame_end", *KEYED))


def _keyed(scene: Scene, name: str, count: int) -> Any:
    keys = getattr(scene, KEYED[name])
    return _first(np.array([getattr(scene.settings, name)]) if keys is None else keys, count)


def _followed(scene: Scene, count: int) -> Any:
    return scene.followed or _first(np.zeros((1, 3)) if scene.route is None else scene.route, count)


def _gravities(scene: Scene, count: int) -> Any:
    return _first(
        np.array([scene.gravity], float) if scene.gravities is None else scene.gravities, count
    )


def _early(subframes: Subframes | None, count: int) -> Any:
    """The times and then the values of those in the first `count` frames, as one row."""
    if not subframes:
        return np.empty(0)
    is_early = subframes.times <= count - 1
    return np.append(subframes.times[is_early], subframes.values[is_early])


def _first(values: Any, count: int) -> Any:
    return values if values is None else values[np.minimum(np.arange(count), len(values) - 1)]


def _frames_held(body: Body, count: int) -> int:
    return 1 if body.poses is None else min(len(body.poses), count)


def _is_same(old: Any, new: Any, count: int) -> bool:
    if old is None or new is None:
        return old is new
    if isinstance(old, Body) and _frames_held(old, count) != _frames_held(new, count):
        return False
    if isinstance(old, Settings):
        return all(_is_same(a, getattr(new, k), count) for k, a in old.of_stage("solve").items())
    if is_dataclass(old):
        for name, argument in arguments_of(old).items():
            a, b = getattr(old, name), getattr(new, name)
            if argument.is_by_frame:
                a, b = _first(a, count), _first(b, count)
            elif name == "subframes":
                a, b = _early(a, count), _early(b, count)
            if not (argument.is_display_only or _is_same(a, b, count)):
                return False
        return True
    if np.asarray(old).dtype.kind == np.asarray(new).dtype.kind == "f" and np.shape(
        old
    ) == np.shape(new):
        # Blender evaluates in float32, and not always to the same last bit.
        return bool(np.allclose(old, new, rtol=3e-7, atol=1e-6))
    return bool(np.array_equal(old, new))
