"""The numbers that a step's passes are given. Every back end takes them from here.

Those that remember something are to be called once in a step.
"""

import math
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import (
    ABSORBER_DAMPING,
    DENSITY_FEEDBACK,
    DFSPH_SHORT_STEP,
    FLOWING_SPEED,
    GAP_RELAXATION,
    PBF_ARTIFICIAL_PRESSURE,
    PBF_DECOMPRESSION,
    PBF_SHORT_STEP,
    PBF_STEP_GROWTH,
    PBF_WARM_START,
    WALL_CORRECTION_MEMORY,
    WALL_CORRECTION_SPEEDS,
    XSPH_RATE,
    XSPH_VISCOSITY,
)
from ..model.particles import State
from .conditions import Absorber
from .step import BaseStep

# The share of the last pressure that has yet to act, when a method comes to implicit viscosity.
PENDING_PRESSURE = {"DFSPH": 0.0, "PBF": 1 - PBF_WARM_START, "WCSPH": 0.0}
_GAP_LOADS = "gap_loads"


class Prediction(NamedTuple):
    dt: float
    speed: float  # U
    viscosity: float  # ν, if it is explicit
    atmosphere: float  # its pressure
    at_walls: float  # the share of the correction that acts at solids other than free bodies
    interface_tension: float  # times dt


class Xsph(NamedTuple):
    """For each of the sweeps."""

    xsph: float  # c
    slip_damping: float  # dt²
    artificial_pressure: float  # k·dt


def explicit_viscosity(step: BaseStep) -> float:
    return 0.0 if step.conditions.is_viscosity_implicit else step.units.viscosity


def prediction(step: BaseStep) -> Prediction:
    """DFSPH's. Walls get no kernel correction in a pool at rest, where it would drive currents.

    That goes by the recent peak of the RMS velocity, as that of a standing wave passes through 0.
    """
    scales, peak = step.scales, step.remembered("peak_rms_velocity")
    speed, (still, moving) = scales.characteristic_speed + 1e-9, WALL_CORRECTION_SPEEDS
    fading = math.exp(-step.dt * step.units.g / (WALL_CORRECTION_MEMORY * speed))
    peak[...] = max(peak * fading, scales.rms_velocity)
    at_walls = float(np.interp(peak / speed, (still, moving), (0, 1)))
    viscosity, atmosphere = explicit_viscosity(step), step.units.atmosphere
    speed, tension = scales.characteristic_speed, step.units.interface_tension * step.dt
    return Prediction(step.dt, speed, viscosity, atmosphere, at_walls, tension)


def density_feedback(step: BaseStep) -> float:
    """β/dt. In slow motion, a share of the density error in each step would be a blast."""
    return DENSITY_FEEDBACK * min(1 / step.dt, step.scales.fastest / DFSPH_SHORT_STEP)


def xsph_sweeps(step: BaseStep) -> tuple[int, Xsph]:
    """As many as keep c under 1."""
    scales, dt = step.scales, step.dt
    rate = max(XSPH_RATE * scales.characteristic_speed, explicit_viscosity(step) / XSPH_VISCOSITY)
    sweeps = max(math.ceil(rate * dt), 1)
    artificial = PBF_ARTIFICIAL_PRESSURE * scales.fastest**2 * dt / sweeps
    return sweeps, Xsph(rate * dt / sweeps, dt * dt, artificial)


def pressure_kept(step: BaseStep) -> float:
    """In PBF. A very short step's pressure is mostly impacts, which a longer one lacks."""
    last_dt, dt = step.remembered("last_dt"), step.dt
    share = float(last_dt / dt) if 0 < last_dt < dt / PBF_STEP_GROWTH else 1.0
    last_dt[...] = dt
    return share


def decompression(step: BaseStep) -> tuple[float, float]:
    """The share of old compression that PBF undoes, and the most.

    What a long step left unsolved would otherwise be flung apart in a short one.
    """
    covered = step.scales.fastest * step.dt
    return min(covered / PBF_SHORT_STEP, 1.0), PBF_DECOMPRESSION * covered


def flowing_speed(step: BaseStep) -> float:
    """Above it, a particle starts to count as flowing, for the explicit gradient correction."""
    return FLOWING_SPEED * step.scales.characteristic_speed + 1e-9


def absorption(step: BaseStep, absorber: Absorber) -> tuple[float, float]:
    """σ·dt at the far wall, and half of the width that the lanes divide."""
    half_width = float(step.units.half_tank[1 - absorber.axis])
    return ABSORBER_DAMPING * absorber.frequency * step.dt, half_width


def apply_gap_loads(step: BaseStep, found: Floats | None) -> None:
    """Smooth the force and torque (s, 6) that were found, if any, and give the solids theirs."""
    loads = step.remembered(_GAP_LOADS, *step.solids.velocity.shape)
    if found is not None:
        loads += GAP_RELAXATION * (found - loads)
    step.solids.take(step.dt * loads)


def first_gap_loads(found: Floats) -> State:
    """What the first step is to remember."""
    return {_GAP_LOADS: GAP_RELAXATION * found}
