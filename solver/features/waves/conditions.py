"""What a step is told of the wave absorber."""

from typing import NamedTuple

from ...definitions.arrays import Floats


class Absorber(NamedTuple):
    """Waves die out in zones at the tank's far end, of which each lane along their way has one."""

    axis: int  # of the waves' way. The lanes divide the tank evenly along the other level axis.
    half_width: float  # of the tank, across the lanes
    rate: float  # σ at the far wall, in 1/s
    ramps: Floats  # (lanes, 2) each a·x + b, which rises from 0 to 1 across its zone
