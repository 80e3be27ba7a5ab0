"""What the methods share about time steps."""

from typing import NamedTuple


class UnstableError(ArithmeticError):
    """Speeds have grown past what any step can follow."""


class Step(NamedTuple):
    """What one step did."""

    dt: float
    compression: float  # the mean of max(ρ − 1, 0)
    active: float  # the share of particles updated
    iterations: int  # of the pressure solves
