"""Making an open sea's layers: those of a tank, cut down to the top and given a wake."""

from dataclasses import replace

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.features.sea.extent import Extent
from ....solver.features.sea.spectrum import Spectrum
from ....solver.frame import Frame
from ....solver.geometry.mesh import transform
from ....solver.parts import on_frame
from ....solver.scene import Scene, Start
from ...formats.layers import DROP, SURFACE, WAKE, WALL, Surface, Whitewater
from ..colliders import Collider
from ..liquid import FrameLiquid
from ..making import LayerMaker, Made, PlacedFrame
from .view import SeaView
from .wake import aged_wake, wake_of_start, with_wake

_UNDERSIDE = 1.8  # Faces within so many spacings of the patch's floor are cut off.
_DROPS_INSET = 0.6  # Drops within so many widths of the fade from the window's rim are left out.


class SeaMaker(LayerMaker):
    keeps_calm_level = False  # Its level is the ocean's, whether it moves or not.

    def __init__(self, scene: Scene, later: Scene | None = None) -> None:
        super().__init__(scene, later)
        self._spectrum = Spectrum(scene, self.units)
        self._extent = Extent(scene, self.units)
        self.lifetime = max(self.lifetime, scene.settings.wake_lifetime)

    def placed(self, frame: Frame, liquid: FrameLiquid | None = None) -> PlacedFrame:
        placed = super().placed(frame, liquid)
        view = SeaView(self._spectrum, self._extent, self.units, placed.number, frame.stats)
        return placed._replace(view=view)

    def surface(self, frame: PlacedFrame) -> Surface:
        return _top_of(super().surface(frame), frame.view, frame.solids)

    def first_whitewater(self, frame: PlacedFrame, mesh: Surface, start: Start | None) -> Made:
        made = super().first_whitewater(frame, mesh, start)
        return self._trailed(made, wake_of_start(start, frame.view) if start else None, frame)

    def next_whitewater(
        self, frame: PlacedFrame, mesh: Surface, earlier: Whitewater, earlier_moves: Floats
    ) -> Made:
        points = earlier.chosen(earlier.kind != WAKE)
        made = super().next_whitewater(frame, mesh, points, earlier_moves)
        return self._trailed(made, earlier.chosen(earlier.kind == WAKE), frame)

    def _trailed(self, made: Made, earlier: Whitewater | None, frame: PlacedFrame) -> Made:
        """Add the wake, which goes on from its `earlier` cells, to what was made as for a tank."""
        lifetime = self.scene.settings.wake_lifetime
        before = max(frame.number - 1, 0)
        wake = None
        if earlier and lifetime:
            dt = float(on_frame(self.scene.intervals, before))
            wake = aged_wake(earlier, self._spectrum.drift(before, 0), dt, lifetime, self.units)
        return with_wake(wake, *made, frame.view, frame.solids, lifetime)


def _top_of(mesh: Surface, view: SeaView, solids: list[Collider]) -> Surface:
    """Cut a closed mesh down to its top, which ends on the waves at the window's rim."""
    units = view.units
    kind = np.asarray(mesh.kind)
    corners = mesh.triangles.T
    points = transform(units.from_world, mesh.vertices)
    inset = view.inset(points)
    is_drop = kind == DROP
    is_shown = (inset > 0) & (kind != WALL)
    is_cut = view.over_floor(points) < _UNDERSIDE
    is_kept = is_shown[corners[0]] | is_shown[corners[1]] | is_shown[corners[2]]
    is_kept &= ~(is_cut[corners[0]] | is_cut[corners[1]] | is_cut[corners[2]])
    is_used = is_drop & (inset > _DROPS_INSET) & ~is_cut
    is_used[mesh.triangles[is_kept]] = True
    points = points[is_used]
    triangles = (is_used.cumsum() - 1)[mesh.triangles[is_kept]]
    points[:, :2] = points[:, :2].clip(*view.window)
    is_drop = is_drop[is_used]
    of_sea = view.columns(transform(units.to_world, points), solids)
    waves = (of_sea["sea_level"] - units.to_world[2, 3]) / units.spacing
    added = points[:, 2] - waves
    points[~is_drop, 2] = (waves + view.fade(points) * added)[~is_drop]
    kept = {name: each[is_used] for name, each in SURFACE.as_stored(vars(mesh)).items()}
    kept |= of_sea | {"vertices": transform(units.to_world, points).astype(np.float32)}
    return replace(mesh, triangles=triangles.astype(np.int32), **kept)
