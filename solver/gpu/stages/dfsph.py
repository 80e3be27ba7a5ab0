"""Divergence-free SPH."""

from ...backend.coefficients import density_feedback, prediction
from ...definitions.parameters import (
    DFSPH_MAX_SWEEPS,
    DFSPH_MIN_SWEEPS,
    JACOBI_MOMENTUM,
    JACOBI_RELAXATION,
)
from ..step import Step
from ..sums import iterate
from .coupling import finish_sweep, request_impulses
from .sources import add_emission


def predict(step: Step) -> None:
    """Gravity, explicit viscosity and the last pressure. Later forces meet liquid in balance."""
    step.each("recall_impulses", step.dt)
    *numbers, tension = prediction(step)
    if step.units.is_mixed:
        step.each("find_interface", tension)
    step.each("find_stress", *numbers, step.units.is_mixed)
    step.each("add_stress", step.units.gravity * step.dt)
    step.each("take_velocity")


def solve_pressure(step: Step) -> None:
    queue, hints, dt = step.queue, step.resident.hints, step.dt
    weight, sweeps = dt / step.conditions.tolerance, range(DFSPH_MIN_SWEEPS, DFSPH_MAX_SWEEPS)
    step.each("find_source_term", density_feedback(step))
    add_emission(step, 1.0)
    if step.near.couplings:
        step.each("find_pressure_jacobians")
    queue.run("start_jacobi", 1, JACOBI_RELAXATION, JACOBI_MOMENTUM)

    def sweep() -> None:
        step.each("relax_fields", 1 / dt, weight)
        finish_sweep(step, 1 / dt, weight, 1.0, sweeps)
        step.each("push_fields")

    expected = hints.get("sweeps", DFSPH_MIN_SWEEPS)
    step.iterations, impulses = iterate(
        queue, "pressure", expected, sweep, lambda: request_impulses(step, 1.0)
    )
    hints["sweeps"] = step.iterations
    step.solids.take(impulses())
    step.each("read_fields", dt)
