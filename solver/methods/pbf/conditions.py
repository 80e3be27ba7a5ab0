"""The numbers that PBF's passes are given, on either device."""

import math
from typing import NamedTuple

from ...devices.step import BaseStep
from .parameters import (
    PBF_ARTIFICIAL_PRESSURE,
    PBF_DECOMPRESSION,
    PBF_SHORT_STEP,
    PBF_STEP_GROWTH,
    XSPH_RATE,
    XSPH_VISCOSITY,
)


class Xsph(NamedTuple):
    """The coefficients of one sweep."""

    xsph: float  # c
    slip_damping: float  # dt²
    artificial_pressure: float  # k·dt


def xsph_sweeps(step: BaseStep) -> tuple[int, Xsph]:
    """Divide the step into as many sweeps as keep c under 1."""
    scales, dt = step.scales, step.dt
    rate = max(XSPH_RATE * scales.characteristic_speed, step.explicit_viscosity / XSPH_VISCOSITY)
    sweeps = max(math.ceil(rate * dt), 1)
    artificial = PBF_ARTIFICIAL_PRESSURE * scales.fastest**2 * dt / sweeps
    return sweeps, Xsph(rate * dt / sweeps, dt * dt, artificial)


def pressure_kept(step: BaseStep) -> float:
    """A very short step's pressure is mostly impacts, so a longer one keeps only a share of it."""
    last_dt, dt = step.remembered("last_dt"), step.dt
    share = float(last_dt / dt) if 0 < last_dt < dt / PBF_STEP_GROWTH else 1.0
    last_dt[...] = dt
    return share


def decompression(step: BaseStep) -> tuple[float, float]:
    """Return the share of old compression that the step undoes, and the most that it may undo.

    What a long step left unsolved would otherwise be flung apart in a short one.
    """
    covered = step.scales.fastest * step.dt
    return min(covered / PBF_SHORT_STEP, 1.0), PBF_DECOMPRESSION * covered
