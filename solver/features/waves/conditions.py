"""What a step is told of the wave absorber."""

from typing import NamedTuple

from ...definitions.arrays import Floats
from ...devices.step import BaseStep
from .parameters import ABSORBER_DAMPING


class Absorber(NamedTuple):
    """The zones at the tank's far end in which waves die out, one for each lane along their way."""

    axis: int  # of the waves' way. The lanes divide the tank evenly along the other level axis.
    frequency: float  # ω
    ramps: Floats  # (lanes, 2) each a·x + b, which rises from 0 to 1 across its zone


def absorption(step: BaseStep, absorber: Absorber) -> tuple[float, float]:
    """σ·dt at the far wall, and half of the width that the lanes divide."""
    half_width = float(step.units.half_tank[1 - absorber.axis])
    return ABSORBER_DAMPING * absorber.frequency * step.dt, half_width
