"""The numbers that DFSPH's passes are given, on either device."""

import math
from typing import NamedTuple

import numpy as np

from ...devices.step import BaseStep
from ...features.viscosity.conditions import explicit_viscosity
from .parameters import (
    DENSITY_FEEDBACK,
    DFSPH_SHORT_STEP,
    WALL_CORRECTION_MEMORY,
    WALL_CORRECTION_SPEEDS,
)


class Prediction(NamedTuple):
    dt: float
    speed: float  # U
    viscosity: float  # ν, if it is explicit
    atmosphere: float  # its pressure
    at_walls: float  # the share of the correction that acts at solids other than free bodies
    interface_tension: float  # times dt


def prediction(step: BaseStep) -> Prediction:
    """DFSPH's. Walls get no kernel correction in a pool at rest, where it would drive currents.

    That goes by the recent peak of the RMS velocity, as that of a standing wave passes through 0.
    """
    scales, peak = step.scales, step.remembered("peak_rms_velocity")
    speed, (still, moving) = scales.characteristic_speed + 1e-9, WALL_CORRECTION_SPEEDS
    fading = math.exp(-step.dt * step.gravity.g / (WALL_CORRECTION_MEMORY * speed))
    peak[...] = max(peak * fading, scales.rms_velocity)
    at_walls = float(np.interp(peak / speed, (still, moving), (0, 1)))
    viscosity, atmosphere = explicit_viscosity(step), step.materials.atmosphere
    speed, tension = scales.characteristic_speed, step.materials.interface_tension * step.dt
    return Prediction(step.dt, speed, viscosity, atmosphere, at_walls, tension)


def density_feedback(step: BaseStep) -> float:
    """β/dt. In slow motion, a share of the density error in each step would be a blast."""
    return DENSITY_FEEDBACK * min(1 / step.dt, step.scales.fastest / DFSPH_SHORT_STEP)
