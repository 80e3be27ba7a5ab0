"""The wave absorber: a sponge layer at the tank's far end."""

from ...backend.coefficients import absorber
from ...definitions.arrays import Floats
from ...simd.access import load, store
from ...simd.compiler import parallel, prange
from ..step import Step


def apply(step: Step) -> None:
    if waves := step.conditions.absorbed:
        particles, (damping, ramp) = step.particles, absorber(step, waves)
        _damp(particles.position, waves.axis, ramp, damping, particles.velocity)


@parallel
def _damp(position: Floats, axis: int, ramp: Floats, damping: float, velocity: Floats) -> None:
    """dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 across the zone, so little is reflected."""
    for i in prange(len(position)):
        share = ramp[0] * position[i, axis] + ramp[1]
        if share > 0:
            store(velocity, i, load(velocity, i) / (1 + damping * share * share))
