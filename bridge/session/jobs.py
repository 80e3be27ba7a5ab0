"""What each of Bake, Resume, Remesh and Export leaves in the cache for a worker to do."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ...bake.cache import Cache
from ...bake.devices.inquiry import check_machine
from ...bake.store.bakes import (
    create_bake,
    frames_reached,
    latest_bake,
    rewrite_job,
    submit,
    update_bake,
)
from ...bake.store.changes import baked_names, changes, continued, restyled
from ...bake.store.job import load_job, part_amounts
from ...bake.store.locking import writing_to
from ...solver.errors import FlotsamError, Problem
from ...solver.scene import Scene
from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, metres_per_unit
from ..extract.members import whitewater_amounts
from ..settings.declared import read_settings
from . import paths
from .attachment import listed
from .copies import disown_if_copied
from .snapshot import Snapshot, take_snapshot


class Job(NamedTuple):
    cache_dir: str  # as the domain is to store it
    folder: Path
    scene: Scene
    frames: range
    snapshot: Snapshot | None
    is_new: bool = False
    fallback: Scene | None = None  # the job to put back, unless this one is finished


Planner = Callable[[Context, Object, ExitStack], Job]  # It leaves the cache's lock on the stack.


def anew(context: Context, domain: Object, held: ExitStack) -> Job:
    disown_if_copied(domain)
    place = paths.resolved(cache_dir := paths.choose_cache_dir(domain))
    snapshot = take_snapshot(context, domain, lambda scene: check_machine(scene, place))
    scene = snapshot.scene
    held.enter_context(writing_to(place))
    paths.note_use(folder := create_bake(place, scene), domain)
    return Job(cache_dir, folder, scene, scene.settings.frames, snapshot, is_new=True)


def resumed(context: Context, domain: Object, held: ExitStack) -> Job:
    disown_if_copied(domain)
    cache_dir, played = paths.named_cache_dir(domain), paths.bake_folder(domain)
    folder = latest_bake(played.parent if played else paths.resolved(cache_dir))
    held.enter_context(writing_to(folder.parent))
    count = frames_reached(Cache(folder.parent, folder.name), baked := load_job(folder))
    snapshot = take_snapshot(
        context, domain, lambda scene: check_machine(scene, folder.parent, count)
    )
    if changed := changes(baked, snapshot.scene, max(count, 1)):
        raise FlotsamError(f"{listed(changed)} changed since the bake; undo that, or bake again")
    scene = continued(baked, snapshot.scene, count)
    return Job(
        cache_dir, update_bake(folder, scene), scene, snapshot.scene.settings.frames, snapshot
    )


def remeshed(context: Context, domain: Object, held: ExitStack) -> Job:
    disown_if_copied(domain)
    if not (folder := paths.bake_folder(domain)):
        raise FlotsamError(f'Domain "{domain.name}" has no bake to remesh; bake it first')
    settings = read_settings(DomainSettings, domain.flotsam.domain, metres_per_unit(context))
    held.enter_context(writing_to(folder.parent))
    baked, (first, last) = load_job(folder), domain.flotsam.domain.baked_frames
    rewrite_job(folder, scene := restyled(baked, settings, _amounts(context, domain, baked)))
    frames = range(first, last + 1)
    return Job(paths.named_cache_dir(domain), folder, scene, frames, None, fallback=baked)


def _amounts(context: Context, domain: Object, baked: Scene) -> dict[str, float]:
    """By the names that the parts were baked under. Finding a renamed one takes a snapshot."""
    now, earlier = whitewater_amounts(context), part_amounts(baked)
    if all((now | earlier)[name] == 1 for name in now.keys() ^ earlier.keys()):
        return now
    names = baked_names(baked, take_snapshot(context, domain).scene)
    return now | {names[name]: now[name] for name in names.keys() & now.keys()}


def export(
    context: Context, domain: Object, is_baked_here: bool = False
) -> tuple[Path, list[Problem]]:
    """Write the job, and return its cache folder and the warnings.

    Another machine that is to bake it may have more room than this one.
    """
    disown_if_copied(domain)
    place = paths.resolved(cache_dir := paths.choose_cache_dir(domain))

    def check(scene: Scene) -> None:
        if is_baked_here:
            check_machine(scene, place, len(Cache(place).frames))

    snapshot = take_snapshot(context, domain, check)
    with writing_to(place):
        paths.note_use(folder := submit(place, snapshot.scene), domain)
    domain.flotsam.domain.cache_dir, domain.flotsam.domain.exported = cache_dir, folder.name
    return place, snapshot.warnings
