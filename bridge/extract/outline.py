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

_KINDS: dict[str, Any] = dict(zip(GROUPS, (Liquid, Inflow, Outflow, Obstacle, Body), strict=True))


def outline_scene(context: Context, domain: Object, use_keys: bool = False) -> Scene:
    """Read the tank, the liquid and the bodies as they are now, which is enough for estimates.

    Inflows are open, unless `use_keys` lets their keys decide.
    """
    metres = metres_per_unit(context)
    parts: dict[str, Any] = {}
    outline = outline_of(context, domain)
    filled = [obj for obj in with_role(context, "OBSTACLE") if obj.flotsam.obstacle.fill_level]
    meshes = members(context, domain, "LIQUID", "INFLOW", "BODY")
    meshes |= {obj: world_mesh(obj, context.evaluated_depsgraph_get(), metres) for obj in filled}
    for obj, mesh in meshes.items():
        name, role, own = obj.name_full, obj.flotsam.role, settings_of(obj, metres)
        part: Any
        if role == "LIQUID":
            part = Liquid(name, mesh, own.velocity, present_fluid(own))
        elif role == "INFLOW":
            part = replace(open_inflow(obj, mesh, metres), fluid=present_fluid(own))
            speeds = foreseen_speeds(obj, outline["settings"].frames, metres) if use_keys else None
            part = part if speeds is None else replace(part, speeds=speeds)
        else:
            part = (Body if role == "BODY" else Obstacle)(name, mesh, own)
        parts.setdefault(GROUPS[role], []).append(part)
    return scene_of(domain, **parts, **outline, is_one_frame=True)


def check_size(
    domain: Object,
    outline: dict[str, Any],
    meshes: dict[Object, Mesh],
    metres: float,
    check_room: Callable[[Scene], None],
) -> None:
    """Parts that cannot be foreseen are left out, and so are faulty ones, for Check to name."""
    settings = outline["settings"]
    scales = foreseen(domain.flotsam.domain, "time_scale", settings.frames)
    parts: dict[str, Any] = {}
    for obj, mesh in meshes.items():
        name, role = obj.name_full, obj.flotsam.role
        if role != "INFLOW":
            own = [settings_of(obj, metres)] if role in ("OBSTACLE", "BODY") else []
            parts[name] = _KINDS[role](name, mesh, *own)
        elif not (
            (speeds := foreseen_speeds(obj, settings.frames, metres)) is None or scales is None
        ):
            parts[name] = Inflow(name, mesh, speeds, direction_of(obj))
    is_filled = settings.use_open_sea or settings.fill_level
    while is_filled or any(map(_gives_liquid, parts.values())):
        if not settings.spacing and len(parts) < len(meshes):
            return  # A spacing that is picked from the volume is known only with all the parts.
        groups: dict[str, Any] = {
            GROUPS[role]: tuple(each for each in parts.values() if isinstance(each, kind))
            for role, kind in _KINDS.items()
        }
        try:
            check_room(Scene(**outline, **groups, time_scales=scales))
            return
        except FlotsamError as error:
            faulty = {each.subject for each in error.problems if each.is_fatal} & parts.keys()
            if not faulty:
                raise
            parts = {name: part for name, part in parts.items() if name not in faulty}


def foreseen_speeds(inflow: Object, frames: range, metres: float) -> Floats | None:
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
            for e in arguments.get("bodies", ())
        ]
    parts = [part for group in GROUPS.values() for part in arguments.get(group, ())]
    joints = arguments.get("joints", ())
    if not domain.flotsam.domain.start_mesh:
        return Scene(**arguments)
    own = [each for each in parts if not _stands_apart(each, tank)]
    moment = read_start(domain, {each.name for each in (tank, *own, *joints)})
    then = {name: np.array(points) for name, points in moment.landmarks.items()}
    if (move := set_up_move(then, landmarks_of(tank, parts), tank, moment.start)) is not None:
        moment = moment.moved(move, joints)
    arguments["liquids"] = (*arguments.get("liquids", ()), *placeholder_liquids(tank, moment))
    return started(Scene(**arguments, start=moment.start), moment)


def _stands_apart(part: Any, tank: Tank) -> bool:
    """Every domain is given all the obstacles, and so also those of a set-up it was copied from."""
    if not (isinstance(part, Obstacle) and part.mesh.area and tank.is_usable):
        return False
    is_still = part.shapes is None and (part.poses is None or len(part.poses) == 1)
    return is_still and not tank.reaches(part.mesh)


def open_inflow(obj: Object, mesh: Mesh, metres: float) -> Inflow:
    """Read an inflow as it is now, but pouring."""
    speed = settings_of(obj, metres).speed
    return Inflow(obj.name_full, mesh, np.array([speed]), direction_of(obj))


def outline_of(context: Context, domain: Object) -> dict[str, Any]:
    scene, metres = context.scene, metres_per_unit(context)
    return {
        "tank": tank_of(domain, context.evaluated_depsgraph_get(), metres),
        "settings": settings_of(domain, metres),
        "gravity": gravity_of(context),
        "fps": scene.render.fps / as_typed(scene.render.fps_base),
        **sea_outline(domain, metres),
    }


def gravity_of(context: Context) -> tuple[float, ...]:
    scene, metres = context.scene, metres_per_unit(context)
    return tuple(as_typed(part * metres * scene.use_gravity) for part in scene.gravity)
