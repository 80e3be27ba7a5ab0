"""Refusing a scene that its first frame shows to be too large. Playing it can take minutes."""

from collections.abc import Callable
from typing import Any

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Body, Inflow, Liquid, Obstacle, Outflow, Scene
from ..data.objects import Object
from ..keys.animation import foreseen
from .members import GROUPS, direction_of
from .parts import settings_of

_KINDS: dict[str, Any] = dict(zip(GROUPS, (Liquid, Inflow, Outflow, Obstacle, Body), strict=True))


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
