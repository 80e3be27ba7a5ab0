"""A domain's bake, from the snapshot to the last keyframe, and undoing it."""

import math
import os
import time
from collections.abc import Callable

import bpy
import numpy as np

from ..bake.cache import Cache
from ..bake.run import Run
from ..bake.store import delete_bake
from ..solver.arrays import Floats
from ..solver.errors import FlotsamError
from . import keyframes, originals, paths, playback
from .extraction import PART_ROLES, extract
from .objects import (
    Context,
    Object,
    by_uid,
    frame_kept,
    metres_per_unit,
    revealed,
    temporarily,
    with_role,
)
from .players import Source

POLL_SECONDS = 0.2

running: dict[int, "Bake"] = {}  # by the domain's `session_uid`


class Bake:
    """The scene changes only once the first frame is there, so a refusal leaves it as it was."""

    def __init__(self, context: Context, domain: Object) -> None:
        if domain.session_uid in running:
            raise FlotsamError(f'"{domain.name}" is baking already; wait for it, or stop it')
        if not domain.is_editable:
            raise FlotsamError(f'Domain "{domain.name}" is linked; make it local to bake it')
        _disown_if_copied(domain)
        objects = [domain, *with_role(context, *PART_ROLES)]
        with (
            frame_kept(context),
            originals.unbaked(objects),
            revealed(context, objects),
            temporarily(playback.outputs(domain), "hide_viewport", True),
        ):
            scene, members = extract(context, domain)
            bodies = [obj for obj in members if obj.flotsam.role == "BODY"]
            self._rigs = keyframes.capture_rigs(context, bodies, scene.settings.frames)
        self._domain, self._metres = domain.session_uid, metres_per_unit(context)
        self._hidden = [obj.session_uid for obj in members if obj.flotsam.role == "LIQUID"]
        self._keys: list[list[Floats]] = []  # by frame, then by body
        self._cache_dir = paths.choose_cache_dir(domain)
        self.run = Run(scene, paths.resolved(self._cache_dir), paths.kernel_dir())
        running[self._domain] = self

    def poll(self) -> bool:
        """Show the frames that have arrived, and say whether more will."""
        going = False
        try:
            if by_uid(self._domain) and self._domain in running:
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

    def stop(self) -> None:
        """End the bake, and keep the frames that are ready."""
        if running.get(self._domain) is self:
            del running[self._domain]
            self.run.stop()
            self._show()

    def _show(self) -> None:
        domain, frames = by_uid(self._domain), self.run.frames
        if not (domain and frames):
            return
        # Asked of the scene each time, because an undo can take back what was shown.
        if paths.bake_name(domain) != self.run.folder.name:
            self._attach(domain)
        elif domain.flotsam.domain.baked_frames[1] == frames[-1]:
            return
        cache = Cache(self.run.cache_dir)
        for index in range(len(self._keys), len(frames)):
            moves = cache.moves(frames[index])
            self._keys.append([keyframes.local_keys(rig, index, moves) for rig in self._rigs])
        keyed = {obj.session_uid: obj for obj in originals.changed_by(self.run.folder.name)}
        for rig, keys in zip(self._rigs, np.swapaxes(self._keys, 0, 1), strict=True):
            if (obj := keyed.get(rig.uid)) and obj.animation_data and obj.animation_data.action:
                keyframes.write_keys(obj, frames, keys)
        playback.show_up_to(domain, frames[-1])
        domain.flotsam.domain.baked_frames = frames[0], frames[-1]

    def _attach(self, domain: Object) -> None:
        settings, name, scene = domain.flotsam.domain, self.run.folder.name, self.run.scene
        hidden = [obj for uid in self._hidden if (obj := by_uid(uid))]
        bodies = {obj: rig for rig in self._rigs if (obj := by_uid(rig.uid))}
        for obj in {*originals.changed_by(paths.bake_name(domain)), domain, *hidden, *bodies}:
            originals.restore(obj)
        originals.replace(domain, name, {"hide_render": True})
        for obj in hidden:
            originals.replace(obj, name, {"hide_render": True, "display_type": "WIRE"})
        for obj, rig in bodies.items():
            keyframes.take_over(obj, rig, name)
        settings.cache_dir, settings.bake_folder = self._cache_dir, self.run.folder.as_posix()
        source = Source(
            (os.path.join(self._cache_dir, name), settings.bake_folder),
            scene.settings.frame_start,
            1 / self._metres,
            scene.settings.time_scale,
            scene.spacing,
            fast=math.sqrt(9.81 * scene.tank.size[2]),
        )
        playback.show_bake(domain, source, scene.settings.use_surface)


def free(context: Context, domain: Object) -> None:
    """Delete the domain's bake, and put back all that it changed."""
    stop(domain)
    _disown_if_copied(domain)
    if folder := paths.bake_folder(domain):
        try:
            delete_bake(folder)
        except OSError as error:
            raise FlotsamError(
                f'Cannot delete "{error.filename}"; allow it and free again'
            ) from None
    for obj in originals.changed_by(paths.bake_name(domain)):
        originals.restore(obj)
    playback.remove_outputs(domain)
    paths.forget_if_automatic(domain)
    for name in ("bake_folder", "baked_frames"):
        domain.flotsam.domain.property_unset(name)
    context.view_layer.update()


def stop(domain: Object) -> None:
    if bake := running.get(domain.session_uid):
        bake.stop()


def stop_all() -> None:
    for bake in list(running.values()):
        bake.stop()


def _disown_if_copied(domain: Object) -> None:
    """A duplicate of a baked domain names the first one's cache and objects: it must let go."""
    name = paths.bake_name(domain)
    twins = [obj for obj in bpy.data.objects if name and paths.bake_name(obj) == name]
    if twins and domain != min(twins, key=lambda obj: obj.name):
        originals.restore(domain)
        for each in (
            "bake_folder",
            "baked_frames",
            "cache_dir",
            "surface_object",
            "particles_object",
        ):
            domain.flotsam.domain.property_unset(each)
