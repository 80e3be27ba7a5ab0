"""Making an open sea's layers: those of a tank, cut down to the top and given a wake."""

from ....solver.definitions.arrays import Floats
from ....solver.features.sea.extent import Extent
from ....solver.features.sea.spectrum import Spectrum
from ....solver.frame import Frame
from ....solver.parts import on_frame
from ....solver.scene import Scene, Start
from ...formats.layers import WAKE, Surface, Whitewater
from ..liquid import FrameLiquid
from ..making import LayerMaker, Made, PlacedFrame
from ..whitewater.points import chosen
from .top import top_of
from .view import SeaView
from .wake import aged_wake, wake_of_start, with_wake


class SeaMaker(LayerMaker):
    keeps_calm_level = False  # Its level is the ocean's, whether it moves or not.

    def __init__(self, scene: Scene, later: Scene | None = None) -> None:
        super().__init__(scene, later)
        self._spectrum, self._extent = Spectrum(scene, self.units), Extent(scene, self.units)
        self.lifetime = max(self.lifetime, scene.settings.wake_lifetime)

    def placed(self, frame: Frame, liquid: FrameLiquid | None = None) -> PlacedFrame:
        placed = super().placed(frame, liquid)
        view = SeaView(self._spectrum, self._extent, self.units, placed.number, frame.stats)
        return placed._replace(view=view)

    def surface(self, frame: PlacedFrame) -> Surface:
        return top_of(super().surface(frame), frame.view, frame.solids)

    def first_whitewater(self, frame: PlacedFrame, mesh: Surface, start: Start | None) -> Made:
        made = super().first_whitewater(frame, mesh, start)
        return self._trailed(made, wake_of_start(start, frame.view) if start else None, frame)

    def next_whitewater(
        self, frame: PlacedFrame, mesh: Surface, earlier: Whitewater, earlier_moves: Floats
    ) -> Made:
        points = chosen(earlier, earlier.kind != WAKE)
        made = super().next_whitewater(frame, mesh, points, earlier_moves)
        return self._trailed(made, chosen(earlier, earlier.kind == WAKE), frame)

    def _trailed(self, made: Made, earlier: Whitewater | None, frame: PlacedFrame) -> Made:
        """Add the wake, which goes on from its `earlier` cells, to what was made as for a tank."""
        lifetime, before = self.scene.settings.wake_lifetime, max(frame.number - 1, 0)
        wake = None
        if earlier and lifetime:
            dt = float(on_frame(self.scene.intervals, before))
            wake = aged_wake(earlier, self._spectrum.drift(before, 0), dt, lifetime, self.units)
        return with_wake(wake, *made, frame.view, frame.solids, lifetime)
