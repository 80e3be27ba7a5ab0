"""Force fields on the GPU."""

import numpy as np

from ...devices.gpu.device.constants import TOO_FAST
from ...devices.gpu.step import Step
from .conditions import ForceField
from .cpu import push_bodies


def apply(step: Step) -> None:
    dt = step.dt * step.settings.field_weight
    for form, frames, given in step.given(ForceField):
        values = np.minimum(given, TOO_FAST)
        falloffs = (*values[:5], values[5:8], values[8:])
        step.each("apply_field", tuple(form), tuple(frames), falloffs, step.units.spacing, dt)
    if step.boundaries.bodies:
        push_bodies(step)
