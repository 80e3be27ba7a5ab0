"""The wave absorber: a sponge layer at the tank's far end."""

from ...definitions.arrays import Floats
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange
from .conditions import Absorber, absorption


def absorb(step: Step) -> None:
    for absorber in step.given(Absorber):
        position, velocity = step.particles.position, step.particles.velocity
        _damp(position, absorber.axis, absorber.ramps, *absorption(step, absorber), velocity)


@parallel
def _damp(
    position: Floats, axis: int, ramps: Floats, damping: float, half_width: float, velocity: Floats
) -> None:
    """dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 across a zone, so little is reflected.

    `ramps` (lanes, 2) gives s in each lane from the position, in spacings. `damping` is σ·dt.
    """
    lanes = len(ramps)
    for i in prange(len(position)):
        across = (position[i, 1 - axis] / half_width + 1) / 2
        lane = min(max(int(across * lanes), 0), lanes - 1)
        share = ramps[lane, 0] * position[i, axis] + ramps[lane, 1]
        if share > 0:
            store(velocity, i, load(velocity, i) / (1 + damping * share * share))
