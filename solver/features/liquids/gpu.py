"""Where unlike liquids meet, on the GPU."""

from ...devices.gpu.step import Step


def find_interfaces(step: Step) -> None:
    if step.materials.is_mixed:
        step.each("find_interface", step.materials.interface_tension * step.dt)
