"""What a step is told of the inflows."""

from typing import NamedTuple

from ...definitions.arrays import Flags, Floats


class Nozzle(NamedTuple):
    """An open inflow, at the step's start. It pours along its Z, from its mask's low corner."""

    frames: Floats  # (4, 3) as in `Placement`
    velocity: Floats  # (1, 6) its own
    mask: Flags  # (x, y)
    size: Floats  # (2,)
    speed: float
