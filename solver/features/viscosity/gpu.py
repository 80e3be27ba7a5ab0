"""Implicit viscosity on the GPU."""

from ...devices.gpu.step import Step
from ...devices.gpu.sums import groups_of, iterate


def apply(step: Step) -> None:
    """Solve for the viscosity. It includes the pending pressure, or walls would hold a pool up."""
    if not step.is_viscosity_implicit:
        return
    queue = step.queue
    partials = groups_of(step.count)
    diffusion = step.materials.viscosity * step.dt
    if pending := step.method.pending_pressure * step.dt:
        step.each("add_pressure", pending)
    step.each("recall_viscosity", step.materials.is_mixed)
    step.each("start_viscosity", diffusion)
    queue.run("judge_residual", 1, partials)

    def descend() -> None:
        step.each("multiply_direction", diffusion)
        queue.run("find_step_length", 1, partials)
        step.each("descend")
        queue.run("judge_residual", 1, partials)
        step.each("turn_direction")

    hints = step.resident.hints
    hints["descents"], _ = iterate(queue, "viscosity", hints.get("descents", 1), descend, list)
    if pending:
        step.each("add_pressure", -pending)
