"""What the rest of the solver needs to know of WCSPH."""

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD
from ...devices.interface import Extremes
from ...model.method import Method
from ...model.scales import Scales
from ...stepping.time_step import UnstableError
from .parameters import SYNC_PERIOD, WCSPH_CFL, WCSPH_FIXED_MARGIN, WCSPH_MAX_MACH


class Wcsph(Method):
    cure = "lower the step size, or raise the sound speed"
    is_compressible = True
    correction_period = SYNC_PERIOD

    def cfl_rate(
        self, scales: Scales, top: Extremes, solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        speed = max(top.speed, solid_speed, driven_speed)
        acoustic = self.units.sound_speed / self.settings.courant
        if self.settings.time_stepping != "FIXED":
            return max(speed / WCSPH_CFL, acoustic, top.asked_rate)
        if speed > WCSPH_MAX_MACH * self.units.sound_speed:
            raise UnstableError
        return WCSPH_FIXED_MARGIN * acoustic

    def is_viscosity_implicit(self, dt: float) -> bool:
        """Decide by the acoustic time step, so that the answer is the same in each step."""
        per_step = self.units.materials.viscosity * self.settings.courant / self.units.sound_speed
        return per_step > IMPLICIT_VISCOSITY_THRESHOLD

    def sync_period(self, dt: float) -> int:
        is_individual = self.settings.time_stepping == "INDIVIDUAL"
        return SYNC_PERIOD if is_individual and not self.is_viscosity_implicit(dt) else 1

    def particle_steps(self, step_rate: Floats, dt: float) -> Floats | None:
        if self.settings.time_stepping != "INDIVIDUAL":
            return None
        multiple = 2 ** np.floor(-np.log2(np.where(step_rate, step_rate * dt, 1)))
        return dt * multiple.clip(1, SYNC_PERIOD)
