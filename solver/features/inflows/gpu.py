"""What inflows do to the particles that are at their openings, on the GPU."""

import numpy as np

from ...definitions.arrays import Flags, Ints
from ...devices.gpu.step import Step
from .driver import Nozzle


def steer_at_nozzles(step: Step) -> None:
    _at_each_nozzle(step, "steer", 1.0)


def add_emission(step: Step, scale: float) -> None:
    """Add `scale` times the dρ/dt of the liquid that is about to come out to the source terms."""
    _at_each_nozzle(step, "add_emission", scale)


def _at_each_nozzle(step: Step, kernel: str, scale: float) -> None:
    for pose, velocity, mask, size, speed in step.given(Nozzle):
        nozzle = tuple(pose), tuple(velocity.reshape(2, 3)), size, len(mask), speed * scale
        step.each(kernel, nozzle, mask=step.uploaded(f"mask {id(mask)}", mask, _bits))


def _bits(mask: Flags) -> Ints:
    return np.packbits(np.pad(mask.ravel(), (0, -mask.size % 32)), bitorder="little")
