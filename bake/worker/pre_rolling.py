"""A pre-roll's last frames: storing them, and the whitewater that they leave on the first frame.

Their particles are kept whether whitewater is on or not. So Remesh can make it with any settings,
on any machine, without simulating the pre-roll again.
"""

import math
from pathlib import Path

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame
from ...solver.pre_roll import with_pre_roll
from ...solver.scene import Scene
from ..formats.layers import WHITEWATER, Surface, Whitewater
from ..layers.making import LayerMaker, PlacedFrame
from ..store.pre_rolls import kept_frames, pre_roll_cache
from .frame_files import store_record, stored_frame
from .particle_files import ParticleFiles

_LIFETIMES = 4  # Of steady foam, three points in a thousand are older than so many lifetimes.


class PreRollFrames:
    """The frame sink for a pre-roll of the bake in `folder`."""

    def __init__(self, folder: Path, scene: Scene, maker: type[LayerMaker]) -> None:
        self._scene = scene
        self._maker = maker
        self._cache = pre_roll_cache(folder, scene)
        self.numbers = kept_frames(scene)

    @property
    def is_whole(self) -> bool:
        return self._cache.whole_frames(self.numbers) == self.numbers

    def write(self, frame: Frame) -> None:
        ParticleFiles(self._cache, self._scene).store(frame)
        (self._cache.folder / "frames").mkdir(exist_ok=True)
        store_record(self._cache, self._scene, frame)

    def whitewater(self, first: PlacedFrame, mesh: Surface) -> tuple[Whitewater, Surface] | None:
        """Return the first frame's points and its mesh with their foam, if frames lead up to it."""
        scene = self._scene
        if not self.numbers:
            return None
        maker = self._maker(timeline := with_pre_roll(scene))
        needed = self.numbers[-math.ceil(_LIFETIMES * maker.lifetime / scene.pre_roll_interval) :]
        earlier: tuple[Whitewater, Floats] | None = None
        for number in self._cache.whole_frames(needed[::-1])[::-1]:
            stored = stored_frame(self._cache, number)
            frame = maker.placed(stored)
            if earlier:
                points, _ = maker.next_whitewater(frame, maker.surface(frame), *earlier)
            else:
                start = None if frame.number else timeline.start
                points, _ = maker.first_whitewater(frame, maker.surface(frame), start)
            # They are rounded, as if the next frame had read them from their file.
            earlier = WHITEWATER.rounded(points), stored.moves
        last = first._replace(number=scene.pre_roll_frames)
        return earlier and maker.next_whitewater(last, mesh, *earlier)
