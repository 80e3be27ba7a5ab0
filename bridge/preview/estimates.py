"""The size and the time of a bake, quickly enough for a panel to ask at every redraw."""

from typing import Any, NamedTuple

from ...bake.estimates.survey import Survey
from ...bake.store.limits import Needs, needs_of
from ...bake.timing import Work, seconds_for, work_of
from ...solver.errors import FlotsamError
from ...solver.features.waves.theory import waves_of
from ..data.meshes import world_mesh
from ..data.objects import Context, Object, metres_per_unit
from ..edits.concerns import ESTIMATE
from ..edits.fingerprints import fingerprints_of
from ..extract.outline import open_inflow, outline_scene
from ..session import adapter, paths
from .stand_ins import stand_ins


class Estimate(NamedTuple):
    spacing: float  # m
    needs: Needs
    wavelength: float  # m; 0 without a wave maker
    work: Work
    device: str

    @property
    def memory(self) -> float:
        """The bytes at the worker's peak. A card's share is counted once its kind is known."""
        card = adapter.found() if self.device == "GPU" else None
        return self.needs.memory_with(bool(card and card.is_shared))

    @property
    def seconds(self) -> float | None:
        return seconds_for(self.work, self.device, paths.kernel_dir())


_latest: list[Any] = [None, None]  # the last fingerprints, and the estimate that they gave


def estimate(context: Context, domain: Object) -> Estimate | str:
    """Return the estimate, or the sentence that a bake would be refused with."""
    seen = domain.session_uid, fingerprints_of(context, domain, ESTIMATE)
    if seen != _latest[0]:
        try:
            outline = outline_scene(context, domain, use_keys=True)
            survey = Survey(outline, stand_ins(context, outline))
            needs = needs_of(outline, outline.spacing, len(outline.settings.frames), survey)
            wavelength = waves.length if (waves := waves_of(outline)) else 0
            work = work_of(outline, survey=survey)
        except FlotsamError as error:
            return str(error)
        device = outline.settings.device
        _latest[:] = seen, Estimate(outline.spacing, needs, wavelength, work, device)
    return _latest[1]


def litres_a_second(context: Context, obj: Object) -> float:
    """Return the flow through an inflow while it is open."""
    metres = metres_per_unit(context)
    mesh = world_mesh(obj, context.evaluated_depsgraph_get(), metres)
    if not mesh.area > 0:
        return 0.0
    inflow = open_inflow(obj, mesh, metres)
    return 1000 * inflow.aperture.area * float(inflow.speeds[0])
