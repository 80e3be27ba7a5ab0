"""When vorticity confinement acts, on what grid, and how strongly."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats
from ...devices.step import BaseStep
from ...numerics.trilinear import Grid
from .parameters import (
    CONFINEMENT_CELLS_DEEP,
    CONFINEMENT_CFL,
    CONFINEMENT_MAX_FROUDE,
    CONFINEMENT_MIN_CELL,
    CONFINEMENT_RESTORING,
    CONFINEMENT_SATURATION,
    CONFINEMENT_SEA,
    CONFINEMENT_SEA_FROUDE,
)


class Confinement(NamedTuple):
    """ε is in two parts: one makes up for what the solver loses, and one raises a sea.

    Each fades out at a speed, which sets the sea's state and bounds it at any setting.
    """

    seconds: float  # for which it acts
    wave_speed: float  # √(g·depth)
    least_cell: float
    strengths: tuple[float, float]  # over the wave speed
    froudes: tuple[float, float]  # at which they end

    def grid(self, bounds: Floats, count: int) -> Grid:
        """Lay a grid round the box (2, 3) of so many particles, with a rim of empty nodes."""
        low, high = bounds
        cell = max(self.least_cell, ((high - low).prod() / count) ** (1 / 3))
        corner = (np.floor(low / cell) - 1) * cell
        return Grid.of(corner, cell, ((high - corner) / cell + 3.001).astype(int))


def confinement_due(step: BaseStep) -> Confinement | None:
    """Return the confinement if it is due. Its grid is coarse, so several steps share one."""
    pending = step.remembered("confinement_time")
    pending += step.dt
    setting = step.settings.vorticity
    wave_speed = math.sqrt(step.gravity.g * step.scales.depth)
    cell = max(step.scales.depth / CONFINEMENT_CELLS_DEEP, CONFINEMENT_MIN_CELL)
    seconds = float(pending)
    if not (setting and wave_speed and seconds >= CONFINEMENT_CFL * cell / wave_speed):
        return None
    pending.fill(0)
    sea = CONFINEMENT_SATURATION * math.tanh(setting / CONFINEMENT_SATURATION)
    strengths = CONFINEMENT_RESTORING * min(setting, 1.0), CONFINEMENT_SEA * sea * min(sea, 1)
    froudes = CONFINEMENT_MAX_FROUDE, CONFINEMENT_SEA_FROUDE * sea
    return Confinement(seconds, wave_speed, cell, strengths, froudes)
