"""The stages that every SPH method has, on the CPU."""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.collisions import resolve_collisions, swept_between
from ...devices.cpu.step import Step, borrows_lane
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange
from .formulas import shortened


@borrows_lane(position="whatever the array that replaces it held")
def move(step: Step) -> None:
    particles, before = step.particles, step.solids
    target = np.zeros_like(particles.position) if step.displacement is None else step.displacement
    _advect(particles.position, particles.velocity, step.dt, target, step.method.max_displacement)
    step.solids = after = step.move_solids(before)
    swept = swept_between(before, after, step.boundaries, step.units.half_tank, step.dt)
    resolve_collisions(swept, particles.position, target, particles.velocity, after, step.fluid)
    particles.position = target


@parallel
def _advect(position: Floats, velocity: Floats, dt: float, target: Floats, longest: float) -> None:
    """Put x + v·dt + Δx in `target` (n, 4). That holds Δx at first, which is cut to `longest`."""
    for i in prange(len(position)):
        end = load(position, i) + load(velocity, i) * dt
        if longest:
            end += shortened(load(target, i), longest)
        store(target, i, end)


def sort_particles(step: Step) -> None:
    # On every other individual step, few are active.
    step.neighbours.sort(step.particles, may_keep_cells=step.conditions.phase % 2 == 1)


def update_neighbours(step: Step) -> None:
    touching = ~step.is_ghost if step.materials.ghost else step.active
    step.near = step.neighbours.update(step.particles.position, step.active, step.solids, touching)


def damp(step: Step) -> None:
    if step.conditions.velocity_kept < 1:
        step.particles.velocity[:, :3] *= step.conditions.velocity_kept
