"""DFSPH's time step, and the numbers that its passes are given on either device."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.parameters import BULK_CFL, SOLID_CFL
from ...devices.interface import Extremes
from ...devices.step import BaseStep
from ...model.method import Method
from ...model.scales import Scales
from . import parameters


class Dfsph(Method):
    max_displacement = parameters.MAX_DENSITY_DISPLACEMENT

    def cfl_rate(
        self, scales: Scales, top: Extremes, solid_speed: float = 0, driven_speed: float = 0
    ) -> float:
        driven = max(solid_speed / SOLID_CFL, driven_speed / BULK_CFL)
        return max(top.step_rate, driven, scales.characteristic_speed / parameters.DFSPH_WAVE_CFL)


class Prediction(NamedTuple):
    dt: float
    speed: float  # U
    viscosity: float  # ν, if it is explicit
    atmosphere: float  # its pressure
    at_walls: float  # the share of the correction that acts at solids other than free bodies
    interface_tension: float  # times dt


def prediction(step: BaseStep) -> Prediction:
    """Return the prediction's numbers. Walls get no kernel correction in a pool at rest.

    That goes by the recent peak of the RMS velocity, as that of a standing wave passes through 0.
    """
    peak = step.remembered("peak_rms_velocity")
    speed = step.scales.characteristic_speed
    fading = math.exp(
        -step.dt * step.gravity.g / (parameters.WALL_CORRECTION_MEMORY * (speed + 1e-9))
    )
    peak[...] = max(peak * fading, step.scales.rms_velocity)
    at_walls = float(np.interp(peak / (speed + 1e-9), parameters.WALL_CORRECTION_SPEEDS, (0, 1)))
    atmosphere = step.materials.atmosphere
    tension = step.materials.interface_tension * step.dt
    return Prediction(step.dt, speed, step.explicit_viscosity, atmosphere, at_walls, tension)


def density_feedback(step: BaseStep) -> float:
    """Return β/dt, but less in slow motion, where a share of the error in each step is a blast."""
    return parameters.DENSITY_FEEDBACK * min(
        1 / step.dt, step.scales.fastest / parameters.DFSPH_SHORT_STEP
    )


def tolerance(step: BaseStep) -> float:
    """Return the mean change of density in a step at which the divergence solve may stop."""
    share = step.conditions.tolerance_share
    return flow_tolerance(step.scales) if share is None else _share_of_tolerance(share)


def flow_tolerance(scales: Scales) -> float:
    """Return the tolerance. It is tighter in nearly still liquid, where a residual would show."""
    flowing = parameters.DFSPH_FLOWING * scales.characteristic_speed + 1e-9
    return _share_of_tolerance(scales.rms_velocity / flowing)


def _share_of_tolerance(share: float) -> float:
    return min(max(share, parameters.DFSPH_MIN_TOLERANCE_SHARE), 1.0) * parameters.DFSPH_TOLERANCE
