"""Vorticity confinement (Zhu et al.; Fedkiw et al. 2001), made the same at any size and spacing.

The acceleration is ε·(N × ω), with ω = ∇ × v and N = ∇|ω|/|∇|ω||. ε is a share of the speed of
long waves, √(g·depth). The curl is taken on a grid whose cells are a share of the depth: taken
among the particles, it would stir eddies that shrink with the spacing.
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.measures import measure_extremes
from ...devices.cpu.step import Step
from ...model.particles import Particles
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import helper, parallel, prange, serial
from ...numerics.simd.matrices import Matrix
from ...numerics.simd.vectors import Vec, cross, double, length, vec
from .conditions import Confinement, confinement_due


class Grid(NamedTuple):
    """Node (x, y, z) is number x + row·y + sheet·z. A rim of nodes holds no liquid."""

    corner: Floats  # (1, 3)
    cell: float
    row: int
    sheet: int


def apply(step: Step) -> None:
    if (due := confinement_due(step)) and len(step.particles):
        _confine(step.particles, due)


def _confine(particles: Particles, due: Confinement) -> None:
    """Kick the particles, less the mean kick, so that the liquid gains no momentum."""
    position, velocity = particles.position, particles.velocity
    corner, cell, (nx, ny, nz) = due.grid(measure_extremes(particles).bounds, len(position))
    grid, mass = Grid(corner[None], cell, nx, nx * ny), np.zeros(nx * ny * nz)
    node_velocity, kick = np.zeros((2, len(mass), 3))
    _splat(position, velocity, grid, mass, node_velocity)
    wet = np.flatnonzero(mass)
    mean = node_velocity.sum(axis=0) / len(position)
    node_velocity[wet] /= mass[wet, None]
    _find_confinement(grid, wet, mass, node_velocity, kick)
    froude = np.linalg.norm(node_velocity[wet] - mean, axis=1, keepdims=True) / due.wave_speed
    strengths = (1 - (froude / due.froudes) ** 2).clip(0) * due.strengths
    kick[wet] *= strengths.sum(axis=1, keepdims=True) * due.wave_speed * due.seconds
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
    along_x = _difference(values, mass, node, 1)
    along_y = _difference(values, mass, node, grid.row)
    return along_x, along_y, _difference(values, mass, node, grid.sheet)


@serial
def _find_confinement(
    grid: Grid, wet: Ints, mass: Floats, node_velocity: Floats, result: Floats
) -> None:
    """Write N × ω at the `wet` nodes."""
    size = np.zeros_like(node_velocity)  # |ω|, in the first column
    for node in wet:
        dx, dy, dz = _differences(grid, node_velocity, mass, node)
        curl = vec(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x) / grid.cell
        store(result, node, curl)
        size[node, 0] = length(curl)
    for node in wet:
        dx, dy, dz = _differences(grid, size, mass, node)
        gradient = vec(dx.x, dy.x, dz.x)
        store(result, node, cross(gradient, load(result, node)) / (length(gradient) + 1e-9))


@helper
def _locate(grid: Grid, point: Vec) -> tuple[int, Vec]:
    """Return the lowest node of a point's cell, and how far across the cell the point lies."""
    at = (point - load(grid.corner, 0)) * (1 / grid.cell)
    x, y, z = int(at.x), int(at.y), int(at.z)
    return x + grid.row * y + grid.sheet * z, vec(at.x - x, at.y - y, at.z - z)


@helper
def _corner(grid: Grid, across: Vec, which: int) -> tuple[int, float]:
    """Return the offset of one of a cell's eight nodes from its lowest, and its weight."""
    x, y, z = which & 1, which >> 1 & 1, which >> 2
    weight = abs((1 - x - across.x) * (1 - y - across.y) * (1 - z - across.z))
    return x + grid.row * y + grid.sheet * z, weight


@serial
def _splat(position: Floats, velocity: Floats, grid: Grid, mass: Floats, momentum: Floats) -> None:
    for i in range(len(position)):
        (lowest, across), v_i = _locate(grid, load(position, i)), double(load(velocity, i))
        for which in range(8):
            offset, weight = _corner(grid, across, which)
            store(momentum, lowest + offset, load(momentum, lowest + offset) + v_i * weight)
            mass[lowest + offset] += weight


@parallel
def _interpolate(position: Floats, grid: Grid, kick: Floats, velocity: Floats) -> None:
    for i in prange(len(position)):
        (lowest, across), v_i = _locate(grid, load(position, i)), double(load(velocity, i))
        for which in range(8):
            offset, weight = _corner(grid, across, which)
            v_i += load(kick, lowest + offset) * weight
        store(velocity, i, v_i)
