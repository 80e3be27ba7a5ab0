"""A pre-roll's last frames: storing them, and the whitewater that they leave on the first frame.

Their particles are kept whether whitewater is on or not. So Remesh can make it with any settings,
on any machine, without simulating the pre-roll again.
"""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame
from ...solver.pre_roll import with_pre_roll
from ...solver.scene import Scene
from ..cache import Surface, Whitewater, optional_columns
from ..formats.ply import write_ply
from ..layers.making import LayerMaker, PlacedFrame
from ..store.pre_rolls import kept_frames, pre_roll_cache
from .frame_files import motion_columns, store_record, stored_moves

_LIFETIMES = 4  # Of steady foam, three points in a thousand are older than so many lifetimes.


class PreRollFrames:
    """The frame sink for a pre-roll of the bake in `folder`."""

    def __init__(self, folder: Path, scene: Scene) -> None:
        self._scene, self._cache = scene, pre_roll_cache(folder, scene)
        self.numbers = kept_frames(scene)

    @property
    def is_whole(self) -> bool:
        return self._cache.whole_frames(self.numbers) == self.numbers

    def write(self, frame: Frame) -> None:
        for name in ("particles", "frames"):
            (self._cache.folder / name).mkdir(parents=True, exist_ok=True)
        columns = motion_columns(frame.position, frame.velocity) | {"particle": frame.id}
        path = self._cache.folder / "particles" / f"{frame.number}.ply"
        write_ply(path, columns | optional_columns(frame))
        store_record(self._cache, self._scene, frame)

    def whitewater(
        self, first: PlacedFrame, mesh: Surface, amounts: Floats
    ) -> tuple[Whitewater, Surface] | None:
        """The points on the bake's first frame, and its mesh with their foam.

        None if no frame before it is stored.
        """
        if not (numbers := self._cache.whole_frames(self._needed()[::-1])[::-1]):
            return None
        timeline, cache = with_pre_roll(self._scene), self._cache
        maker = LayerMaker(timeline)

        def meshed(number: int) -> tuple[PlacedFrame, Surface, Floats]:
            index, particles = number - timeline.settings.frame_start, cache.particles(number)
            liquid = maker.liquid(index, particles)
            frame = maker.placed(index, liquid, stored_moves(cache, number), cache.stats(number))
            return frame, maker.surface(frame), maker.amounts_by_source(particles, liquid)

        start = timeline.start if numbers[0] == timeline.settings.frame_start else None
        points = _as_stored(maker.first_whitewater(*meshed(numbers[0]), start)[0])
        for number in numbers[1:]:
            earlier = points, stored_moves(cache, number - 1)
            points = _as_stored(maker.next_whitewater(*meshed(number), *earlier)[0])
        last = first._replace(number=self._scene.pre_roll_frames)
        earlier_moves = stored_moves(cache, numbers[-1])
        return maker.next_whitewater(last, mesh, amounts, points, earlier_moves)

    def _needed(self) -> range:
        """The frames whose foam may last until the first. A sea's wake outlasts its foam."""
        settings = self._scene.settings
        lifetime = max(settings.whitewater_lifetime, settings.wake_lifetime * settings.use_open_sea)
        return self.numbers[-math.ceil(_LIFETIMES * lifetime / self._scene.pre_roll_interval) :]


def _as_stored(points: Whitewater) -> Whitewater:
    """In single precision, as a later frame reads those of the frame before from their file."""
    floats = {name: e for name, e in vars(points).items() if e is not None and name != "kind"}
    return replace(points, **{name: each.astype(np.float32) for name, each in floats.items()})
