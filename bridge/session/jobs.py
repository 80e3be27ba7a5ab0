"""What each of Bake, Resume, Remesh and Export leaves in the cache for a worker to do."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...bake.cache import Cache, open_bake
from ...bake.devices.inquiry import check_machine
from ...bake.store import bakes
from ...bake.store.changes import baked_names, changes, continued, restyled
from ...bake.store.job import load_job, part_amounts
from ...bake.store.limits import NoDiskRoom
from ...bake.store.locking import writing_to
from ...bake.store.losses import Loss, loss_of
from ...solver.errors import FlotsamError, Problem
from ...solver.scene import Scene
from ...solver.settings import DomainSettings
from ..data.objects import Context, Object, metres_per_unit
from ..extract.members import whitewater_amounts
from ..settings.declared import read_settings
from . import paths
from .attachment import listed
from .camera import read_camera
from .copies import disown_if_copied
from .other_bakes import bake_to_inherit_from, own_bakes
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


class NoRoomForBoth(FlotsamError):
    """The disk can hold a new bake only without the domain's earlier ones."""

    def __init__(self, shortage: NoDiskRoom, loss: Loss) -> None:
        super().__init__(f"{shortage}, or free its earlier bake first")
        self.loss = loss


def anew(context: Context, domain: Object, held: ExitStack, frees_first: bool = False) -> Job:
    """Plan a new bake. `frees_first` deletes the earlier ones once the scene has been checked."""
    place = paths.resolved(cache_dir := paths.choose_cache_dir(domain))
    shortage: NoDiskRoom | None = None

    def check(scene: Scene) -> None:
        nonlocal shortage
        try:
            check_machine(scene, place)
        except NoDiskRoom as error:
            if error.lacking > _loss_by_replacing(domain, place).size:
                raise
            shortage = error
            check_machine(scene, place, stored=len(scene.settings.frames))

    snapshot = take_snapshot(context, domain, check)
    if shortage and not frees_first:
        raise NoRoomForBoth(shortage, _loss_by_replacing(domain, place))
    scene = snapshot.scene
    held.enter_context(writing_to(place))
    replaced = _replaced(domain, place) if frees_first else []
    folder = bakes.create_bake(place, scene, bake_to_inherit_from(domain, scene))
    paths.note_use(folder, domain)
    for bake in replaced:
        bakes.delete_bake(bake)
    return Job(cache_dir, folder, scene, scene.settings.frames, snapshot, is_new=True)


def _replaced(domain: Object, place: Path) -> list[Path]:
    """List the bakes that a new one in this cache folder would take the place of."""
    own = [each for each in own_bakes(domain) if each.parent == place]
    return [e for e in dict.fromkeys(own + bakes.discarded(place)) if not paths.other_files(e)]


def _loss_by_replacing(domain: Object, place: Path) -> Loss:
    """Measure what a new bake would replace, less the frames before a start, which it inherits."""
    settings = domain.flotsam.domain
    return loss_of(_replaced(domain, place), settings.frame_start if settings.start_mesh else None)


def resumed(context: Context, domain: Object, held: ExitStack) -> Job:
    """Plan to go on with the newest of the domain's bakes that the scene still gives."""
    cache_dir = paths.named_cache_dir(domain)
    played = paths.bake_folder(domain)
    place = played.parent if played else paths.resolved(cache_dir)
    folders = [*reversed(bakes.bakes_in(place)), *own_bakes(domain)] or [bakes.latest_bake(place)]
    held.enter_context(writing_to(place))
    most = max(len(Cache(place, each.name).frames) for each in folders)
    snapshot = take_snapshot(context, domain, lambda scene: check_machine(scene, place, most))
    refusals: dict[Path | None, FlotsamError] = {}
    for folder in dict.fromkeys(folders):
        try:
            scene, count = _going_on(folder, snapshot.scene)
        except FlotsamError as error:
            refusals[folder] = error
            continue
        check_machine(snapshot.scene, place, count)
        frames = snapshot.scene.settings.frames
        return Job(cache_dir, bakes.update_bake(folder, scene), scene, frames, snapshot)
    raise refusals.get(played) or refusals[folders[0]]


def _going_on(folder: Path, scene: Scene) -> tuple[Scene, int]:
    """Return the job with which a bake goes on as the scene now is, and its count of frames."""
    baked = load_job(folder)
    count = bakes.frames_reached(open_bake(folder), baked)
    if changed := changes(baked, scene, max(count, 1)):
        raise FlotsamError(f"{listed(changed)} changed since the bake; undo that, or bake again")
    return continued(baked, scene, count), count


def remeshed(context: Context, domain: Object, held: ExitStack) -> Job:
    if not (folder := paths.bake_folder(domain)):
        raise FlotsamError(f'Domain "{domain.name}" has no bake to remesh; bake it first')
    settings = read_settings(DomainSettings, domain.flotsam.domain, metres_per_unit(context))
    held.enter_context(writing_to(folder.parent))
    baked = load_job(folder)
    open_bake(folder).require_particles("Remesh")
    scene = restyled(baked, settings, _amounts(context, domain, baked))
    scene = replace(scene, camera=read_camera(context, domain, baked.settings.frames))
    bakes.rewrite_job(folder, scene)
    frames = range(baked.settings.frame_start, domain.flotsam.domain.baked_frames[1] + 1)
    return Job(paths.named_cache_dir(domain), folder, scene, frames, None, fallback=baked)


def _amounts(context: Context, domain: Object, baked: Scene) -> dict[str, float]:
    """Read the whitewater amounts by the parts' baked names, playing the scene if names differ."""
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
        own = [each for each in own_bakes(domain) if each.parent == place]
        origin = bake_to_inherit_from(domain, snapshot.scene)
        folder = bakes.submit(place, snapshot.scene, origin, own)
        paths.note_use(folder, domain)
    domain.flotsam.domain.cache_dir = cache_dir
    domain.flotsam.domain.exported = folder.name
    return place, snapshot.warnings
