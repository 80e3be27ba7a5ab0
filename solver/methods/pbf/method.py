"""What the rest of the solver needs to know of PBF."""

from ...definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD
from ...devices.interface import Extremes
from ...model.method import Method
from ...model.scales import Scales
from .parameters import PBF_CFL, PBF_SOLID_CFL, PBF_VISCOUS_CFL, PBF_WARM_START, PBF_WAVE_CFL


class Pbf(Method):
    is_compressible = True
    pending_pressure = 1 - PBF_WARM_START

    def cfl_rate(
        self, scales: Scales, top: Extremes, solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        speed = max(top.speed, solid_speed, driven_speed)
        viscous_speed = self.units.materials.viscosity * PBF_WAVE_CFL
        is_viscous = viscous_speed > IMPLICIT_VISCOSITY_THRESHOLD * scales.wave_speed
        wave_cfl = PBF_VISCOUS_CFL if is_viscous else PBF_WAVE_CFL
        return max(speed / PBF_CFL, solid_speed / PBF_SOLID_CFL, scales.wave_speed / wave_cfl)
