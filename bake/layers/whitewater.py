"""Spray, foam and bubbles (Ihmsen, Akinci, Akinci & Teschner 2012).

A frame's points follow from the last frame's and from the liquid alone, so the cache is their
state. Speeds are measured in √(g·spacing), so a glass and a harbour need no tuning.
"""

import math
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.definitions.parameters import SUPPORT
from ...solver.geometry.mesh import transform
from ...solver.neighbours.search import Pairs
from ...solver.parts import on_frame
from ...solver.scene import Scene
from ...solver.simd.access import load, store
from ...solver.simd.compiler import helper, parallel, prange, routine
from ...solver.simd.vectors import Vec, dot, double, length
from ..cache import Whitewater
from .colliders import Collider, stop_at
from .liquid import FrameLiquid, PointGrid, key_at, run_beside, weight_at

SPRAY, FOAM, BUBBLE = range(3)
_BIRTHS = 24.0  # For each particle at full potential, in the time that it takes to fall a spacing.
_DRY, _SURFACE, _DEEP = 0.12, 0.42, 0.9  # The liquid's density at a point.
_RADII = (0.018, 0.05)  # Spacings.
_SLOW, _FAST = 0.8, 3.0  # Speeds at which liquid starts to make any, and makes the most.
_RISE = 0.6  # A bubble's speed.
_AGEING = np.array([1.0, 1.0, 0.3])  # By kind.


class Interval(NamedTuple):
    """From one frame to the next."""

    gravity: Floats  # (1, 3)
    rise: Floats  # (1, 3)
    dt: float


def advance_whitewater(
    earlier: Whitewater | None,
    liquid: FrameLiquid,
    before: list[Collider],
    solids: list[Collider],
    scene: Scene,
    index: int,
) -> Whitewater:
    """The points on a frame counted from 0. The solids stood `before` on the frame before it."""
    units, settings = liquid.units, scene.settings
    if earlier is None:
        none = np.empty((0, 3), np.float32)
        return Whitewater(none, none, np.empty(0, np.uint32), none[:, 0], none[:, 0])
    fall_speed = math.sqrt(units.g or 9.81 / units.spacing)
    dt, random = float(on_frame(scene.intervals, index - 1)), np.random.default_rng(index)
    life = earlier.life - dt * _AGEING[earlier.kind]
    start = transform(units.from_world, earlier.position[life > 0]).clip(*units.inside)
    velocity = earlier.velocity[life > 0] @ units.from_world[:3, :3].T
    life, size = life[life > 0], earlier.size[life > 0]
    interval = Interval(units.gravity[None], _RISE * fall_speed * units.up[None], dt)
    end, kind = start.copy(), np.empty(len(start), np.uint32)
    _carry(liquid.grid, liquid.velocity, interval, units.half_tank, end, velocity, kind)
    end = end.clip(*units.inside)
    for was, solid in zip(before, solids, strict=True):
        stop_at(solid, was.frames, start, end, velocity)

    rates = _potentials(liquid, fall_speed) * (
        _BIRTHS * settings.whitewater_amount * fall_speed * dt
    )
    rates *= min((settings.whitewater_cap - len(life)) / (rates.sum() + 1), 1)
    parents = np.arange(len(rates)).repeat(random.poisson(rates))[
        : settings.whitewater_cap - len(life)
    ]
    source, speed = (rows[parents, :3].astype(float) for rows in (liquid.position, liquid.velocity))
    scatter = random.normal(0, 0.35, source.shape)
    born = source + scatter + speed * dt * random.uniform(-0.5, 0.5, (len(parents), 1))
    speed += scatter * 0.25 * np.linalg.norm(speed, axis=1, keepdims=True)
    born = born.clip(*units.inside)
    for solid in solids:
        stop_at(solid, solid.frames, source, born, speed)
    position, velocity = np.vstack([end, born]), np.vstack([velocity, speed])
    kind = np.append(kind, np.full(len(parents), FOAM, np.uint32))
    life = np.append(life, settings.whitewater_lifetime * random.uniform(0.3, 1.7, len(parents)))
    size = np.append(size, units.spacing * random.uniform(*_RADII, len(parents)))

    outside = np.stack([position <= units.inside[0], position >= units.inside[1]], axis=1)
    kept = ~(outside & settings.open_sides).any(axis=(1, 2))
    velocity[outside.any(axis=1)] = 0
    world = liquid.in_world(position[kept], velocity[kept])
    return Whitewater(*world, kind[kept], life[kept], size[kept])


def _potentials(liquid: FrameLiquid, fall_speed: float) -> Floats:
    """(trapped air + wave crest) × kinetic energy, each from 0 to 1."""
    potential, pairs = np.empty(len(liquid.position)), liquid.search()[0]
    _find_potentials(
        liquid.position, liquid.velocity, pairs, liquid.units.half_tank, fall_speed, potential
    )
    return potential


@helper
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


@parallel
def _find_potentials(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    half: Floats,
    fall_speed: float,
    potential: Floats,
) -> None:
    for i in prange(len(position)):
        potential[i] = _potential(position, velocity, pairs, half, fall_speed, i)


@routine
def _potential(
    position: Floats, velocity: Floats, pairs: Pairs, half: Floats, fall_speed: float, i: int
) -> float:
    """Trapped air is Σ_j |v_ij| (1 − v̂_ij·x̂_ij)(1 − |x_ij|/h). A crest has few neighbours, and
    moves away from them. Both count only near the air.
    """
    row, other, _ = pairs
    x_i, v_i = double(load(position, i)), double(load(velocity, i))
    outward, trapped, density, shear, speed = x_i * 0.0, 0.0, 0.0, 0.0, length(v_i)
    for k in range(row[i, 0], row[i, 1] if speed > _SLOW * fall_speed else 0):
        x_ij, v_ij = x_i - load(position, other[k]), v_i - load(velocity, other[k])
        distance = length(x_ij)
        if distance > 0:
            nearness = 1 - distance / SUPPORT
            trapped += (length(v_ij) - dot(v_ij, x_ij) / distance) * nearness
            outward += x_ij * (nearness / distance)
            density, shear = density + weight_at(distance), max(shear, length(v_ij))
    gap = min(half[0] - abs(x_i.x), half[1] - abs(x_i.y), half[2] - abs(x_i.z))
    leads = gap > 1 and dot(v_i, outward) > 0.6 * speed * length(outward)
    crest = leads * _ramp(0.55 - density, 0.0, 0.2) * _ramp(shear / fall_speed, 0.3, 1.0)
    air = _ramp(trapped / fall_speed, 2.5, 10.0) * _ramp(0.69 - density, -0.02, 0.06)
    return (air + crest) * _ramp(speed / fall_speed, _SLOW, _FAST)


@routine
def _liquid_at(grid: PointGrid, velocity: Floats, at: Vec) -> tuple[float, Vec, Vec]:
    """The density, its gradient and the mean velocity."""
    key, density, gradient, mean = key_at(grid, at), 0.0, at * 0.0, at * 0.0
    for run in range(9):
        for j in run_beside(grid, key, run):
            away = at - load(grid.position, j)
            if dot(away, away) < SUPPORT**2:
                distance = length(away) + 1e-9
                weight = weight_at(distance)
                density, mean = density + weight, mean + double(load(velocity, j)) * weight
                gradient += away * ((weight_at(distance + 1e-3) - weight) * 1e3 / distance)
    return density, gradient, mean / (density + 1e-12)


@parallel
def _carry(
    grid: PointGrid,
    liquid_velocity: Floats,
    interval: Interval,
    half: Floats,
    position: Floats,
    velocity: Floats,
    kind: Ints,
) -> None:
    """Spray flies, foam rides on the surface, and bubbles rise through the liquid."""
    gravity, rise, dt = interval
    for i in prange(len(position)):
        start, old, fall = load(position, i), load(velocity, i), load(gravity, 0) * dt
        at = start + (old + fall * 0.5) * dt
        kind[i], new = SPRAY, old + fall
        if max(abs(at.x) - half[0], abs(at.y) - half[1], abs(at.z) - half[2]) < SUPPORT:
            density, gradient, mean = _liquid_at(grid, liquid_velocity, at)
            if density > _DRY:
                kind[i], new = (BUBBLE, mean + load(rise, 0)) if density > _DEEP else (FOAM, mean)
                # Beside a solid the density falls too, but only the air draws foam.
                is_afloat = density <= _DEEP and dot(gradient, load(rise, 0)) < 0
                lift = (_SURFACE - density) / max(dot(gradient, gradient), 0.25)
                at = start + (old + new) * (dt / 2) if density > _DEEP else at
                at += gradient * lift if is_afloat else load(rise, 0) * (dt * (density <= _DEEP))
        store(position, i, at)
        store(velocity, i, new)
