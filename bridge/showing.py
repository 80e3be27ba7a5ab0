"""Putting a bake's frames into the scene, as they arrive."""

import json
import os
from pathlib import Path

import numpy as np

from ..bake.cache import Cache
from ..solver.arrays import Floats
from ..solver.scene import Scene
from . import keyframes, originals, paths, playback
from .objects import Context, Object, by_uid, metres_per_unit
from .players import Source
from .snapshot import Snapshot
from .stamps import differing, stamps_of


class Showing:
    """Without a snapshot, it leaves the bodies' keys as they are."""

    def __init__(
        self, cache_dir: str, folder: Path, scene: Scene, snapshot: Snapshot | None
    ) -> None:
        self._cache_dir, self._folder, self._scene = cache_dir, folder, scene
        self._snapshot, self._cache = snapshot, Cache(folder.parent, folder.name)
        self._keys: list[list[Floats]] = []  # by frame, then by body
        self._is_attached = False
        self.outdated: list[str] = []  # what is known to differ from the bake

    def show(self, context: Context, domain: Object, frames: range) -> None:
        settings = domain.flotsam.domain
        if not self._snapshot and frames[-1] < settings.baked_frames[1]:
            return  # The earlier layers play until the new ones are whole.
        # Asked of the scene each time, because an undo can take back what was shown.
        if not self._is_attached or paths.bake_name(domain) != self._folder.name:
            self._attach(context, domain)
        elif settings.baked_frames[1] == frames[-1]:
            return
        if self._snapshot:
            self._key_bodies(self._snapshot.rigs, frames)
        playback.show_up_to(domain, frames[-1])
        settings.baked_frames = frames[0], frames[-1]

    def _key_bodies(self, rigs: list[keyframes.Rig], frames: range) -> None:
        for index in range(len(self._keys), len(frames)):
            moves = self._cache.moves(frames[index])
            self._keys.append([keyframes.local_keys(rig, index, moves) for rig in rigs])
        keyed = {obj.session_uid: obj for obj in originals.changed_by(self._folder.name)}
        for rig, keys in zip(rigs, np.swapaxes(self._keys, 0, 1), strict=True):
            if (obj := keyed.get(rig.uid)) and obj.animation_data and obj.animation_data.action:
                keyframes.write_keys(obj, frames, keys)

    def _attach(self, context: Context, domain: Object) -> None:
        settings, scene, name = domain.flotsam.domain, self._scene, self._folder.name
        if self._snapshot:
            self.outdated += differing(self._snapshot.stamps, stamps_of(context, domain))
            self._take_over(domain, self._snapshot)
        settings.cache_dir, settings.bake_folder = self._cache_dir, self._folder.as_posix()
        source = Source(
            (os.path.join(self._cache_dir, name), settings.bake_folder),
            self._cache.layers,
            scene.settings.frame_start,
            1 / metres_per_unit(context),
            scene.settings.time_scale,
            scene.spacing,
            fast=float(np.sqrt(9.81 * scene.tank.size[2])),
            depth=float(np.cbrt(scene.most_volume)),
        )
        playback.show_bake(domain, source)
        if self._snapshot:
            # The bodies' curves must be there, for what they animate to be left out.
            self._key_bodies(self._snapshot.rigs, scene.settings.frames[: max(len(self._keys), 1)])
            settings.stamps = json.dumps(
                stamps_of(context, domain) | dict.fromkeys(self.outdated, 0)
            )
        else:
            playback.show_up_to(domain, settings.baked_frames[1])
        paths.note_use(self._folder, domain)
        self._is_attached = True

    def _take_over(self, domain: Object, snapshot: Snapshot) -> None:
        name = self._folder.name
        hidden = [obj for uid in snapshot.hidden if (obj := by_uid(uid))]
        bodies = {obj: rig for rig in snapshot.rigs if (obj := by_uid(rig.uid))}
        for obj in {*originals.changed_by(paths.bake_name(domain)), domain, *hidden, *bodies}:
            originals.restore(obj)
        originals.replace(domain, name, {"hide_render": True})
        for obj in hidden:
            originals.replace(obj, name, {"hide_render": True, "display_type": "WIRE"})
        for obj, rig in bodies.items():
            keyframes.take_over(obj, rig, name)
