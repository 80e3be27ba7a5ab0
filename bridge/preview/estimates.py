"""The size and the time of a bake, quickly enough for a panel to ask at every redraw."""

from typing import Any, NamedTuple

from ...bake.estimates.survey import Survey
from ...bake.store.limits import Needs, needs_of
from ...bake.timing import Work, seconds_for, work_of
from ...solver.errors import FlotsamError
from ...solver.features.waves.theory import waves_of
from ..data.meshes import world_mesh
from ..data.objects import Context, Object, metres_per_unit, role_settings, with_role
from ..data.structs import plain
from ..edits.block_reader import checksum
from ..extract.outline import open_inflow, outline_scene
from ..keys.animation import artists_curves
from ..keys.baked_keys import column
from ..sea.reading import ocean_object
from ..session import adapter, paths
from ..settings.properties import SETTINGS
from . import stand_ins


class Estimate(NamedTuple):
    spacing: float  # m
    needs: Needs
    wavelength: float  # m; 0 without a wave maker
    work: Work
    device: str

    @property
    def particles(self) -> int:
        return self.needs.particles

    @property
    def disk(self) -> float:
        """Bytes."""
        return self.needs.disk

    @property
    def memory(self) -> float:
        """Bytes. A card's share is counted once its kind is known."""
        card = adapter.found() if self.device == "GPU" else None
        return self.needs.memory_with(bool(card and card.is_shared))

    @property
    def seconds(self) -> float | None:
        return seconds_for(self.work, self.device, paths.kernel_dir())


_latest: dict[Any, Estimate | str] = {}


def estimate(context: Context, domain: Object) -> Estimate | str:
    """The size, or the sentence that a bake would be refused with."""
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    objects = with_role(context, "DOMAIN", "LIQUID", "INFLOW", "OBSTACLE", "BODY", "GUIDE")
    objects = [e for e in objects if e.flotsam.role != "OBSTACLE" or e.flotsam.obstacle.fill_level]
    setting = (*scene.gravity, scene.use_gravity, scene.render.fps, metres_per_unit(context))
    key = (
        domain.session_uid,
        setting,
        (start := domain.flotsam.domain.start_mesh) and start.session_uid,
        str((ocean := ocean_object(domain)) and (ocean.matrix_world, len(ocean.modifiers))),
        *(_fingerprint(obj.evaluated_get(depsgraph)) for obj in objects),
        *(stand_ins.fingerprint(obj, depsgraph) for obj in with_role(context, "OBSTACLE")),
    )
    if key not in _latest:
        _latest.clear()
        try:
            outline = outline_scene(context, domain, use_keys=True)
            survey = Survey(outline, stand_ins.stand_ins(context, outline))
            needs = needs_of(outline, outline.spacing, len(outline.settings.frames), survey)
            wavelength = waves.length if (waves := waves_of(outline)) else 0
            work, device = work_of(outline, survey=survey), outline.settings.device
            _latest[key] = Estimate(outline.spacing, needs, wavelength, work, device)
        except FlotsamError as error:
            return str(error)
    return _latest[key]


def litres_a_second(context: Context, obj: Object) -> float:
    """Through an inflow, when it is open."""
    metres = metres_per_unit(context)
    mesh = world_mesh(obj, context.evaluated_depsgraph_get(), metres)
    if not mesh.area > 0:
        return 0.0
    inflow = open_inflow(obj, mesh, metres)
    return 1000 * inflow.aperture.area * float(inflow.speeds[0])


def _fingerprint(obj: Object) -> tuple[Any, ...]:
    """Of an evaluated object. Its own settings are a copy, which a script's edit leaves behind."""
    role, group = obj.original.flotsam.role, role_settings(obj.original)
    rows = (tuple(row) for row in (*obj.matrix_world, *obj.bound_box))
    if role == "BODY" and not group.fill_level:  # A baked one moves with every frame.
        return obj.name, *obj.scale, len(getattr(obj.data, "vertices", ())), *_throw(group)
    settings = (str(plain(getattr(group, name))) for name in SETTINGS[role].declarations())
    curves = artists_curves(obj.original) if role == "INFLOW" else ()
    keys = (checksum(column(each.keyframe_points, "co", 2)) for each in curves)
    return (obj.name, role, *keys, len(getattr(obj.data, "vertices", ())), *rows, *settings)


def _throw(body: Any) -> tuple[float, ...]:
    """The settings of a body that decide how it splashes."""
    return body.density, body.mass, *body.velocity
