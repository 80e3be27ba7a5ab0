"""What each of Bake, Resume, Remesh and Export leaves in the cache for a worker to do."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ..bake.cache import Cache
from ..bake.changes import changes, continued, restyled
from ..bake.files import writing_to
from ..bake.job import load_job
from ..bake.limits import check_room
from ..bake.store import create_bake, latest_bake, rewrite_job, submit, update_bake
from ..solver.errors import FlotsamError
from ..solver.scene import Scene
from ..solver.settings import DomainSettings
from . import paths
from .attachment import disown_if_copied, listed
from .declared import read_settings
from .objects import Context, Object, metres_per_unit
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
    snapshot, cache_dir = take_snapshot(context, domain), paths.choose_cache_dir(domain)
    scene, place = snapshot.scene, paths.resolved(cache_dir)
    check_room(scene, place, len(scene.settings.frames))
    held.enter_context(writing_to(place))
    paths.note_use(folder := create_bake(place, scene), domain)
    return Job(cache_dir, folder, scene, scene.settings.frames, snapshot, is_new=True)


def resumed(context: Context, domain: Object, held: ExitStack) -> Job:
    disown_if_copied(domain)
    cache_dir, played = paths.named_cache_dir(domain), paths.bake_folder(domain)
    folder = latest_bake(played.parent if played else paths.resolved(cache_dir))
    snapshot = take_snapshot(context, domain)
    held.enter_context(writing_to(folder.parent))
    baked, count = load_job(folder), len(Cache(folder.parent, folder.name).frames)
    if changed := changes(baked, snapshot.scene, max(count, 1)):
        raise FlotsamError(f"{listed(changed)} changed since the bake; undo that, or bake again")
    scene = continued(baked, snapshot.scene, count)
    check_room(scene, folder.parent, len(scene.settings.frames) - count)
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
    rewrite_job(folder, scene := restyled(baked, settings))
    frames = range(first, last + 1)
    return Job(paths.named_cache_dir(domain), folder, scene, frames, None, fallback=baked)


def export(context: Context, domain: Object) -> Path:
    """Write the job, for another machine to bake."""
    disown_if_copied(domain)
    scene, cache_dir = take_snapshot(context, domain).scene, paths.choose_cache_dir(domain)
    with writing_to(place := paths.resolved(cache_dir)):
        paths.note_use(submit(place, scene), domain)
    domain.flotsam.domain.cache_dir = cache_dir
    return place
