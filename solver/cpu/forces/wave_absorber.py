"""The far end of a sea, where the waves die out."""

import numpy as np

from ...definitions.arrays import Floats
from ...model.waves import Waves
from ...simd.access import load, store
from ...simd.compiler import parallel, prange
from ..backend import World

_LONGEST_BEACH = 0.35  # Of the tank. It is one wavelength if that fits.
_DAMPING = 2.0  # At the wall, times the waves' frequency.


def absorb(world: World, waves: Waves, dt: float) -> None:
    half = world.units.half_tank[waves.axis]
    beach = min(waves.length / world.units.spacing, 2 * half * _LONGEST_BEACH)
    ramp = np.array([waves.heading / beach, 1 - half / beach])
    particles, damping = world.particles, _DAMPING * waves.frequency * dt
    _damp(particles.position, waves.axis, ramp, damping, particles.velocity)


@parallel
def _damp(position: Floats, axis: int, ramp: Floats, damping: float, velocity: Floats) -> None:
    """dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 up the beach, so little is reflected."""
    for i in prange(len(position)):
        share = ramp[0] * position[i, axis] + ramp[1]
        if share > 0:
            store(velocity, i, load(velocity, i) / (1 + damping * share * share))
