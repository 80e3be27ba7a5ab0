"""The wave absorber: a sponge layer at the tank's far end."""

from ...definitions.arrays import Floats
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import formula, parallel, prange
from ...numerics.simd.vectors import Vec
from .driver import Absorber


def absorb(step: Step) -> None:
    for absorber in step.given(Absorber):
        _damp(absorber, absorber.rate * step.dt, step.particles.position, step.particles.velocity)


@formula
def absorber_lane(across: float, half_width: float, lanes: int) -> int:
    """Return which of the tank's even lanes holds a place that lies `across` from its middle."""
    return min(max(int((across / half_width + 1) / 2 * lanes), 0), lanes - 1)


@formula
def absorbed_velocity(v: Vec, along: float, ramp: tuple[float, float], damping: float) -> Vec:
    """Integrate dv/dt = −σ·s²·v implicitly. `damping` is σ·dt.

    s is the ramp at the place `along` the waves' way. It rises slowly, so little is reflected.
    """
    share = ramp[0] * along + ramp[1]
    return v / (1 + damping * share * share) if share > 0 else v


@parallel
def _damp(absorber: Absorber, damping: float, position: Floats, velocity: Floats) -> None:
    axis, half_width, _, ramps = absorber
    for i in prange(len(position)):
        lane = absorber_lane(position[i, 1 - axis], half_width, len(ramps))
        ramp = ramps[lane, 0], ramps[lane, 1]
        store(velocity, i, absorbed_velocity(load(velocity, i), position[i, axis], ramp, damping))
