"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds.
"""

import numpy as np

from ..cpu.backend import World
from ..cpu.methods import STEPS, dfsph

_STEPS = 320
_STIR = 0.7  # Of the liquid's pace.
_LAST_DAMPING = 0.1  # Of velocity in a step. It grows from nothing, to anneal the particles.
_SAG_DAMPING = 20.0


def is_pool(world: World) -> bool:
    """Whether the liquid is at rest on something, and free only along a level top."""
    if not world.units.weight or world.particles.velocity.any():
        return False
    near, height = world.survey(), world.heights()
    free = (near.density < 0.9) & (near.contacts.touched == 0)
    deep = height < height.max() - 1.5
    is_held_up = near.contacts.touched[height < height.min() + 0.5].mean(dtype=float) > 0.5
    return bool(is_held_up and (free & deep).sum() < 0.02 * (~deep).sum())


def settle(world: World, volume: float) -> None:
    particles, dice = world.particles, np.random.default_rng(0)
    _match(world, round(volume), dice)
    # Stirred, or its corners would stay crystals. Not near the top, where it would splash.
    height = world.heights()
    deep = height < height.max() - 2
    particles.velocity[deep, :3] = dice.normal(0, _STIR * world.pace, (deep.sum(), 3))
    for index in range(_STEPS):
        world.flow = world.pace * (1 - index / _STEPS) ** 3  # Only the last steps need be strict.
        dfsph.step(world, 1.0)
        particles.velocity[:, :3] *= 1 - _LAST_DAMPING * (index / _STEPS) ** 3
    particles.velocity.fill(0)
    if world.settings.method != "DFSPH":
        _sag(world)


def _match(world: World, count: int, dice: np.random.Generator) -> None:
    """Drop or double some inner particles, since a lattice seldom has just the right number."""
    inner, particles = np.flatnonzero(world.survey().contacts.touched == 0), world.particles
    everyone, lack = np.arange(len(particles), dtype=np.uint32), count - len(particles)
    chosen = dice.permutation(inner)[: min(abs(lack), len(inner) // 8)].astype(np.uint32)
    if lack > 0:
        particles.reorder(np.append(everyone, chosen))
        particles.position[len(everyone) :, :3] += 0.4
    else:
        particles.reorder(np.delete(everyone, chosen))


def _sag(world: World) -> None:
    """The other methods hold a pool up by compressing it. This damps that fall critically."""
    crossing = left = world.pace / world.units.weight  # Seconds for a wave to cover the depth.
    while left > 0:
        dt = STEPS[world.settings.method](world, left).dt
        world.particles.velocity[:, :3] /= 1 + _SAG_DAMPING * dt / crossing
        left -= dt
