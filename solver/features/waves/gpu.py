"""The wave absorber on the GPU."""

import numpy as np

from ...devices.gpu.step import Step
from .driver import Absorber


def absorb(step: Step) -> None:
    for axis, half_width, rate, ramps in step.given(Absorber):
        step.queue.write("absorber_ramps", ramps.astype(np.float32))
        step.each("absorb_waves", axis, half_width, len(ramps), rate * step.dt)
