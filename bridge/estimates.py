"""The size of a bake, quickly enough for a panel to ask at every redraw."""

from typing import Any, NamedTuple

from ..bake.store import disk_estimate
from ..solver.errors import FlotsamError
from ..solver.settings import DomainSettings
from .extraction import outline_scene
from .objects import Context, Object, metres_per_unit, with_role
from .properties import read_settings


class Estimate(NamedTuple):
    spacing: float  # m
    particles: int
    disk: int  # bytes
    wavelength: float  # m; 0 without a wave maker


_latest: dict[Any, Estimate | str] = {}


def estimate(context: Context, domain: Object) -> Estimate | str:
    """The size, or the sentence that a bake would be refused with."""
    metres, depsgraph = metres_per_unit(context), context.evaluated_depsgraph_get()
    objects = (obj.evaluated_get(depsgraph) for obj in with_role(context, "DOMAIN", "LIQUID"))
    try:
        settings = read_settings(DomainSettings, domain.flotsam.domain, metres)
        gravity = (*context.scene.gravity, context.scene.use_gravity)
        key = (domain.session_uid, metres, gravity, settings, *map(_fingerprint, objects))
        if key not in _latest:
            scene = outline_scene(context, domain)
            count = scene.particle_estimate
            disk = disk_estimate(count, len(settings.frames), settings.use_surface)
            _latest.clear()
            _latest[key] = Estimate(
                scene.spacing, count, disk, scene.waves.length if scene.waves else 0
            )
    except FlotsamError as error:
        return str(error)
    return _latest[key]


def _fingerprint(obj: Object) -> tuple[Any, ...]:
    rows = (tuple(row) for row in (*obj.matrix_world, *obj.bound_box))
    return (obj.name, obj.flotsam.role, len(getattr(obj.data, "vertices", ())), *rows)
