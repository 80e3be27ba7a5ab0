"""What the rest of the solver needs to know of DFSPH."""

from ...definitions.parameters import BULK_CFL, SOLID_CFL
from ...devices.interface import Extremes
from ...model.method import Method
from ...model.scales import Scales
from .parameters import DFSPH_WAVE_CFL, MAX_DENSITY_DISPLACEMENT


class Dfsph(Method):
    max_displacement = MAX_DENSITY_DISPLACEMENT

    def cfl_rate(
        self, scales: Scales, top: Extremes, solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        driven = max(solid_speed / SOLID_CFL, driven_speed / BULK_CFL)
        return max(top.step_rate, driven, scales.characteristic_speed / DFSPH_WAVE_CFL)
