"""Vorticity confinement (Zhu et al.; Fedkiw et al. 2001), made the same at any size and spacing.

The acceleration is U·(N × ω), with ω = ∇ × v and N = ∇|ω|/|∇|ω||. U is a share of the speed of
long waves, √(g·depth). The curl is taken on a grid whose cells are a share of the depth: taken
among the particles, it would stir eddies that shrink with the spacing.
"""

import math

import numpy as np

from .access import load, store
from .arrays import Floats
from .compiler import helper, parallel, prange, serial
from .vectors import Vec, double, vec
from .world import World

_CELLS_DEEP = 3.0
_FINEST_CELL = 2.0
_RESTORING, _FASTEST = 0.12, 2.0
_RAISING, _FROUDE = 1.0, 0.36  # For each unit of the setting.
_SATURATION = 4.0
_STRIDE = 0.3  # Cells that a long wave crosses between two kicks.


def confine(world: World, seconds: float) -> None:
    """Change the velocities by the confinement over some seconds. It adds no momentum."""
    particles, depth = world.particles, world.depth
    wave_speed = math.sqrt(world.units.weight * depth)
    low, high = _bounds(particles.position)
    cell = max(_cell_size(world), ((high - low).prod() / len(particles)) ** (1 / 3))
    corner = np.floor(low / cell) * cell
    nodes = np.zeros((*((high - corner) / cell + 2.001).astype(int), 4))
    _splat(particles.position, particles.velocity, corner, cell, nodes)
    mass = nodes[..., 3]
    flow = nodes[..., :3] / (mass[..., None] + 1e-9)
    slopes = _gradient(flow, mass) / cell
    curl = slopes[..., [1, 2, 0], [2, 0, 1]] - slopes[..., [2, 0, 1], [1, 2, 0]]
    uphill = _gradient(np.linalg.norm(curl, axis=-1, keepdims=True), mass)[..., 0]
    kick = np.cross(uphill, curl) / (np.linalg.norm(uphill, axis=-1, keepdims=True) + 1e-9)
    drift = nodes[..., :3].sum(axis=(0, 1, 2)) / mass.sum()
    froude = np.linalg.norm(flow - drift, axis=-1, keepdims=True) / wave_speed
    kick *= _strength(world.settings.vorticity, froude) * wave_speed * seconds
    kick -= np.einsum("xyz,xyza->a", mass, kick) / mass.sum()
    _interpolate(particles.position, corner, cell, kick, particles.velocity)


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


def _gradient(values: Floats, mass: Floats) -> Floats:
    """(x, y, z, 3, c), from values (x, y, z, c). A difference counts where it lies in liquid."""
    result = np.zeros((*mass.shape, 3, values.shape[-1]))
    for axis in range(3):
        line, weight, slope = (np.moveaxis(each, axis, 0) for each in (values, mass, result))
        shared = np.minimum(weight[1:], weight[:-1])[..., None]
        sums, weights = slope[..., axis, :], np.full((*weight.shape, 1), 1e-9)
        for side in (slice(1, None), slice(None, -1)):
            sums[side] += (line[1:] - line[:-1]) * shared
            weights[side] += shared
        sums /= weights
    return result


@serial
def _bounds(position: Floats) -> tuple[Floats, Floats]:
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for i in range(len(position)):
        for axis in range(3):
            low[axis], high[axis] = (
                min(low[axis], position[i, axis]),
                max(high[axis], position[i, axis]),
            )
    return low, high


@helper
def _node(at: Vec, which: int) -> tuple[int, int, int, float]:
    """One of the eight nodes round a point in grid units, and its trilinear weight."""
    x, y, z = int(at.x) + (which >> 2), int(at.y) + (which >> 1 & 1), int(at.z) + (which & 1)
    return x, y, z, (1 - abs(at.x - x)) * (1 - abs(at.y - y)) * (1 - abs(at.z - z))


@helper
def _on_grid(position: Floats, i: int, corner: Floats, cell: float) -> Vec:
    x, y, z = position[i, 0] - corner[0], position[i, 1] - corner[1], position[i, 2] - corner[2]
    return vec(x, y, z) / cell


@serial
def _splat(position: Floats, velocity: Floats, corner: Floats, cell: float, nodes: Floats) -> None:
    """Add each particle's momentum and mass to the nodes (x, y, z, 4)."""
    for i in range(len(position)):
        at = _on_grid(position, i, corner, cell)
        for which in range(8):
            x, y, z, weight = _node(at, which)
            for axis in range(3):
                nodes[x, y, z, axis] += weight * velocity[i, axis]
            nodes[x, y, z, 3] += weight


@parallel
def _interpolate(
    position: Floats, corner: Floats, cell: float, kick: Floats, velocity: Floats
) -> None:
    for i in prange(len(position)):
        at, v_i = _on_grid(position, i, corner, cell), double(load(velocity, i))
        for which in range(8):
            x, y, z, weight = _node(at, which)
            v_i += vec(kick[x, y, z, 0], kick[x, y, z, 1], kick[x, y, z, 2]) * weight
        store(velocity, i, v_i)
