"""Making a baked frame the start of a domain's next bakes."""

import bpy

from ...bake.cache import Cache
from ...bake.store.changes import baked_names
from ...bake.store.job import load_job
from ...bake.store.starts import moment_of
from ...solver.errors import FlotsamError
from ..data.objects import Context, Object, metres_per_unit, require_editable
from ..data.starts import record_of, stored_start
from ..display.slots import remove_if_unused
from ..session import paths
from ..session.snapshot import take_snapshot

_PUT_BACK = ("frame_start", "pre_roll")


def start_from_frame(context: Context, domain: Object, frame: int) -> None:
    """The bake plays on until the next one."""
    require_editable(domain, "Domain")
    settings, folder = domain.flotsam.domain, paths.bake_folder(domain)
    if not folder:
        raise FlotsamError(f'Domain "{domain.name}" has no bake to start from; bake it first')
    first, last = settings.baked_frames
    if not first <= frame <= last:
        raise FlotsamError(f"Frame {frame} is not baked; go to one from {first} to {last}")
    job = load_job(folder)
    moment = moment_of(job, Cache(folder.parent, folder.name), frame)
    if not all(name in bpy.data.objects for name in (*moment.sources, *moment.bodies)):
        names = baked_names(job, take_snapshot(context, domain).scene)
        moment = moment.renamed({old: new for new, old in names.items()})
    named = {job.tank.name, domain.name_full, *moment.sources, *moment.bodies}
    objects: list[Object] = list(bpy.data.objects)
    for obj in (each for each in objects if each.name_full in named and each.is_editable):
        obj.flotsam.start_name = obj.name_full
    before = record_of(domain).get("before") or {
        name: getattr(settings, name) for name in _PUT_BACK
    }
    earlier = settings.start_mesh
    settings.start_mesh = stored_start(f"{domain.name} Start", moment, frame=frame, before=before)
    remove_if_unused([earlier])
    settings.frame_start, settings.pre_roll = frame, 0
    settings.spacing = settings.spacing or job.spacing / metres_per_unit(context)
    if settings.frame_end <= frame:
        settings.frame_end = frame + max(last - first, 1)


def clear_start(domain: Object) -> None:
    """With the first frame and the pre-roll as they were, unless the artist has set them since."""
    settings, record = domain.flotsam.domain, record_of(domain)
    if record and (settings.frame_start, settings.pre_roll) == (record["frame"], 0):
        for name in _PUT_BACK:
            setattr(settings, name, record["before"][name])
    mesh, settings.start_mesh = settings.start_mesh, None
    remove_if_unused([mesh])
