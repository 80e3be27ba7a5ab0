"""Vorticity confinement on the CPU."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.measures import measure_extremes
from ...devices.cpu.step import Step
from ...model.particles import Particles
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial
from ...numerics.simd.matrices import Matrix
from ...numerics.simd.vectors import Vec, double, length, vec
from ...numerics.trilinear import Grid, cell_corner, grid_cell
from .formulas import change_over_cell, confinement, curl_of
from .schedule import Confinement, confinement_due


def apply(step: Step) -> None:
    if (due := confinement_due(step)) and len(step.particles):
        _confine(step.particles, due)


def _confine(particles: Particles, due: Confinement) -> None:
    """Kick the particles, less the mean kick, so that the liquid gains no momentum."""
    position, velocity = particles.position, particles.velocity
    grid = due.grid(measure_extremes(particles).bounds, len(position))
    mass = np.zeros(np.prod(grid.shape))
    node_velocity, kick = np.zeros((2, len(mass), 3))
    _splat(position, velocity, grid, mass, node_velocity)
    filled = np.flatnonzero(mass)
    mean = node_velocity.sum(axis=0) / len(position)
    node_velocity[filled] /= mass[filled, None]
    _find_kicks(grid, filled, mass, node_velocity - mean, due, kick)
    kick -= np.einsum("n,na->a", mass, kick) / len(position)
    _interpolate(position, grid, kick, velocity)


@helper
def _difference(values: Floats, mass: Floats, node: int, stride: int) -> Vec:
    row = load(values, node - stride), load(values, node), load(values, node + stride)
    return change_over_cell(row, vec(mass[node - stride], mass[node], mass[node + stride]))


@helper
def _differences(grid: Grid, values: Floats, mass: Floats, node: int) -> Matrix:
    along_x = _difference(values, mass, node, grid.ny * grid.nz)
    along_y = _difference(values, mass, node, grid.nz)
    return along_x, along_y, _difference(values, mass, node, 1)


@serial
def _find_kicks(
    grid: Grid, filled: Ints, mass: Floats, velocity: Floats, due: Confinement, kick: Floats
) -> None:
    """Write the `kick` (m, 3) of each `filled` node, from its velocity about the mean."""
    size = np.zeros_like(velocity)  # |ω|, in the first column
    for node in filled:
        dx, dy, dz = _differences(grid, velocity, mass, node)
        store(kick, node, curl_of(dx, dy, dz, grid.pitch))
        size[node, 0] = length(load(kick, node))
    for node in filled:
        dx, dy, dz = _differences(grid, size, mass, node)
        gradient = vec(dx.x, dy.x, dz.x)
        froude = length(load(velocity, node)) / due.wave_speed
        found = confinement(load(kick, node), gradient, froude, due.strengths, due.froudes)
        store(kick, node, found * (due.wave_speed * due.seconds))


@serial
def _splat(position: Floats, velocity: Floats, grid: Grid, mass: Floats, momentum: Floats) -> None:
    """Sum each node's `mass` Σ_i w_i (m,) and `momentum` Σ_i w_i v_i (m, 3), for trilinear w."""
    for i in range(len(position)):
        cell = grid_cell(grid, double(load(position, i)), 0)
        v_i = double(load(velocity, i))
        for corner in range(8):
            node, weight = cell_corner(grid, cell, corner)
            store(momentum, node, load(momentum, node) + v_i * weight)
            mass[node] += weight


@parallel
def _interpolate(position: Floats, grid: Grid, kick: Floats, velocity: Floats) -> None:
    """Add Σ w·kick to each velocity, over the eight nodes round it, with the same weights."""
    for i in prange(len(position)):
        cell = grid_cell(grid, double(load(position, i)), 0)
        v_i = double(load(velocity, i))
        for corner in range(8):
            node, weight = cell_corner(grid, cell, corner)
            v_i += load(kick, node) * weight
        store(velocity, i, v_i)
