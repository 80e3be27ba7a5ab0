"""Making one frame's surface and whitewater. Nothing here reads or writes a file."""

from typing import Any, NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.frame import Frame, traced_of
from ...solver.scene import Fluid, Scene, Start
from ..formats.layers import Surface, Whitewater
from .colliders import Collider, Colliders
from .liquid import FrameLiquid
from .surface.building import build_surface
from .whitewater.advancing import WhitewaterStep, no_whitewater
from .whitewater.potentials import Solids

Made = tuple[Whitewater, Surface]  # A frame's points, and its mesh with their foam.


class PlacedFrame(NamedTuple):
    """A frame's liquid and all that is round it, in solver units."""

    number: int  # counted from 0
    liquid: FrameLiquid
    amounts: Floats  # (n,) how much whitewater each of the liquid's particles makes
    solids: list[Collider]
    view: Any = None  # what a subclass of the maker adds


class LayerMaker:
    """Makes the layers of a liquid in a tank. A subclass makes those of another kind of domain.

    The frames before a start are played with the materials of the `later` scene that follows them.
    So their liquids get its numbers, and a colour if its own have one.
    """

    keeps_calm_level = True

    def __init__(self, scene: Scene, later: Scene | None = None) -> None:
        self.scene = scene
        self._colliders = Colliders(scene)
        self._numbers = _numbers_in(later, scene) if later else scene.liquid_numbers
        self._color = later.color if later and later.has_own_fluids else None
        self.units = self._colliders.units
        self.lifetime = scene.settings.whitewater_lifetime  # s, of what lasts longest

    def liquid(self, frame: Frame) -> FrameLiquid:
        index = frame.number - self.scene.settings.frame_start
        units = self._colliders.units_on(index)
        traced = traced_of(frame) if "tracers" in self.scene.features else {}
        if self._color is not None and "color" not in traced:
            color = np.full((len(frame.id), 3), self._color, np.float32)
            traced |= {"source": _sources_of(frame), "color": color}
        numbers = None
        if self.scene.settings.use_separate_surfaces and any(self._numbers) and traced:
            numbers = np.array(self._numbers, np.uint32)[traced["source"]]
        solids = self._colliders.on_frame(index, frame.moves)
        return FrameLiquid(frame.id, frame.position, frame.velocity, units, traced, solids, numbers)

    def placed(self, frame: Frame, liquid: FrameLiquid | None = None) -> PlacedFrame:
        scene = self.scene
        liquid = liquid or self.liquid(frame)
        index = frame.number - scene.settings.frame_start
        by_source = [1.0] * len(scene.liquids) + [e.whitewater_amount for e in scene.inflows]
        if frame.source is None:
            amounts = np.broadcast_to(by_source[0], len(liquid.id))
        else:
            amounts = np.take(by_source, frame.source[liquid.order])
        return PlacedFrame(index, liquid, amounts, liquid.solids)

    def surface(self, frame: PlacedFrame) -> Surface:
        """Return the mesh as it is without whitewater."""
        return build_surface(frame.liquid, frame.solids, self.scene.settings, self.keeps_calm_level)

    def first_whitewater(self, frame: PlacedFrame, mesh: Surface, start: Start | None) -> Made:
        """Give a frame that follows no other the points of its start, or else none."""
        if not (start and start.whitewater):
            return no_whitewater(mesh)
        return self._step(frame, mesh, frame.solids).carried(start.whitewater, start.spacing)

    def next_whitewater(
        self, frame: PlacedFrame, mesh: Surface, earlier: Whitewater, earlier_moves: Floats
    ) -> Made:
        """Go on from the points and the bodies' moves of the frame before."""
        before = self._colliders.before(frame.number, earlier_moves, frame.solids)
        return self._step(frame, mesh, before).advanced(earlier)

    def _step(self, frame: PlacedFrame, mesh: Surface, before: list[Collider]) -> WhitewaterStep:
        solids = Solids(frame.solids, before, self._colliders.whitewater_amounts)
        return WhitewaterStep(frame.liquid, mesh, frame.amounts, solids, self.scene, frame.number)


def _sources_of(frame: Frame) -> Any:
    return np.zeros(len(frame.id), np.uint32) if frame.source is None else frame.source


def _numbers_in(later: Scene, scene: Scene) -> list[int]:
    """Return each source's liquid's number in a later scene. A renamed one goes by its look."""

    def look(fluid: Fluid) -> tuple[bytes, str]:
        return fluid.colors[0].tobytes(), fluid.look

    numbers = later.liquid_numbers
    by_name = dict(zip((each.name for each in later.sources), numbers, strict=True))
    by_look = dict(zip(map(look, later.fluids), numbers, strict=True))
    return [
        by_name.get(source.name, by_look.get(look(fluid), 0))
        for source, fluid in zip(scene.sources, scene.fluids, strict=True)
    ]
