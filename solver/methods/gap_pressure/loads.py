"""Smoothing the loads that either device has found, from step to step."""

from ...definitions.arrays import Floats
from ...devices.step import BaseStep
from ...model.particles import State
from .parameters import GAP_RELAXATION

_GAP_LOADS = "gap_loads"


def apply_gap_loads(step: BaseStep, found: Floats | None) -> None:
    """Smooth the force and torque (s, 6) that were found, if any, and give the solids theirs."""
    loads = step.remembered(_GAP_LOADS, *step.solids.velocity.shape)
    if found is not None:
        loads += GAP_RELAXATION * (found - loads)
    step.solids.take(step.dt * loads)


def first_gap_loads(found: Floats) -> State:
    """Return what the first step is to remember of the loads that were found at the start."""
    return {_GAP_LOADS: GAP_RELAXATION * found}
