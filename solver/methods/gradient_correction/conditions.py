"""The numbers that the correction's passes are given, on either device."""

from typing import NamedTuple

from ...devices.step import BaseStep
from .parameters import CORRECTION_AT_REST, CORRECTION_IN_FLOW, FLOWING_SPEED


class Strengths(NamedTuple):
    at_rest: float  # the share of p·dev(M) to take off, times dt
    in_flow: float
    flowing_speed: float  # above which a particle starts to count as flowing


def strengths(step: BaseStep, dt: float) -> Strengths:
    flowing_speed = FLOWING_SPEED * step.scales.characteristic_speed + 1e-9
    return Strengths(CORRECTION_AT_REST * dt, CORRECTION_IN_FLOW * dt, flowing_speed)
