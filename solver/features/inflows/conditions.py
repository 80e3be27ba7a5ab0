"""What a step is told of the inflows."""

from typing import NamedTuple

from ...definitions.arrays import Flags, Floats


class Nozzle(NamedTuple):
    """An open inflow, as it stands at the step's start. It pours along its Z."""

    pose: Floats  # (4, 3) with its origin at the mask's low corner
    velocity: Floats  # (1, 6) its own
    mask: Flags  # (x, y) a square of pixels that covers `size`
    size: Floats  # (2,)
    speed: float
