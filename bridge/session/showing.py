"""Putting a bake's frames into the scene, as they arrive."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...bake.cache import open_bake
from ...bake.formats.columns import Column
from ...bake.formats.layers import DERIVED, PARTICLES
from ...bake.formats.shown import LIGHT
from ...bake.store.bakes import waiting_in
from ...bake.store.body_moves import BodyMoves
from ...bake.store.inheritance import inherited_frames
from ...solver.errors import Problem
from ...solver.scene import Scene
from ..data.objects import Context, Object, by_uid, metres_per_unit
from ..display import playback
from ..display.frames import PlayedBake
from ..display.slots import Shown
from ..edits.concerns import BAKE
from ..edits.fingerprints import fingerprints_of
from ..keys import keyframes, originals
from ..keys.body_actions import is_keyed_over
from ..sea.hole import played_sea
from . import particles, paths
from .copies import hand_over
from .other_bakes import remember_played
from .snapshot import Snapshot
from .staleness import Record, changed_since_bake


@dataclass(eq=False)
class Showing:
    """This shows one bake. Without a snapshot, it leaves the bodies' keys as they are."""

    cache_dir: str  # as the domain is to store it
    folder: Path
    scene: Scene
    snapshot: Snapshot | None
    outdated: Sequence[str] = ()  # what is known to differ between the snapshot and the bake

    def __post_init__(self) -> None:
        self._cache = open_bake(self.folder)
        self._is_attached = False
        self.remarks: list[Problem] = []  # on what had to be kept of an earlier bake
        self._first = inherited_frames(self.folder, self.scene.settings.frame_start).start
        self._keys: keyframes.BodyKeys | None = None
        if snapshot := self.snapshot:
            moves = BodyMoves(self.folder, self.scene, snapshot.scene)
            rigs = [rig for rig in snapshot.rigs if rig.name in moves]
            start = snapshot.scene.settings.frame_start
            self._keys = keyframes.BodyKeys(self.folder.name, moves, rigs, self._first, start)

    def show(self, context: Context, domain: Object, last: int) -> None:
        """Show all the frames up to `last`, with the inherited ones."""
        settings = domain.flotsam.domain
        if last < settings.baked_frames[1] and self._replaces_layers(domain):
            return  # The earlier layers play until the new ones are whole.
        # The domain is asked each time, because an undo can take back what was shown.
        new = range(settings.baked_frames[1] + 1, last + 1)
        if not self._is_attached or paths.bake_name(domain) != self.folder.name:
            self._attach(context, domain)
            new = range(self._first, last + 1)
        if new:
            if self._keys:
                self._keys.add(new)
            particles.show_frames(domain, new)
            playback.show_up_to(domain, last)
            settings.baked_frames = self._first, last
        if self.snapshot and last == self.scene.settings.frame_end:
            settings.property_unset("earlier_bake")

    def _replaces_layers(self, domain: Object) -> bool:
        others = set(playback.played_layers(domain)) - {"particles", *self._cache.layers.values()}
        return not self.snapshot or (bool(others) and paths.bake_name(domain) == self.folder.name)

    def _attach(self, context: Context, domain: Object) -> None:
        settings = domain.flotsam.domain
        scene = self.scene
        layers = self._cache.layers
        waiting = waiting_in(self.folder.parent)
        remember_played(domain, self.folder)
        if snapshot := self.snapshot:
            taken = Record(snapshot.fingerprints, snapshot.outside, self.outdated)
            stale = changed_since_bake(context, domain, old=taken)
            self._take_over(context, domain, snapshot)
            Record(fingerprints_of(context, domain, BAKE), snapshot.outside, stale).store(domain)
        settings.cache_dir = self.cache_dir
        settings.bake_folder = paths.as_stored(self.folder)
        bake = PlayedBake(
            (os.path.join(self.cache_dir, self.folder.name), settings.bake_folder),
            layers,
            self._first,
            1 / metres_per_unit(context),
            scene.settings.time_scale,
            scene.spacing,
            fast=float(np.sqrt(9.81 * scene.tank.size[2])),
            depth=float(np.cbrt(scene.most_volume)),
            liquids=_liquids_of(scene),
            has_rest_positions=scene.settings.use_attributes,
            coded=_coded_columns(self.folder, layers, scene),
        )
        sea = played_sea(scene, domain, self.folder, metres_per_unit(context))
        playback.show_bake(domain, bake, sea)
        if not (waiting and waiting.name == settings.exported):
            settings.property_unset("exported")
        paths.note_use(self.folder, domain)
        self._is_attached = True

    def _take_over(self, context: Context, domain: Object, snapshot: Snapshot) -> None:
        name = self.folder.name
        hidden = [obj for uid in snapshot.hidden if (obj := by_uid(uid)) and obj.is_editable]
        rigs = self._keys.rigs if self._keys else []
        bodies = {obj: rig for rig in rigs if (obj := by_uid(rig.uid))}
        unchanged = {obj for obj in (domain, *hidden) if not obj.flotsam.original.is_keyed}
        earlier = {*originals.changed_by(paths.bake_name(domain)), *hidden, *bodies} - unchanged
        keyed_over = set(filter(is_keyed_over, bodies))
        earlier -= hand_over(context, earlier - {*hidden}, domain)
        self.remarks += originals.restore(sorted(earlier, key=lambda obj: obj.session_uid))
        originals.replace(domain, name, ["hide_render"])
        for obj in hidden:
            originals.replace(obj, name, ["hide_render", "display_type"])
        for obj, rig in bodies.items():
            frames = range(self._first, self.scene.settings.frames.stop)
            keyframes.take_over(obj, rig, name, frames, obj in keyed_over)


def _coded_columns(folder: Path, layers: dict[str, str], scene: Scene) -> dict[str, list[Column]]:
    """Return the columns of the layers that are narrowed. Those of formats 1 and 2 are not."""
    narrow = (
        each
        for each in DERIVED
        if each.name in layers and any((folder / layers[each.name]).glob(f"*{LIGHT}"))
    )
    return {each.name: each.columns_of(scene) for each in (PARTICLES, *narrow)}


def _liquids_of(scene: Scene) -> tuple[Shown, ...]:
    """List a liquid for each surface. A single one shows the domain's, or else the first."""
    if not scene.has_own_fluids:
        return ()
    shown = [Shown(e.name, e.fluid.look) if e.fluid else Shown() for e in scene.sources]
    numbers = scene.liquid_numbers
    if scene.settings.use_separate_surfaces:
        return tuple(shown[numbers.index(each)] for each in range(max(numbers) + 1))
    return (min(shown, key=lambda each: bool(each.source)),)
