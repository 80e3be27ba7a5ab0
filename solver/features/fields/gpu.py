"""Force fields on the GPU."""

from ...devices.gpu.device.constants import TOO_FAST
from ...devices.gpu.step import Step
from .cpu import push_bodies
from .pushing import ForceField


def apply(step: Step) -> None:
    dt = step.dt * step.settings.field_weight
    for law, pose in step.given(ForceField):
        finite = tuple(min(each, TOO_FAST) for each in law)
        step.each("apply_field", finite, tuple(pose), step.units.spacing, dt)
    push_bodies(step)
