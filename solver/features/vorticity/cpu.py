"""Vorticity confinement (Zhu et al.; Fedkiw et al. 2001), made the same at any size and spacing.

The acceleration is ε·(N × ω), with ω = ∇ × v and N = ∇|ω|/|∇|ω||. ε is a share of the speed of
long waves, √(g·depth). The curl is taken on a grid whose cells are a share of the depth: taken
among the particles, it would stir eddies that shrink with the spacing.
"""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.measures import measure_extremes
from ...devices.cpu.step import Step
from ...model.particles import Particles
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial
from ...numerics.simd.matrices import Matrix
from ...numerics.simd.vectors import Vec, cross, double, length, vec
from ...numerics.trilinear import Grid, cell_corner, grid_cell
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
    _find_confinement(grid, filled, mass, node_velocity, kick)
    froude = np.linalg.norm(node_velocity[filled] - mean, axis=1, keepdims=True) / due.wave_speed
    strengths = (1 - (froude / due.froudes) ** 2).clip(0) * due.strengths
    kick[filled] *= strengths.sum(axis=1, keepdims=True) * due.wave_speed * due.seconds
    kick -= np.einsum("n,na->a", mass, kick) / len(position)
    _interpolate(position, grid, kick, velocity)


@helper
def _difference(values: Floats, mass: Floats, node: int, stride: int) -> Vec:
    """Return the change of values (m, 3) over a cell. Each side counts by the liquid it has."""
    before, after = min(mass[node], mass[node - stride]), min(mass[node], mass[node + stride])
    low, here, high = load(values, node - stride), load(values, node), load(values, node + stride)
    change = (here - low) * before + (high - here) * after
    return change / (before + after + 1e-9)


@helper
def _differences(grid: Grid, values: Floats, mass: Floats, node: int) -> Matrix:
    along_x = _difference(values, mass, node, grid.ny * grid.nz)
    along_y = _difference(values, mass, node, grid.nz)
    return along_x, along_y, _difference(values, mass, node, 1)


@serial
def _find_confinement(
    grid: Grid, filled: Ints, mass: Floats, node_velocity: Floats, result: Floats
) -> None:
    """Write N × ω at the `filled` nodes."""
    size = np.zeros_like(node_velocity)  # |ω|, in the first column
    for node in filled:
        dx, dy, dz = _differences(grid, node_velocity, mass, node)
        curl = vec(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x) / grid.pitch
        store(result, node, curl)
        size[node, 0] = length(curl)
    for node in filled:
        dx, dy, dz = _differences(grid, size, mass, node)
        gradient = vec(dx.x, dy.x, dz.x)
        store(result, node, cross(gradient, load(result, node)) / (length(gradient) + 1e-9))


@serial
def _splat(position: Floats, velocity: Floats, grid: Grid, mass: Floats, momentum: Floats) -> None:
    for i in range(len(position)):
        cell = grid_cell(grid, double(load(position, i)), 0)
        v_i = double(load(velocity, i))
        for corner in range(8):
            node, weight = cell_corner(grid, cell, corner)
            store(momentum, node, load(momentum, node) + v_i * weight)
            mass[node] += weight


@parallel
def _interpolate(position: Floats, grid: Grid, kick: Floats, velocity: Floats) -> None:
    for i in prange(len(position)):
        cell = grid_cell(grid, double(load(position, i)), 0)
        v_i = double(load(velocity, i))
        for corner in range(8):
            node, weight = cell_corner(grid, cell, corner)
            v_i += load(kick, node) * weight
        store(velocity, i, v_i)
