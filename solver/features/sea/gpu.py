"""The open sea's ghosts, which nothing moves, and its relaxation zone, on the GPU."""

from ...devices.gpu.step import Step
from .driver import OpenSea


def mark_ghosts(step: Step) -> None:
    if step.given(OpenSea):
        step.queue.run("mark_ghost", step.resident.particles.stored, step.materials.ghost)


def hold_ghosts(step: Step) -> None:
    if step.given(OpenSea):
        step.each("hold_ghost", step.gravity.vector * step.dt)


def relax(step: Step) -> None:
    for sea in step.given(OpenSea):
        step.queue.write("wave_motion", sea.nodes.motion)
        step.queue.write("wave_force", sea.nodes.force)
        record = sea.nodes.grid, tuple(sea.patch), tuple(sea.kept), sea.zone, sea.damping
        step.each("relax_in_sea", record, step.dt, step.materials.ghost)
