"""Vorticity confinement on the GPU."""

import numpy as np

from ...devices.gpu.device.constants import NODE_SUMS
from ...devices.gpu.step import Step
from ...devices.gpu.sums import groups_of, reserve_partials
from .schedule import confinement_due

_SPLATTED_TOGETHER = 32  # Particles for each lane.


def apply(step: Step) -> None:
    if not ((due := confinement_due(step)) and step.count):
        return
    queue = step.queue
    top = step.resident.particles.extremes()
    if not np.isfinite(top.speed):
        return
    grid = due.grid(top.bounds, step.count)
    nodes = grid.nx * grid.ny * grid.nz
    queue.clear("sums", NODE_SUMS * nodes)
    queue.reserve("nodes", nodes)
    reserve_partials(queue, groups_of(nodes))
    runs = -(-step.count // _SPLATTED_TOGETHER)
    queue.run("splat_run", runs, grid, _SPLATTED_TOGETHER, step.count, due.wave_speed)
    queue.run("average_node", nodes)
    queue.run("find_total", 1, groups_of(nodes))
    queue.run("find_curl", nodes, grid)
    scale = due.wave_speed**2 * due.seconds
    queue.run("find_confinement", nodes, grid, due.strengths, due.froudes, scale)
    queue.run("find_total", 1, groups_of(nodes))
    step.each("add_confinement", grid)
