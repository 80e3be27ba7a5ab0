"""How large the spacing is for this liquid, which decides how finely it breaks up."""

import math
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.model.units import Units

_MOST_DROPS = 12
_COARSE = 8.0  # Capillary lengths of spacing, past which drops grow only with its root.
# m/s. Water holds no air below about the first, however fine the spacing; and past the second it
# foams, however coarse.
_AERATION = (0.45, 0.9)
_BUBBLE = 0.3  # m/s, at which bubbles of some millimetres rise. Those in a glass are smaller.


class Scales:
    """Among several liquids, the first sets them."""

    def __init__(self, units: Units) -> None:
        fluid = units.materials.first_fluid
        g, tension = units.gravity.g * units.spacing or 9.81, max(fluid.surface_tension, 1e-3)
        self.fall_speed = math.sqrt(g / units.spacing)  # √(g·spacing), in spacings a second
        # The spacing in capillary lengths, which are 2.7 mm for water; and Ohnesorge's number.
        self.capillary = units.spacing * math.sqrt(fluid.density * g / tension)
        ohnesorge = units.materials.first_viscosity / math.sqrt(
            fluid.density * tension * units.spacing
        )
        self.runniness = 1 / (1 + 3 * ohnesorge)
        coarseness = math.log(max(self.capillary, 1)) / math.log(10)
        self.breakup = min(coarseness, 1) * self.runniness  # 0 in a glass, and 1 from a bath up
        speed = self.fall_speed * units.spacing
        self.aeration_speed = min(max(speed, _AERATION[0]), _AERATION[1]) / units.spacing
        self.bubble_speed = min(0.9 * speed, _BUBBLE) * self.runniness / units.spacing
        self.drop_width = 1 - self.runniness * (1 - min(math.sqrt(_COARSE / self.capillary), 1))
        self.drops_a_particle = min(round(1 + (2 + 4 * coarseness) * self.runniness), _MOST_DROPS)


def draws(ids: Ints, count: int) -> Floats:
    """Normal deviates (n, count) that depend on the id alone, by SplitMix64 and Box & Muller."""
    bits: Any = ids.astype(np.uint64)[:, None] * np.uint64(256) + np.arange(count, dtype=np.uint64)
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    first, second = ((bits >> np.uint64(k) & np.uint64(2**32 - 1)) / 2**32 for k in (0, 32))
    return np.asarray(np.sqrt(-2 * np.log1p(-first)) * np.cos(2 * np.pi * second))
