"""The liquid's characteristic length and speeds. They change slowly, and are found once a frame."""

import math
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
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

    def under_forces(self, points: Floats, volume: float, g: Floats, forces: Floats) -> "Scales":
        """Raise the speeds by the pressure that forces add to that of the gravity `g` (3,).

        `forces` (n, 3) are accelerations at `points` (n, 3), each of which stands for a `volume`.
        """
        weight = np.broadcast_to(g, points.shape)
        lengths = np.cbrt(volume * np.arange(1, len(points) + 1)).clip(max=self.depth)
        added = _pressure(points, weight + forces, lengths) - _pressure(points, weight, lengths)
        speed = math.sqrt(max(added, 0.0))
        return self._replace(
            wave_speed=math.hypot(self.wave_speed, speed),
            characteristic_speed=math.hypot(self.characteristic_speed, speed),
        )


def _pressure(points: Floats, accelerations: Floats, lengths: Floats) -> float:
    """Estimate the pressure a·L that holds liquid against accelerations (n, 3).

    Their mean acts over the liquid's whole length, as gravity does. A pull inwards or a push
    outwards adds about twice the virial, |⟨a·x⟩|. A local force acts only over the liquid that
    feels it, so the k-th strongest counts over the k-th of the rising `lengths`.
    """
    offsets = points - points.mean(axis=0, dtype=float)
    uniform = math.sqrt(12) * np.einsum("ia,a->i", offsets, accelerations.mean(axis=0)).std()
    radial = 2 * abs(np.einsum("ia,ia->i", offsets, accelerations).mean())
    falling = np.sort(np.linalg.norm(accelerations, axis=1))[::-1]
    return float(max(uniform + radial, (falling * lengths).max()))
