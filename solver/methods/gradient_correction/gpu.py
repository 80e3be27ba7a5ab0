"""The explicit gradient correction on the GPU."""

from ...devices.gpu.coupling import exchange
from ...devices.gpu.step import Step
from .formulas import strengths


def apply(step: Step) -> None:
    if step.near.couplings:
        step.queue.run("note_immersed", step.resident.solids.count)
        step.each("find_shear_stress", strengths(step, step.dt))
        step.each("add_shear_stress")
        step.queue.run("pose_shear_coupling", step.near.couplings)
        exchange(step)
