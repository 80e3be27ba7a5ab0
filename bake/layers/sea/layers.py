"""An open sea's part in the layers of each frame."""

from ....solver.features.sea.extent import Extent
from ....solver.features.sea.spectrum import Spectrum
from ....solver.model.units import Units
from ....solver.parts import on_frame
from ....solver.scene import Scene
from ...cache import Surface, Whitewater
from ..colliders import Collider
from .view import SeaView
from .wake import with_wake


class SeaLayers:
    """Frames are counted from 0."""

    def __init__(self, scene: Scene, units: Units) -> None:
        self._scene, self._units = scene, units
        self._spectrum, self._extent = Spectrum(scene, units), Extent(scene, units)

    def view(self, index: int, stats: dict[str, float]) -> SeaView:
        return SeaView(self._spectrum, self._extent, self._units, index, stats)

    def trailed(
        self,
        earlier: Whitewater | None,
        made: tuple[Whitewater, Surface],
        view: SeaView,
        solids: list[Collider],
        index: int,
    ) -> tuple[Whitewater, Surface]:
        """What was `made` as for a tank, with the wake."""
        before, lifetime = max(index - 1, 0), self._scene.settings.wake_lifetime
        dt, drift = float(on_frame(self._scene.intervals, before)), self._spectrum.drift(before, 0)
        return with_wake(earlier, *made, view, solids, (dt, lifetime, drift))
