"""The liquid's characteristic length and speeds. They change slowly, and are found once a frame."""

import math
from typing import NamedTuple

from ..definitions.parameters import MIN_DEPTH
from .units import Units


class Scales(NamedTuple):
    depth: float  # of the liquid round the average particle
    rms_velocity: float  # about the mean
    wave_speed: float  # of long waves and capillary waves, in quadrature
    # U: wave speeds and the RMS velocity, in quadrature. It is also about the angular frequency at
    # which particles vibrate under pressure.
    characteristic_speed: float

    @property
    def fastest(self) -> float:
        return max(self.wave_speed, self.characteristic_speed)

    @classmethod
    def of(cls, units: Units, depth: float, rms_height: float, rms_velocity: float) -> "Scales":
        tension = max(units.materials.tension, units.materials.interface_tension)
        capillary = math.sqrt(2 * math.pi * tension)  # At a wavelength of one spacing.
        depth = max(depth, MIN_DEPTH)
        # The height is that of a pool whose particles are as spread as these.
        height = max(math.sqrt(12) * rms_height, MIN_DEPTH)
        return cls(
            depth,
            rms_velocity,
            math.sqrt(units.gravity.g * depth + capillary**2),
            math.sqrt(units.gravity.g * height + capillary**2 + rms_velocity**2),
        )
