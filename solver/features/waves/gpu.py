"""The wave absorber on the GPU."""

import numpy as np

from ...devices.gpu.step import Step
from .conditions import Absorber, absorption


def absorb(step: Step) -> None:
    for absorber in step.given(Absorber):
        step.queue.write("absorber_ramps", absorber.ramps.astype(np.float32))
        lanes = len(absorber.ramps)
        step.each("absorb_waves", absorber.axis, lanes, *absorption(step, absorber))
