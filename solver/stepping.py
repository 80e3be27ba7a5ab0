"""What the methods share about time steps."""

import math
from typing import NamedTuple

MOST_STEPS_A_FRAME = 200_000


class UnstableError(ArithmeticError):
    """Speeds have grown past what any step can follow."""


class Step(NamedTuple):
    """What one step did."""

    dt: float
    compression: float  # the mean of max(ρ − 1, 0)
    active: float  # the share of particles updated
    iterations: int  # of the pressure solves


def even_step(seconds: float, rate: float) -> float:
    """The longest step that divides `seconds` evenly and takes at least `rate` steps a second."""
    if not seconds * rate <= MOST_STEPS_A_FRAME:
        raise UnstableError
    return seconds / max(math.ceil(seconds * rate), 1)
