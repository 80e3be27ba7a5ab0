"""Choosing a step's length. Each method has a CFL condition of its own, in its `method.py`."""

import math

from ..definitions.parameters import MAX_STEPS_A_FRAME
from ..devices.interface import Backend, Extremes


class UnstableError(ArithmeticError):
    """Speeds have grown past what any step can follow."""


def finite_extremes(backend: Backend) -> Extremes:
    top = backend.extremes()
    if not math.isfinite(top.speed):
        raise UnstableError
    return top


def time_step(seconds: float, rate: float, refinement: float = 1.0) -> float:
    """Return the longest step that divides `seconds` evenly, at `refinement` times the rate."""
    if not seconds * rate <= MAX_STEPS_A_FRAME:
        raise UnstableError
    return seconds / max(math.ceil(seconds * rate * refinement), 1)
