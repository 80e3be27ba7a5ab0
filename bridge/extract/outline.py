"""What is read of a scene without playing a frame."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...bake.store.starts import placeholder_liquids, started
from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Body, Inflow, Liquid, Obstacle, Outflow, Scene, Tank
from ..data.landmarks import landmarks_of, set_up_move
from ..data.meshes import world_mesh
from ..data.objects import Context, Object, metres_per_unit, with_role
from ..data.starts import read_start
from ..keys.animation import foreseen
from ..keys.reach import can_travel
from ..sea.reading import sea_outline
from ..settings.declared import as_typed
from .members import GROUPS, direction_of, members, tank_of
from .parts import present_fluid, settings_of

_SOLIDS: dict[str, Any] = {"OBSTACLE": Obstacle, "BODY": Body}


def outline_scene(context: Context, domain: Object, use_keys: bool = False) -> Scene:
    """Read the tank, the liquid and the bodies as they are now, which is enough for estimates.

    Inflows are open, unless `use_keys` lets their keys decide.
    """
    metres = metres_per_unit(context)
    parts: dict[Object, Any] = {}
    outline = outline_of(context, domain)
    filled = [obj for obj in with_role(context, "OBSTACLE") if obj.flotsam.obstacle.fill_level]
    meshes = members(context, domain, "LIQUID", "INFLOW", "BODY")
    meshes |= {obj: world_mesh(obj, context.evaluated_depsgraph_get(), metres) for obj in filled}
    for obj, mesh in meshes.items():
        name = obj.name_full
        role = obj.flotsam.role
        own = settings_of(obj, metres)
        if role == "LIQUID":
            parts[obj] = Liquid(name, mesh, own.velocity, present_fluid(own))
        elif role == "INFLOW":
            part = replace(open_inflow(obj, mesh, metres), fluid=present_fluid(own))
            speeds = _keyed_speeds(obj, outline["settings"].frames, metres) if use_keys else None
            parts[obj] = part if speeds is None else replace(part, speeds=speeds)
        else:
            parts[obj] = _SOLIDS[role](name, mesh, own)
    return scene_of(domain, **_grouped(parts), **outline, is_one_frame=True)


def check_size(
    domain: Object,
    outline: dict[str, Any],
    meshes: dict[Object, Mesh],
    metres: float,
    check_room: Callable[[Scene], None],
) -> None:
    """Refuse a scene that its first frame shows to be too large, as playing it can take minutes.

    Parts that cannot be foreseen are left out, and so are faulty ones, for Check to name.
    """
    settings = outline["settings"]
    frames = settings.frames
    scales = foreseen(domain.flotsam.domain, "time_scale", frames)
    parts: dict[Object, Any] = {}
    for obj, mesh in meshes.items():
        name = obj.name_full
        role = obj.flotsam.role
        if role in _SOLIDS:
            parts[obj] = _SOLIDS[role](name, mesh, settings_of(obj, metres))
        elif role != "INFLOW":
            parts[obj] = (Liquid if role == "LIQUID" else Outflow)(name, mesh)
        elif scales is not None and (speeds := _keyed_speeds(obj, frames, metres)) is not None:
            parts[obj] = Inflow(name, mesh, speeds, direction_of(obj))
    is_filled = settings.use_open_sea or settings.fill_level
    while is_filled or any(map(_gives_liquid, parts.values())):
        if not settings.spacing and len(parts) < len(meshes):
            return  # A spacing that is picked from the volume is known only with all the parts.
        try:
            check_room(Scene(**outline, **_grouped(parts), time_scales=scales))
            return
        except FlotsamError as error:
            faulty = {each.subject for each in error.problems if each.is_fatal}
            sound = {obj: part for obj, part in parts.items() if part.name not in faulty}
            if len(sound) == len(parts):
                raise
            parts = sound


def _grouped(parts: dict[Object, Any]) -> dict[str, Any]:
    """Sort objects' parts into the arguments of a `Scene`."""
    return {
        group: tuple(part for obj, part in parts.items() if obj.flotsam.role == role)
        for role, group in GROUPS.items()
    }


def _keyed_speeds(inflow: Object, frames: range, metres: float) -> Floats | None:
    speeds, flows = (foreseen(inflow.flotsam.inflow, n, frames) for n in ("speed", "use_flow"))
    return None if speeds is None or flows is None else speeds * metres * (flows >= 1)


def _gives_liquid(part: Any) -> bool:
    is_filled = isinstance(part, Obstacle | Body) and part.settings.fill_level
    return bool(is_filled or isinstance(part, Liquid | Inflow))


def scene_of(domain: Object, **arguments: Any) -> Scene:
    """Make the scene. The domain's start, if it has one, goes where the set-up has been moved."""
    tank = arguments["tank"]
    if arguments.get("is_one_frame") and not can_travel(domain):
        # A body that is outside would land on the tank, so it is absent.
        arguments["bodies"] = [
            e if not e.mesh.area or tank.reaches(e.mesh) else replace(e, is_present=np.zeros(1))
            for e in arguments["bodies"]
        ]
    if not domain.flotsam.domain.start_mesh:
        return Scene(**arguments)
    parts = [part for group in GROUPS.values() for part in arguments[group]]
    joints = arguments.get("joints", ())
    own = [each for each in parts if not _stands_apart(each, tank)]
    moment = read_start(domain, {each.name for each in (tank, *own, *joints)})
    then = {name: np.array(points) for name, points in moment.landmarks.items()}
    if (move := set_up_move(then, landmarks_of(tank, parts), tank, moment.start)) is not None:
        moment = moment.moved(move, joints)
    arguments["liquids"] = (*arguments["liquids"], *placeholder_liquids(tank, moment))
    return started(Scene(**arguments, start=moment.start), moment)


def _stands_apart(part: Any, tank: Tank) -> bool:
    """Tell whether it is a still obstacle outside the tank, such as one of a duplicate set-up."""
    if not (isinstance(part, Obstacle) and part.mesh.area and tank.is_usable):
        return False
    is_still = part.shapes is None and (part.poses is None or len(part.poses) == 1)
    return is_still and not tank.reaches(part.mesh)


def open_inflow(obj: Object, mesh: Mesh, metres: float) -> Inflow:
    """Read an inflow as it is now, but pouring."""
    speed = settings_of(obj, metres).speed
    return Inflow(obj.name_full, mesh, np.array([speed]), direction_of(obj))


def outline_of(context: Context, domain: Object) -> dict[str, Any]:
    metres = metres_per_unit(context)
    return {
        "tank": tank_of(domain, context.evaluated_depsgraph_get(), metres),
        "settings": settings_of(domain, metres),
        "gravity": gravity_of(context),
        "fps": context.scene.render.fps / as_typed(context.scene.render.fps_base),
        **sea_outline(domain, metres),
    }


def gravity_of(context: Context) -> tuple[float, ...]:
    scene = context.scene
    metres = metres_per_unit(context)
    return tuple(as_typed(part * metres * scene.use_gravity) for part in scene.gravity)
