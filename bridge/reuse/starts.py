"""Making a baked frame the start of a domain's next bakes."""

from dataclasses import replace
from typing import Any

import bpy

from ...bake.cache import open_bake
from ...bake.store.blend_files import bake_id
from ...bake.store.changes import baked_names
from ...bake.store.inheritance import job_of_frame
from ...bake.store.starts import moment_of
from ...solver.errors import FlotsamError
from ...solver.scene import Scene
from ..data.landmarks import landmarks_of
from ..data.motion import may_move
from ..data.objects import (
    Context,
    Object,
    all_objects,
    editable_objects,
    metres_per_unit,
    remove_if_unused,
    require_editable,
)
from ..data.starts import record_of, stored_start
from ..keys.unkeyed import timeline_kept
from ..session import paths
from ..session.snapshot import take_snapshot

Values = dict[str, Any]  # A domain's settings, by name.


def start_from_frame(context: Context, domain: Object, frame: int) -> None:
    """Store a baked frame as the domain's start. The bake plays on until the next one."""
    require_editable(domain, "Domain")
    settings = domain.flotsam.domain
    folder = paths.bake_folder(domain)
    if not folder:
        raise FlotsamError(f'Domain "{domain.name}" has no bake to start from; bake it first')
    first, last = settings.baked_frames
    if not first <= frame <= last:
        raise FlotsamError(f"Frame {frame} is not baked; go to one from {first} to {last}")
    job = job_of_frame(folder, frame)
    moment = moment_of(job, open_bake(folder), frame)
    landmarks = landmarks_of(job.tank, (*job.sources, *job.outflows, *job.obstacles, *job.bodies))
    moment = replace(moment, landmarks={name: each.tolist() for name, each in landmarks.items()})
    if not all(name in bpy.data.objects for each in moment.parts.values() for name in each):
        moment = moment.renamed(_new_names(job, take_snapshot(context, domain).scene))
    named = {domain.name_full, *(name for each in moment.parts.values() for name in each)}
    objects = [obj for obj in all_objects() if obj.name_full in named]
    for name in _moved_between(context, objects, (job.settings.frame_start, frame)):
        moment.landmarks.pop(name, None)
    for obj in (each for each in objects if each.is_editable):
        obj.flotsam.start_name = obj.name_full
    wanted: Values = {"frame_start": frame, "pre_roll": 0}
    if not settings.spacing:
        wanted["spacing"] = job.spacing / metres_per_unit(context)
    if settings.frame_end <= frame:
        wanted["frame_end"] = frame + max(last - first, 1)
    before = {name: getattr(settings, name) for name in wanted} | _to_put_back(domain)
    for name, value in wanted.items():
        setattr(settings, name, value)
    after = {name: getattr(settings, name) for name in before}
    notes = {"frame": frame, "bake": bake_id(folder), "before": before, "after": after}
    earlier = settings.start_mesh
    settings.start_mesh = stored_start(f"{domain.name} Start", moment, **notes)
    remove_if_unused([earlier])


def clear_start(domain: Object) -> None:
    """Remove the start, and put back each setting it changed unless the artist has set that."""
    settings = domain.flotsam.domain
    for name, value in _to_put_back(domain).items():
        setattr(settings, name, value)
    mesh, settings.start_mesh = settings.start_mesh, None
    remove_if_unused([mesh])
    if not any(obj.flotsam.domain.start_mesh for obj in all_objects()):
        for obj in editable_objects():
            obj.flotsam.property_unset("start_name")


def _to_put_back(domain: Object) -> Values:
    """Return the earlier values of the settings that are still as the start left them."""
    if not (record := record_of(domain)):
        return {}
    after = {"frame_start": record["frame"], "pre_roll": 0} | record.get("after", {})
    return {
        name: value
        for name, value in record["before"].items()
        if getattr(domain.flotsam.domain, name) == after[name]
    }


def _moved_between(context: Context, objects: list[Object], frames: tuple[int, int]) -> set[str]:
    """Name the domains and Liquids that move between two frames, which a job does not record."""
    unsure = [obj for obj in objects if obj.flotsam.role in ("DOMAIN", "LIQUID") and may_move(obj)]
    if not unsure:
        return set()
    places = []
    with timeline_kept(context):
        for frame in frames:
            context.scene.frame_set(frame)
            places.append([obj.matrix_world.copy() for obj in unsure])
    return {obj.name_full for obj, a, b in zip(unsure, *places, strict=True) if a != b}


def _new_names(job: Scene, scene: Scene) -> dict[str, str]:
    """Map baked names to present ones. If one Liquid has gone and one come, it was renamed."""
    names = {old: new for new, old in baked_names(job, scene).items()}
    old = {names.get(each.name, each.name) for each in job.liquids}
    gone = old - {each.name for each in scene.liquids if not each.is_in_start}
    come = {each.name for each in scene.liquids} - old
    if len(gone) == len(come) == 1:
        names[gone.pop()] = come.pop()
    return names | {job.tank.name: scene.tank.name}
