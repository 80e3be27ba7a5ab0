"""Moving the solids and the particles to the end of a step."""

import numpy as np

from ...definitions.arrays import Floats
from ...devices.cpu.boundaries.collisions import resolve_collisions, swept_between
from ...devices.cpu.step import Step, borrows_lane
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange
from ...numerics.simd.vectors import length


@borrows_lane(position="whatever the array that replaces it held")
def move(step: Step) -> None:
    particles, before, target = step.particles, step.solids, step.displacement
    longest = step.method.max_displacement
    target = np.zeros_like(particles.position) if target is None else target
    _advect(particles.position, particles.velocity, step.dt, target, longest)
    step.solids = after = step.move_solids(before)
    swept = swept_between(before, after, step.boundaries, step.units.half_tank, step.dt)
    resolve_collisions(swept, particles.position, target, particles.velocity, after, step.fluid)
    particles.position = target


@parallel
def _advect(position: Floats, velocity: Floats, dt: float, target: Floats, longest: float) -> None:
    """x + v·dt + Δx, into `target` (n, 4). That holds Δx at first, which is cut to `longest`."""
    for i in prange(len(position)):
        end = load(position, i) + load(velocity, i) * dt
        if longest:
            end += load(target, i) * (longest / max(length(load(target, i)), longest))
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
