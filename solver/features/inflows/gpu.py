"""What inflows, outflows and the tank's open sides do to the particles that are there."""

import numpy as np
from numpy.typing import NDArray

from ...devices.gpu.step import Step
from .conditions import Nozzle


def steer_at_nozzles(step: Step) -> None:
    """Keep room for the next layers, which under water would close at once."""
    for frames, velocity, mask, size, speed in step.given(Nozzle):
        bits = step.uploaded(f"mask {id(mask)}", mask, _bits)
        motion = tuple(frames), tuple(velocity.reshape(2, 3))
        step.each("steer", *motion, size, len(mask), speed, mask=bits)


def add_emission(step: Step, scale: float) -> None:
    """Add `scale` times the dρ/dt of the liquid that is about to come out to the source terms."""
    for frames, _, mask, size, speed in step.given(Nozzle):
        bits = step.uploaded(f"mask {id(mask)}", mask, _bits)
        step.each("add_emission", tuple(frames), size, len(mask), speed * scale, mask=bits)


def _bits(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(np.pad(mask.ravel(), (0, -mask.size % 32)), bitorder="little")
