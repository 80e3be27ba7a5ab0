"""Surface tension on the GPU."""

from ...devices.gpu.device.constants import SURFACE_SUMS
from ...devices.gpu.step import Step


def apply(step: Step) -> None:
    if step.materials.tension:
        step.queue.clear("sums", SURFACE_SUMS * step.count)
        step.each("find_normal")
        step.each("find_kick", step.materials.is_mixed)
        step.each("join_surface")
        step.each("sum_kicks")
        step.each("add_kick", step.materials.tension * step.dt)
