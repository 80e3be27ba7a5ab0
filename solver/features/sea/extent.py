"""The size of the patch, and of the relaxation zone along its sides."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...model.units import Units
from ...scene import Scene
from .lattice import PITCH
from .parameters import SEA_ZONE_SHARE
from .water import sea_level

# The patch's centre in a frame's statistics: metres from the tank's middle, along its axes.
CENTRE = ("patch_x", "patch_y")


class Extent:
    def __init__(self, scene: Scene, units: Units) -> None:
        size = np.append(scene.tank.size[:2], sea_level(scene) + scene.tank.size[2] / 2)
        self._counts = np.rint(size / units.spacing / PITCH).astype(int)
        self.size = self._counts * PITCH  # (3,) with the depth
        # Where the liquid is drawn to the waves' motion, ever more strongly towards each side.
        self.zone = SEA_ZONE_SHARE * np.sqrt(self.size[:2] * self.size[:2].min())

    def cells(self, centre: Floats) -> Ints:
        """Return the box of the lattice's cells whose middle is nearest to a place (2,)."""
        low = np.append(np.rint(centre / PITCH[:2] - self._counts[:2] / 2), -self._counts[2])
        return np.stack([low, low + self._counts]).astype(int)

    def into_zone(self, box: Floats, rest: Floats) -> Floats:
        """Return shares (n,), from 0 at the zone's inner edge to 1 at the side of a box (2, 3)."""
        x, y = (np.minimum(rest[:, k] - box[0, k], box[1, k] - rest[:, k]) for k in range(2))
        return (1 - np.minimum(x / self.zone[0], y / self.zone[1])).clip(0, 1)
