"""The wave absorber: a sponge layer at the tank's far end."""

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import ABSORBER_DAMPING, ABSORBER_MAX_SHARE
from ...simd.access import load, store
from ...simd.compiler import parallel, prange
from ..step import Step


def apply(step: Step) -> None:
    """The absorbing zone is one wavelength long, if that fits."""
    if waves := step.conditions.absorbed:
        half = step.units.half_tank[waves.axis]
        zone = min(waves.length / step.units.spacing, 2 * half * ABSORBER_MAX_SHARE)
        ramp = np.array([waves.heading / zone, 1 - half / zone])
        particles, damping = step.particles, ABSORBER_DAMPING * waves.frequency * step.dt
        _damp(particles.position, waves.axis, ramp, damping, particles.velocity)


@parallel
def _damp(position: Floats, axis: int, ramp: Floats, damping: float, velocity: Floats) -> None:
    """dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 across the zone, so little is reflected."""
    for i in prange(len(position)):
        share = ramp[0] * position[i, axis] + ramp[1]
        if share > 0:
            store(velocity, i, load(velocity, i) / (1 + damping * share * share))
