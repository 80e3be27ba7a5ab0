"""Vorticity confinement (Zhu et al.; Fedkiw et al. 2001), made the same at any size and spacing.

The acceleration is U·(N × ω), with ω = ∇ × v and N = ∇|ω|/|∇|ω||. U is a share of the speed of
long waves, √(g·depth). The curl is taken on a grid whose cells are a share of the depth: taken
among the particles, it would stir eddies that shrink with the spacing.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...simd.access import load, store
from ...simd.compiler import helper, parallel, prange, serial
from ...simd.vectors import Vec, cross, double, length, maximum, minimum, vec
from ..backend import World

_CELLS_DEEP = 3.0
_FINEST_CELL = 2.0
_RESTORING, _FASTEST = 0.12, 2.0
_RAISING, _FROUDE = 1.0, 0.36  # For each unit of the setting.
_SATURATION = 4.0
_STRIDE = 0.3  # Cells that a long wave crosses between two kicks.


class Grid(NamedTuple):
    """Node (x, y, z) is number x + row·y + sheet·z. A rim of nodes holds no liquid."""

    corner: Floats  # (1, 3)
    cell: float
    row: int
    sheet: int


def confine(world: World, seconds: float) -> None:
    """Change the velocities by the confinement over some seconds. It adds no momentum."""
    position, velocity = world.particles.position, world.particles.velocity
    wave_speed = math.sqrt(world.units.weight * world.depth)
    low, high = _bounds(position)
    cell = max(_cell_size(world), ((high - low).prod() / len(position)) ** (1 / 3))
    corner = (np.floor(low / cell) - 1) * cell
    nx, ny, nz = ((high - corner) / cell + 3.001).astype(int)
    grid, mass = Grid(corner[None], cell, nx, nx * ny), np.zeros(nx * ny * nz)
    flow, kick = np.zeros((2, len(mass), 3))
    _splat(position, velocity, grid, mass, flow)
    wet = np.flatnonzero(mass)
    drift, flow[wet] = flow.sum(axis=0) / len(position), flow[wet] / mass[wet, None]
    _find_swirl(grid, wet, mass, flow, kick)
    froude = np.linalg.norm(flow[wet] - drift, axis=1, keepdims=True) / wave_speed
    kick[wet] *= _strength(world.settings.vorticity, froude) * wave_speed * seconds
    kick -= np.einsum("n,na->a", mass, kick) / len(position)
    _interpolate(position, grid, kick, velocity)


def kick_interval(world: World) -> float:
    """Seconds from one kick to the next; infinite if there are none."""
    if not (world.settings.vorticity and world.units.weight):
        return math.inf
    return _STRIDE * _cell_size(world) / math.sqrt(world.units.weight * world.depth)


def _strength(setting: float, froude: Floats) -> Floats:
    """U over √(g·depth), where the liquid moves at `froude` times that.

    One part makes up for what the solver loses, and one raises a sea. Each fades out at a speed,
    which sets the sea's state and bounds it at any setting.
    """
    sea = _SATURATION * math.tanh(setting / _SATURATION)
    restoring = _RESTORING * min(setting, 1) * (1 - (froude / _FASTEST) ** 2).clip(0)
    return restoring + _RAISING * sea * min(sea, 1) * (1 - (froude / (_FROUDE * sea)) ** 2).clip(0)


def _cell_size(world: World) -> float:
    return max(world.depth / _CELLS_DEEP, _FINEST_CELL)


@serial
def _bounds(position: Floats) -> tuple[Floats, Floats]:
    low = high = load(position, 0)
    for i in range(len(position)):
        low, high = minimum(low, load(position, i)), maximum(high, load(position, i))
    return np.array((low.x, low.y, low.z), np.float64), np.array(
        (high.x, high.y, high.z), np.float64
    )


@helper
def _slope(values: Floats, mass: Floats, node: int, stride: int) -> Vec:
    """The change of values (m, 3) over a cell. A difference counts where it lies in liquid."""
    before, after = min(mass[node], mass[node - stride]), min(mass[node], mass[node + stride])
    here = load(values, node)
    change = (here - load(values, node - stride)) * before + (
        load(values, node + stride) - here
    ) * after
    return change / (before + after + 1e-9)


@serial
def _find_swirl(grid: Grid, wet: Ints, mass: Floats, flow: Floats, swirl: Floats) -> None:
    """N × ω at the `wet` nodes."""
    size = np.zeros_like(flow)  # |ω|, in the first column
    for node in wet:
        dx, dy, dz = (
            _slope(flow, mass, node, 1),
            _slope(flow, mass, node, grid.row),
            _slope(flow, mass, node, grid.sheet),
        )
        curl = vec(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x) / grid.cell
        store(swirl, node, curl)
        size[node, 0] = length(curl)
    for node in wet:
        dx, dy, dz = (
            _slope(size, mass, node, 1),
            _slope(size, mass, node, grid.row),
            _slope(size, mass, node, grid.sheet),
        )
        uphill = vec(dx.x, dy.x, dz.x)
        store(swirl, node, cross(uphill, load(swirl, node)) / (length(uphill) + 1e-9))


@helper
def _locate(grid: Grid, point: Vec) -> tuple[int, Vec]:
    """The lowest node of a point's cell, and how far across the cell the point lies."""
    at = (point - load(grid.corner, 0)) * (1 / grid.cell)
    x, y, z = int(at.x), int(at.y), int(at.z)
    return x + grid.row * y + grid.sheet * z, vec(at.x - x, at.y - y, at.z - z)


@helper
def _corner(grid: Grid, across: Vec, which: int) -> tuple[int, float]:
    """How far on from a cell's lowest node one of its eight is, and its trilinear weight."""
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
