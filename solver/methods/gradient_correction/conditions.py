"""The numbers that the correction's passes are given, on either device."""

from ...devices.step import BaseStep
from .parameters import FLOWING_SPEED


def flowing_speed(step: BaseStep) -> float:
    """Above it, a particle starts to count as flowing, for the explicit gradient correction."""
    return FLOWING_SPEED * step.scales.characteristic_speed + 1e-9
