"""Making each frame's whitewater from that of the frame before, wherever that has to be found."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...solver.scene import Start
from ..cache import Cache
from ..formats.layers import WHITEWATER, Surface, Whitewater
from ..formats.shown import UNCULLED
from ..layers.making import LayerMaker, Made, PlacedFrame
from ..layers.whitewater.inflows import InflowAmounts
from ..store.starts import whitewater_of
from .frame_files import stored_frame, stored_moves
from .pre_rolling import PreRollFrames


class WhitewaterChain:
    """If a camera culls the points that are shown, all of them are kept in the folder `culled`."""

    def __init__(
        self, cache: Cache, maker: LayerMaker, pre_roll: PreRollFrames, culled: Path | None
    ) -> None:
        self._cache = cache
        self._maker = maker
        self._scene = maker.scene
        self._first = maker.scene.settings.frame_start
        self._pre_roll = pre_roll
        self._culled = culled
        self._guessed_amounts = InflowAmounts(maker.scene, cache)

    def advanced(self, frame: PlacedFrame, mesh: Surface) -> Made:
        """Return a frame's points, and its mesh with their foam."""
        number = self._first + frame.number
        points, mesh = self._made(frame, mesh, self._all_of(number - 1) if frame.number else None)
        if self._culled:
            WHITEWATER.write(self._culled / f"{number}{UNCULLED}", vars(points))
            with suppress(OSError):  # A kill now would still need the frame before.
                (self._culled / f"{number - 2}{UNCULLED}").unlink()
        return points, mesh

    def _made(self, frame: PlacedFrame, mesh: Surface, earlier: Whitewater | None) -> Made:
        """Go on from the `earlier` points, or on the first frame from a pre-roll's or a start's."""
        if not self._knows_sources:
            frame = frame._replace(amounts=self._guessed_amounts.of(frame.liquid.id, frame.number))
        if earlier:
            moves = stored_moves(self._cache, self._first + frame.number - 1)
            return self._maker.next_whitewater(frame, mesh, earlier, moves)
        rolled = self._pre_roll.whitewater(frame, mesh)
        return rolled or self._maker.first_whitewater(frame, mesh, self._start())

    def _all_of(self, number: int) -> Whitewater:
        """Return a frame's points. Those that a camera left out are made again, if they can be."""
        if not self._culled:
            return self._cache.whitewater(number)
        with suppress(FileNotFoundError, ValueError):
            return WHITEWATER.read(self._culled / f"{number}{UNCULLED}")
        points = None
        frames = range(self._first, number + 1)
        for each in frames if all(map(self._cache.has_particles, frames)) else ():
            frame = self._maker.placed(stored_frame(self._cache, each))
            points = WHITEWATER.rounded(self._made(frame, self._maker.surface(frame), points)[0])
        return points or self._cache.whitewater(number)

    def _start(self) -> Start | None:
        """Return the start. If it has no whitewater, add that of the frame before, moved on."""
        start = self._scene.start
        if not start or start.whitewater:
            return start
        if points := whitewater_of(self._scene, self._cache, self._first - 1):
            position = points.position + points.velocity * self._scene.intervals[0]
            points = replace(points, position=position)
        return replace(start, whitewater=points)

    @cached_property
    def _knows_sources(self) -> bool:
        return len(self._scene.sources) == 1 or not self._cache.lacks_sources(self._first)
