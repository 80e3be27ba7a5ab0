"""Making one frame's surface and whitewater, for a tank or an open sea. Nothing here is stored."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame, traced_of
from ...solver.scene import Fluid, Scene, Start
from ..cache import Points, Surface, Whitewater
from .colliders import Collider, Colliders
from .liquid import FrameLiquid
from .sea.layers import SeaLayers
from .sea.top import top_of
from .sea.view import SeaView
from .sea.wake import wake_of_start, without_wake
from .surface.building import build_surface
from .whitewater.advancing import advance_whitewater, carry_whitewater
from .whitewater.sources import Solids


class PlacedFrame(NamedTuple):
    """A frame's liquid and all that is round it, in solver units."""

    number: int  # counted from 0
    liquid: FrameLiquid
    solids: list[Collider]
    view: SeaView | None


class LayerMaker:
    """`amounts` (n,) is how much whitewater each particle makes.

    The frames before a start are played with the materials of the `later` scene that follows them.
    So their liquids get its numbers, and a colour if its own have one.
    """

    def __init__(self, scene: Scene, later: Scene | None = None) -> None:
        self._scene, self._colliders = scene, Colliders(scene)
        self._numbers = _numbers_in(later, scene) if later else scene.liquid_numbers
        self._color = later.color if later and later.has_own_fluids else None
        self.units = self._colliders.units
        self._sea = SeaLayers(scene, self.units) if scene.settings.use_open_sea else None

    def liquid(self, index: int, points: Frame | Points) -> FrameLiquid:
        """The particles of a frame counted from 0."""
        units = self._colliders.units_on(index)
        traced = traced_of(points) if "tracers" in self._scene.features else {}
        if self._color is not None and "color" not in traced:
            count = len(points.id)
            source = np.zeros(count, np.uint32) if points.source is None else points.source
            traced |= {"source": source, "color": np.full((count, 3), self._color, np.float32)}
        return FrameLiquid(points.id, points.position, points.velocity, units, traced)

    def placed(
        self, index: int, liquid: FrameLiquid, moves: Floats, stats: dict[str, float]
    ) -> PlacedFrame:
        view = self._sea.view(index, stats) if self._sea else None
        return PlacedFrame(index, liquid, self._colliders.on_frame(index, moves), view)

    def surface(self, frame: PlacedFrame) -> Surface:
        """The mesh as it is without whitewater."""
        mesh = build_surface(frame.liquid, frame.solids, self._scene.settings, self._numbers)
        return top_of(mesh, frame.view, frame.solids) if frame.view else mesh

    def amounts_by_source(self, points: Frame | Points, liquid: FrameLiquid) -> Floats:
        """In the liquid's order, for a frame that stores its sources or has only one."""
        own = [1.0] * len(self._scene.liquids) + [e.whitewater_amount for e in self._scene.inflows]
        sources = np.zeros(len(points.id), int) if points.source is None else points.source
        return np.take(own, sources[np.searchsorted(points.id, liquid.id)])

    def first_whitewater(
        self, frame: PlacedFrame, mesh: Surface, amounts: Floats, start: Start | None
    ) -> tuple[Whitewater, Surface]:
        """The points of a frame that follows no other, and its mesh with their foam.

        They are those of a start, or else there are none.
        """
        solids = Solids(frame.solids, frame.solids, self._colliders.whitewater_amounts)
        made = carry_whitewater(start, frame.liquid, mesh, amounts, solids, self._scene)
        wake = wake_of_start(start, frame.view) if start and frame.view else None
        return self._trailed(wake, made, frame)

    def next_whitewater(
        self,
        frame: PlacedFrame,
        mesh: Surface,
        amounts: Floats,
        earlier: Whitewater,
        earlier_moves: Floats,
    ) -> tuple[Whitewater, Surface]:
        """The same, from the points and the bodies' moves of the frame before."""
        index, liquid, now, view = frame
        before = self._colliders.before(index, earlier_moves, now)
        solids = Solids(now, before, self._colliders.whitewater_amounts)
        own = without_wake(earlier) if view else earlier
        made = advance_whitewater(own, liquid, mesh, amounts, solids, self._scene, index)
        return self._trailed(earlier, made, frame)

    def _trailed(
        self, earlier: Whitewater | None, made: tuple[Whitewater, Surface], frame: PlacedFrame
    ) -> tuple[Whitewater, Surface]:
        if not (self._sea and frame.view):
            return made
        return self._sea.trailed(earlier, made, frame.view, frame.solids, frame.number)


def _numbers_in(later: Scene, scene: Scene) -> list[int]:
    """For each source, its liquid's number in a later scene. A renamed one goes by its look."""

    def look(fluid: Fluid) -> tuple[bytes, str]:
        return fluid.colors[0].tobytes(), fluid.look

    numbers = later.liquid_numbers
    by_name = dict(zip((each.name for each in later.sources), numbers, strict=True))
    by_look = dict(zip(map(look, later.fluids), numbers, strict=True))
    return [
        by_name.get(source.name, by_look.get(look(fluid), 0))
        for source, fluid in zip(scene.sources, scene.fluids, strict=True)
    ]
