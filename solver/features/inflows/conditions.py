"""What a step is told of the inflows."""

from typing import NamedTuple

from ...definitions.arrays import Flags, Floats


class Nozzle(NamedTuple):
    """It is an open inflow at the step's start, which pours along its Z."""

    pose: Floats  # (4, 3) with its origin at the mask's low corner
    velocity: Floats  # (1, 6) its own
    mask: Flags  # (x, y) a square of pixels that covers `size`
    size: Floats  # (2,)
    speed: float
