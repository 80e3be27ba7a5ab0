"""The part of a patch that is shown on a frame, and the waves that it fades into."""

from typing import Any

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.features.sea.extent import CENTRE, Extent
from ....solver.features.sea.grid import WaveGrid, carry, rest_positions, surface_heights
from ....solver.features.sea.spectrum import Spectrum
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ..colliders import Collider, nearest_walls
from ..liquid import ramps

_INSET = 2.2  # Spacings: the patch moves in whole cells, and its mesh has rounded edges.
_FADING = 0.75  # The liquid fades into the waves over this share of the relaxation zone.
_NEAR = 5.0  # Spacings from a solid, within which its waterline is to stay as it was simulated.


class SeaView:
    """The window of a patch on the frame `index`, counted from 0. It is in solver units."""

    def __init__(
        self, spectrum: Spectrum, extent: Extent, units: Units, index: int, stats: dict[str, float]
    ) -> None:
        self.units = units
        self.level = spectrum.level
        self.drift = spectrum.drift(index, 0.0)
        centre = np.array([stats[name] for name in CENTRE]) / units.spacing
        low, high = centre - extent.size[:2] / 2, centre + extent.size[:2] / 2
        box = np.array([[*low - 2, self.level - extent.size[2] - 2], [*high + 2, self.level]])
        self._nodes = WaveGrid(spectrum, box, index, 0.0).at(0.0)
        self._depth = extent.size[2]
        self._width = _FADING * extent.zone
        # The waves bend its sides, so this is the rectangle (2, 2) within them.
        self.window = np.stack([low + _INSET, high - _INSET])
        edges = np.linspace(low + _INSET, high - _INSET, 200)
        for axis, side in np.ndindex(2, 2):
            rest_position = np.column_stack([edges, np.full(len(edges), self.level)])
            rest_position[:, axis] = edges[-side, axis]
            moved = carry(self._nodes, rest_position)[0][:, axis]
            self.window[side, axis] = moved.min() if side else moved.max()

    def inset(self, points: Floats) -> Floats:
        """Return how far points are within the window, in widths of the fade, or less than 0."""
        low, high = self.window
        x, y = (np.minimum(points[:, k] - low[k], high[k] - points[:, k]) for k in range(2))
        return np.minimum(x / self._width[0], y / self._width[1])

    def fade(self, points: Floats) -> Floats:
        """Return 0 for points at the window's rim, and 1 where all is as it was simulated."""
        return smoothstep(self.inset(points).clip(0, 1))

    def over_floor(self, points: Floats) -> Floats:
        return rest_positions(self._nodes, points)[:, 2] - self.level + self._depth

    def columns(self, world: Floats, solids: list[Collider]) -> dict[str, Any]:
        """Return `sea_level` and `sea_share`, with which Blender adds an ocean's shorter waves."""
        points = transform(self.units.from_world, world)
        heights = surface_heights(self._nodes, points, self.level)
        level = self.units.to_world[2, 3] + self.units.spacing * heights
        gap = nearest_walls(solids, self.units.half_tank, points, _NEAR)[0]
        share = smoothstep(ramps(gap, 0.5, _NEAR))
        return {"sea_level": level.astype(np.float32), "sea_share": share.astype(np.float32)}


def smoothstep(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)
