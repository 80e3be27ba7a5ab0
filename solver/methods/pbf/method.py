"""PBF's time step, and the numbers that its passes are given on either device."""

import math
from typing import NamedTuple

from ...definitions.parameters import IMPLICIT_VISCOSITY_THRESHOLD
from ...devices.interface import Extremes
from ...devices.step import BaseStep
from ...model.method import Method
from ...model.scales import Scales
from . import parameters


class Pbf(Method):
    is_compressible = True
    pending_pressure = 1 - parameters.PBF_WARM_START

    def cfl_rate(
        self, scales: Scales, top: Extremes, solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        speed = max(top.speed, solid_speed, driven_speed)
        viscous_speed = self.units.materials.viscosity * parameters.PBF_WAVE_CFL
        is_viscous = viscous_speed > IMPLICIT_VISCOSITY_THRESHOLD * scales.wave_speed
        wave_cfl = parameters.PBF_VISCOUS_CFL if is_viscous else parameters.PBF_WAVE_CFL
        return max(
            speed / parameters.PBF_CFL,
            solid_speed / parameters.PBF_SOLID_CFL,
            scales.wave_speed / wave_cfl,
        )


class Xsph(NamedTuple):
    """The coefficients of one sweep."""

    xsph: float  # c
    slip_damping: float  # dt²
    artificial_pressure: float  # k·dt


def xsph_sweeps(step: BaseStep) -> tuple[int, Xsph]:
    """Divide the step into as many sweeps as keep c under 1."""
    scales = step.scales
    dt = step.dt
    rate = max(
        parameters.XSPH_RATE * scales.characteristic_speed,
        step.explicit_viscosity / parameters.XSPH_VISCOSITY,
    )
    sweeps = max(math.ceil(rate * dt), 1)
    artificial = parameters.PBF_ARTIFICIAL_PRESSURE * scales.fastest**2 * dt / sweeps
    return sweeps, Xsph(rate * dt / sweeps, dt * dt, artificial)


def pressure_kept(step: BaseStep) -> float:
    """Return the share of the last pressure to keep. A far shorter step's is mostly impacts."""
    last_dt = step.remembered("last_dt")
    dt = step.dt
    share = float(last_dt / dt) if 0 < last_dt < dt / parameters.PBF_STEP_GROWTH else 1.0
    last_dt[...] = dt
    return share


def decompression(step: BaseStep) -> tuple[float, float]:
    """Return the share of old compression that the step undoes, and the most that it may undo.

    What a long step left unsolved would otherwise be flung apart in a short one.
    """
    covered = step.scales.fastest * step.dt
    return min(covered / parameters.PBF_SHORT_STEP, 1.0), parameters.PBF_DECOMPRESSION * covered
