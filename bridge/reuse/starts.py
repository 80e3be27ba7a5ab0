"""Making a baked frame the start of a domain's next bakes."""

import bpy

from ...bake.cache import Cache
from ...bake.store.changes import baked_names
from ...bake.store.job import load_job
from ...bake.store.starts import moment_of
from ...solver.errors import FlotsamError
from ...solver.scene import Scene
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
    if not all(name in bpy.data.objects for each in moment.parts.values() for name in each):
        moment = moment.renamed(_new_names(job, take_snapshot(context, domain).scene))
    named = {domain.name_full, *(name for each in moment.parts.values() for name in each)}
    objects: list[Object] = list(bpy.data.objects)
    for obj in (each for each in objects if each.name_full in named and each.is_editable):
        obj.flotsam.start_name = obj.name_full
    before = record_of(domain).get("before") or {
        name: getattr(settings, name) for name in _PUT_BACK
    }
    earlier = settings.start_mesh
    settings.start_mesh = stored_start(
        f"{domain.name} Start", moment, frame=frame, bake=folder.name, before=before
    )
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


def _new_names(job: Scene, scene: Scene) -> dict[str, str]:
    """By the old. If one Liquid has gone and one has come, that was renamed and edited."""
    names = {old: new for new, old in baked_names(job, scene).items()}
    old, new = {names.get(e.name, e.name) for e in job.liquids}, {e.name for e in scene.liquids}
    gone, come = old - {e.name for e in scene.liquids if not e.is_in_start}, new - old
    names |= dict(zip(gone, come, strict=True)) if len(gone) == len(come) == 1 else {}
    return names | {job.tank.name: scene.tank.name}
