"""A worker's run for a domain, from taking the cache's lock to the last keyframe."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import bpy

from ...bake.cache import open_bake
from ...bake.store.bakes import delete_bake, frames_reached, tidy, waiting_in
from ...bake.store.checkpoint import PRE_ROLL
from ...bake.store.job import name_layers, save_job
from ...bake.worker.run import POLL_SECONDS, Run
from ...solver.errors import FlotsamError, Problem
from ..data.objects import Context, Object, by_uid
from ..display import playback
from ..keys.keyframes import finish_keys
from . import jobs, paths
from .copies import disown_if_copied
from .showing import Showing

running: dict[int, "Bake"] = {}  # by the domain's `session_uid`


class Bake:
    """A running bake. It changes the scene only once it has frames, so a refusal changes none."""

    def __init__(self, context: Context, domain: Object, plan: jobs.Planner = jobs.anew) -> None:
        refuse_if_running(domain)
        disown_if_copied(domain)
        self._domain = domain.session_uid
        with ExitStack() as held:
            self._job = job = plan(context, domain, held)
            held.callback(_tidy, job, self._domain)
            self._showing = Showing(job.cache_dir, job.folder, job.scene, job.snapshot)
            self.run = Run(job.folder, job.frames, paths.kernel_dir())
            self._held = held.pop_all()
        self._warnings = job.snapshot.warnings if job.snapshot else []
        self.shown = job.frames[:0]
        running[self._domain] = self

    @property
    def warnings(self) -> list[Problem]:
        """The scene's warnings, and then any that came of keying the bodies."""
        return self._warnings + self._showing.remarks

    def poll(self) -> bool:
        """Show the frames that have arrived, and say whether more will."""
        going = False
        try:
            if by_uid(self._domain) and running.get(self._domain) is self:
                going = self.run.poll()
        finally:
            if going:
                self._show()
            else:
                self.stop()
        return going

    def wait(self, on_progress: Callable[[Run], None] = lambda _: None) -> None:
        try:
            while self.poll():
                on_progress(self.run)
                time.sleep(POLL_SECONDS)
            on_progress(self.run)
        finally:
            self.stop()

    def stop(self, show: bool = True) -> None:
        """End the bake, and keep the frames that are ready."""
        if running.get(self._domain) is self:
            del running[self._domain]
            with self._held:
                self.run.stop()
                if show:
                    self._show()
                    finish_keys(self.run.folder.name)
                self._keep_or_delete()

    def _show(self) -> None:
        domain = by_uid(self._domain)
        if domain and self.run.frames and waiting_in(self.run.folder.parent) != self.run.folder:
            self._showing.show(bpy.context, domain, self.run.frames[-1])
            self.shown = self.run.frames

    def _keep_or_delete(self) -> None:
        """Delete a new bake that has nothing to show, unless there is reason to resume it."""
        job = self._job
        with suppress(OSError, FlotsamError):
            has_frames = frames_reached(open_bake(job.folder), job.scene)
            if not job.is_new or (has_frames and waiting_in(job.folder.parent) != job.folder):
                return
            if not (self.run.has_crashed or (job.folder / PRE_ROLL).exists()):
                delete_bake(job.folder)
            elif domain := by_uid(self._domain):
                settings = domain.flotsam.domain
                settings.cache_dir = job.cache_dir
                settings.exported = job.folder.name


def refuse_if_running(domain: Object) -> None:
    if domain.session_uid in running:
        raise FlotsamError(f'"{domain.name}" is baking already; wait for it, or stop it')


def stop(domain: Object) -> None:
    if bake := running.get(domain.session_uid):
        bake.stop()


def stop_all(show: bool = True) -> None:
    for bake in list(running.values()):
        bake.stop(show)


def _tidy(job: jobs.Job, domain_uid: int) -> None:
    """Undo a remesh that was cut short, and delete the layers and bakes that were replaced."""
    folder = job.folder
    cache = open_bake(folder)
    with suppress(OSError, FlotsamError):
        if job.fallback:
            whole = cache.whole_frames(job.frames, *cache.layers.values(), by_length=True)
            if whole != job.frames:
                save_job(job.fallback, folder)
        if (domain := by_uid(domain_uid)) and paths.bake_name(domain) == folder.name:
            # If the new layers never got far enough to be shown, those that play are kept.
            played = set(playback.played_layers(domain)) - {"particles"}
            if played and played != set(cache.layers.values()):
                name_layers(folder, sorted(played))
        tidy(folder.parent)
