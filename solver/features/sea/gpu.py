"""The open sea's ghosts, which nothing moves, and its relaxation zone."""

from ...devices.gpu.step import Step
from .conditions import OpenSea


def mark_ghosts(step: Step) -> None:
    if step.given(OpenSea):
        step.queue.run("mark_ghost", step.resident.particles.stored, step.materials.ghost)


def hold_ghosts(step: Step) -> None:
    if step.given(OpenSea):
        step.each("hold_ghost", step.gravity.vector * step.dt)


def relax(step: Step) -> None:
    """Then remove the ghosts, and the liquid that has left the patch."""
    for sea in step.given(OpenSea):
        motion, force, corner, pitch, *counts = sea.nodes
        step.queue.write("wave_motion", motion)
        step.queue.write("wave_force", force)
        boxes, rates = (tuple(sea.patch), tuple(sea.kept)), (sea.damping, step.dt)
        grid = corner[0], pitch, counts
        step.each("relax_in_sea", grid, *boxes, sea.zone, *rates, step.materials.ghost)
