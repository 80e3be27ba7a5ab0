"""How large the spacing is for this liquid, which decides how finely it breaks up."""

import math

from ..solver.model.units import Units
from ..solver.parts import Fluid

_MOST_DROPS = 12
_COARSE = 8.0  # Capillary lengths of spacing, past which drops grow only with its root.
# m/s. Water holds no air below about the first, however fine the spacing; and past the second it
# foams, however coarse.
_AERATION = (0.45, 0.9)
_BUBBLE = 0.3  # m/s, at which bubbles of some millimetres rise. Those in a glass are smaller.


class Scales:
    """A liquid's speeds and sizes of breakup. It takes SI units, and gives solver units."""

    def __init__(self, fluid: Fluid, viscosity: float, g: float, spacing: float) -> None:
        tension = max(fluid.surface_tension, 1e-3)
        self.fall_speed = math.sqrt(g / spacing)  # √(g·spacing)
        capillary_lengths = spacing * math.sqrt(fluid.density * g / tension)  # Water's is 2.7 mm.
        ohnesorge = viscosity / math.sqrt(fluid.density * tension * spacing)
        self.runniness = 1 / (1 + 3 * ohnesorge)
        coarseness = math.log(max(capillary_lengths, 1)) / math.log(10)
        self.breakup = min(coarseness, 1) * self.runniness  # 0 in a glass, and 1 from a bath up
        speed = self.fall_speed * spacing
        self.aeration_speed = min(max(speed, _AERATION[0]), _AERATION[1]) / spacing
        self.bubble_speed = min(0.9 * speed, _BUBBLE) * self.runniness / spacing
        self.drop_width = 1 - self.runniness * (1 - min(math.sqrt(_COARSE / capillary_lengths), 1))
        self.drops_a_particle = min(round(1 + (2 + 4 * coarseness) * self.runniness), _MOST_DROPS)

    @classmethod
    def of(cls, units: Units) -> "Scales":
        """Return the scales of the first of a scene's liquids."""
        materials = units.materials
        g = units.gravity.g * units.spacing or 9.81
        return cls(materials.first_fluid, materials.first_viscosity, g, units.spacing)
