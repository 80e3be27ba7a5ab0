"""Divergence-free SPH on the GPU. `cpu.py` describes the method."""

from ...devices.gpu.coupling import finish_sweep, request_impulses
from ...devices.gpu.step import Step
from ...devices.gpu.sums import iterate
from ...features.inflows.gpu import add_emission
from .method import density_feedback, prediction, tolerance
from .parameters import DFSPH_MAX_SWEEPS, DFSPH_MIN_SWEEPS, JACOBI_MOMENTUM, JACOBI_RELAXATION


def predict(step: Step) -> None:
    step.each("recall_impulses", step.dt)
    step.each("find_stress", prediction(step), step.materials.is_mixed)
    step.each("add_stress", step.gravity.vector * step.dt)
    step.each("take_velocity")


def solve_pressure(step: Step) -> None:
    dt = step.dt
    weight = dt / tolerance(step)
    sweeps = range(DFSPH_MIN_SWEEPS, DFSPH_MAX_SWEEPS)
    step.each("find_source_term", density_feedback(step))
    add_emission(step, 1.0)
    if step.near.couplings:
        step.each("find_pressure_jacobians")
    step.queue.run("start_jacobi", 1, JACOBI_RELAXATION, JACOBI_MOMENTUM)

    def sweep() -> None:
        step.each("relax_projected", 1 / dt, weight)
        finish_sweep(step, 1 / dt, weight, 1.0, sweeps)
        step.each("push_projected")

    hints = step.resident.hints
    expected = hints.get("sweeps", DFSPH_MIN_SWEEPS)
    step.iterations, impulses = iterate(
        step.queue, "pressure", expected, sweep, lambda: request_impulses(step, 1.0)
    )
    hints["sweeps"] = step.iterations
    step.solids.take(impulses())
    step.each("read_projected", dt)
