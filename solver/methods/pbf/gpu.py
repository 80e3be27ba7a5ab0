"""Position based fluids on the GPU. `cpu.py` describes the method."""

from ...devices.gpu.coupling import finish_sweep, request_impulses
from ...devices.gpu.step import Step
from ...features.inflows.gpu import add_emission
from .method import decompression, pressure_kept, xsph_sweeps
from .parameters import PBF_JACOBI_START, PBF_JACOBI_SWEEPS, PBF_REST_DENSITY, PBF_WARM_START


def predict(step: Step) -> None:
    sweeps, coefficients = xsph_sweeps(step)
    if (kept := pressure_kept(step)) < 1:
        step.each("scale_pressure", kept)
    dt = step.dt / sweeps
    for _ in range(sweeps):
        step.each("sweep_xsph", step.gravity.vector * dt, PBF_WARM_START * dt, coefficients)
        step.each("take_velocity")


def solve_constraints(step: Step) -> None:
    dt = step.dt
    sweeps = step.settings.iterations * PBF_JACOBI_SWEEPS
    step.each("find_target_density", dt, *decompression(step))
    add_emission(step, -dt * PBF_REST_DENSITY)
    step.each("predict_position", dt)
    step.near.touch_at("probes")
    step.queue.reserve("relaxed", step.count)
    step.each("warm_start_solids", dt)
    step.queue.run("start_jacobi", 1, *PBF_JACOBI_START)
    for _ in range(sweeps):
        step.each("relax_constraint")
        finish_sweep(step, 0.0, 1.0, dt, range(sweeps, sweeps))
        step.each("push_positions")
    step.each("read_positions", dt)
    step.iterations = sweeps
    step.solids.take(request_impulses(step, dt)())
