"""Moving the solids and the particles to the end of a step."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import MAX_DENSITY_DISPLACEMENT
from ..simd.access import load, store
from ..simd.compiler import parallel, prange
from ..simd.vectors import length
from .boundaries.collisions import resolve_collisions, swept_between
from .step import Step, borrows_lane


@borrows_lane(position="whatever the array that replaces it held")
def move(step: Step) -> None:
    particles, before, target = step.particles, step.solids, step.displacement
    longest = 0.0 if target is None else MAX_DENSITY_DISPLACEMENT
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
