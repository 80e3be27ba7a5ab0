"""The CFL condition: how long a step may be, and how closely it is solved."""

import math

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import (
    DFSPH_CFL,
    DFSPH_FLOWING,
    DFSPH_MIN_TOLERANCE_SHARE,
    DFSPH_TOLERANCE,
    DFSPH_WAVE_CFL,
    IMPLICIT_VISCOSITY_THRESHOLD,
    MAX_STEPS_A_FRAME,
    PBF_CFL,
    PBF_SOLID_CFL,
    PBF_VISCOUS_CFL,
    PBF_WAVE_CFL,
    SOLID_CFL,
    SYNC_PERIOD,
    WCSPH_CFL,
    WCSPH_FIXED_MARGIN,
    WCSPH_MAX_MACH,
)
from ..devices.interface import Extremes
from ..model.scales import Scales
from ..model.units import Units
from ..settings import DomainSettings


class UnstableError(ArithmeticError):
    """Speeds have grown past what any step can follow."""


def cfl_rate(
    settings: DomainSettings,
    units: Units,
    scales: Scales,
    top: Extremes,
    solid_speed: float = 0,
    inflow_speed: float = 0,
) -> float:
    """The steps a second, 1/dt = speed / CFL number, for the speed that asks for most."""
    if top.speed == math.inf:
        raise UnstableError
    speed = max(top.speed, solid_speed, inflow_speed)
    if settings.method == "DFSPH":
        driven = max(solid_speed / SOLID_CFL, inflow_speed / DFSPH_CFL)
        return max(top.step_rate, driven, scales.characteristic_speed / DFSPH_WAVE_CFL)
    if settings.method == "PBF":
        wave = scales.wave_speed
        is_viscous = units.materials.viscosity * PBF_WAVE_CFL > IMPLICIT_VISCOSITY_THRESHOLD * wave
        wave_cfl = PBF_VISCOUS_CFL if is_viscous else PBF_WAVE_CFL
        return max(speed / PBF_CFL, solid_speed / PBF_SOLID_CFL, wave / wave_cfl)
    acoustic = units.sound_speed / settings.courant
    if settings.time_stepping != "FIXED":
        return max(speed / WCSPH_CFL, acoustic, top.step_rate)
    if speed > WCSPH_MAX_MACH * units.sound_speed:
        raise UnstableError
    return WCSPH_FIXED_MARGIN * acoustic


def dry_rate(scales: Scales, top_speed: float) -> float:
    """The steps a second while there is no liquid."""
    return max(top_speed, scales.characteristic_speed) / SOLID_CFL


def time_step(seconds: float, rate: float, refinement: float = 1.0) -> float:
    """The longest step that divides `seconds` evenly, at `refinement` times the rate or more."""
    if not seconds * rate <= MAX_STEPS_A_FRAME:
        raise UnstableError
    return seconds / max(math.ceil(seconds * rate * refinement), 1)


def individual_steps(step_rate: Floats, dt: float) -> Floats:
    """The steps that particles with these rates take, when the shortest is dt."""
    multiple = 2 ** np.floor(-np.log2(np.where(step_rate, step_rate * dt, 1)))
    return dt * multiple.clip(1, SYNC_PERIOD)


def pressure_tolerance(share: float) -> float:
    """This share of DFSPH's tolerance, within its limits."""
    return min(max(share, DFSPH_MIN_TOLERANCE_SHARE), 1.0) * DFSPH_TOLERANCE


def flow_tolerance(scales: Scales) -> float:
    """Tighter for liquid that is nearly still, in which the residual would show."""
    flowing = DFSPH_FLOWING * scales.characteristic_speed + 1e-9
    return pressure_tolerance(scales.rms_velocity / flowing)
