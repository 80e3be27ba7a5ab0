"""The stages that every SPH method has, on the CPU."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.boundaries.collisions import resolve_collisions, swept_between
from ...devices.cpu.neighbourhood import Neighbourhood
from ...devices.cpu.step import Step, borrows_lane
from ...model.particles import Particles
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange, serial, signed
from .formulas import shortened


class Arrays(NamedTuple):
    """The arrays that most of the CPU's passes read, as one argument."""

    position: Floats  # (n, 4)
    velocity: Floats  # (n, 4)
    pressure: Floats  # (n,)
    density: Floats  # (n,)
    boundary: Floats  # (n, 4) Σ_s ∇λ_s, which is called b, and Σ_s λ_s
    touched: Ints  # (n,) how many solids each particle touches


def arrays_of(particles: Particles, near: Neighbourhood) -> Arrays:
    own = particles.position, particles.velocity, particles.pressure
    return Arrays(*own, near.density, near.contacts.total, near.contacts.touched)


@serial
def longest_row(row: Ints) -> int:
    longest = 0
    for i in range(len(row)):
        longest = max(longest, signed(row[i, 1]) - signed(row[i, 0]))
    return longest


@borrows_lane(position="whatever the array that replaces it held")
def move(step: Step) -> None:
    particles = step.particles
    target = np.zeros_like(particles.position) if step.displacement is None else step.displacement
    _advect(particles.position, particles.velocity, step.dt, target, step.method.max_displacement)
    before = step.solids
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
