"""A domain's ocean and what it follows, as a `Scene`'s arguments."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError, Problem
from ...solver.geometry.mesh import transform
from ...solver.geometry.rotations import pose_of
from ...solver.scene import Scene, Tank
from ..data.meshes import world_vertices
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, lineage, metres_per_unit, temporarily, warning
from ..data.recording import Recorder, by_frame, if_keyed
from ..keys.animation import baked_drivers
from ..settings.declared import as_typed
from .hole import is_hole
from .oceans import calm_ocean, choppiness_of, ocean_modifiers, waves_of
from .tempo import ignores_time_scale, paced_curve, scaled_times

_FEWEST_VERTICES = 64  # The ocean needs so many under the patch to join it.


def sea_objects(domain: Object) -> list[Object]:
    """Return a domain's ocean and what it follows, if it has an open sea."""
    settings = domain.flotsam.domain
    named = (settings.ocean_object, settings.follow_object)
    return [obj for obj in named if obj and settings.use_open_sea]


def ocean_object(domain: Object) -> Object | None:
    return domain.flotsam.domain.ocean_object if domain.flotsam.domain.use_open_sea else None


def sea_outline(domain: Object, metres: float) -> dict[str, Any]:
    return {"ocean": calm_ocean(ocean, metres)} if (ocean := ocean_object(domain)) else {}


def tank_at_followed(domain: Object, tank: Tank, metres: float) -> Tank:
    """For a single frame, move the patch to the body that it follows, if that has left it."""
    followed = domain.flotsam.domain.follow_object
    if followed not in sea_objects(domain) or domain.flotsam.domain.start_mesh:
        return tank
    way = (pose_in_metres(followed, metres) - tank.pose)[:3, 3] * (1, 1, 0)
    has_left = (np.abs(way @ tank.pose[:3, :3]) > tank.size / 4).any()
    is_moved = has_left and followed.flotsam.role == "BODY"
    return replace(tank, pose=pose_of(way) @ tank.pose) if is_moved else tank


@contextmanager
def oceans_paused(domain: Object) -> Iterator[None]:
    """Turn the ocean off unless something rides on it, because it is slow to evaluate.

    Meanwhile it has its own Time, and not the one that a bake gave it.
    """
    paused = []
    drivers = []
    if ocean := ocean_object(domain):
        users: Any = bpy.data.user_map(subset=[ocean])[ocean]
        objects: list[Object] = [each for each in users if isinstance(each, bpy.types.Object)]
        is_ridden = any(each.flotsam.role != "DOMAIN" for each in objects)
        paused = [each for each in ocean.modifiers if is_hole(each) or not is_ridden]
        drivers = baked_drivers(ocean)
    with temporarily(paused, "show_viewport", False), temporarily(drivers, "mute", True):
        yield


def watch_sea(
    context: Context, domain: Object, recorder: Recorder, bodies: Collection[Object]
) -> Callable[[], dict[str, Any]]:
    """Return a function that gives the `Scene`'s arguments, once the recorder has played."""
    if not domain.flotsam.domain.use_open_sea:
        return dict
    for obj in sea_objects(domain):
        if obj.name not in context.view_layer.objects:
            cure = f'bring it back, or clear it on "{domain.name}"'
            raise FlotsamError(f'"{obj.name_full}" is not in this view layer; {cure}', domain.name)
    followed = domain.flotsam.domain.follow_object or domain
    metres = metres_per_unit(context)
    ocean = _watch_ocean(context, domain, recorder)
    if body := next((each for each in lineage(followed) if each in bodies), None):
        return lambda: {"ocean": ocean(), "followed": body.name_full}
    places = recorder.watch(followed, lambda: np.array(followed.matrix_world)[:3, 3] * metres)
    return lambda: {"ocean": ocean(), "route": if_keyed(places)}


def sea_cautions(context: Context, domain: Object, scene: Scene) -> Iterator[Problem]:
    if not ((ocean := ocean_object(domain)) and scene.ocean):
        return
    if len(ocean_modifiers(ocean)) > 1:
        highest = ocean_modifiers(ocean)[0].name
        yield warning(ocean, f'has several Ocean modifiers, and only "{highest}" moves the liquid')
    if scene.ocean.times is not None and len(scene.ocean.times) == 1 < len(scene.settings.frames):
        yield warning(ocean, "has waves that stand still; key its Ocean modifier's Time")
    if ignores_time_scale(scene):
        yield warning(ocean, "has a Time that the Time Scale does not slow; key it to match")
    shown = [each for each in ocean.modifiers if each.show_render and not is_hole(each)]
    with temporarily(shown, "show_viewport", True):
        world = world_vertices(ocean, context.evaluated_depsgraph_get(), metres_per_unit(context))
    vertices = transform(np.linalg.inv(scene.tank.pose), world)[:, :2]
    for move in _moves(scene):
        if (np.abs(vertices - move) < scene.tank.size[:2] / 2).all(axis=1).sum() < _FEWEST_VERTICES:
            cure = "enlarge or repeat it, or give it more faces"
            yield warning(ocean, f'is not all round "{domain.name}" finely enough to join; {cure}')
            return


def _moves(scene: Scene) -> Floats:
    """Return a few of the patch's moves (n, 2) along its own axes, as far as they are foreseen."""
    places = np.zeros((1, 3)) if scene.route is None else scene.route
    for body in (each for each in scene.bodies if each.name == scene.followed):
        places = places if body.course is None else body.course[:, :3, 3]
    chosen = places[np.unique(np.linspace(0, len(places) - 1, 9).astype(int))]
    return np.asarray((chosen - places[0]) @ scene.tank.pose[:3, :2])


def _watch_ocean(context: Context, domain: Object, recorder: Recorder) -> Callable[[], Any]:
    if not (obj := ocean_object(domain)):
        return lambda: None
    modifier = ocean_modifiers(obj)[0]
    calm = calm_ocean(obj, metres_per_unit(context))
    first = as_typed(modifier.wave_scale) or 1.0
    waves = waves_of(context, obj, first)
    times = _watch_time(context, domain, obj, modifier, recorder)
    choppiness = recorder.watch(obj, lambda: choppiness_of(obj, modifier))
    scales = recorder.watch(obj, lambda: as_typed(modifier.wave_scale) / first)
    places = recorder.watch(obj, lambda: [*np.ravel(obj.matrix_world), modifier.size])

    def make() -> Any:
        if if_keyed(places) is not None:
            message = f'The ocean "{calm.name}" moves or changes its Size; keep it still'
            raise FlotsamError(message, calm.name)
        keyed: Any = {"scales": by_frame(scales), "choppiness": by_frame(choppiness)}
        return replace(calm, waves=waves, times=times(), **keyed)

    return make


def _watch_time(
    context: Context, domain: Object, obj: Object, modifier: Any, recorder: Recorder
) -> Callable[[], Floats]:
    count = len(recorder.frames)
    if count < 2 or not (curve := paced_curve(obj, modifier)):
        times = recorder.watch(obj, lambda: modifier.time)
        return lambda: by_frame(times)
    scales = recorder.watch(domain, lambda: as_typed(domain.flotsam.domain.time_scale))
    return lambda: scaled_times(context, curve, domain, np.resize(scales, count))
