"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds.
"""

from .methods import STEPS, dfsph
from .world import World

_STEPS = 300
_LAST_DAMPING = 0.08  # Of velocity in a step. It grows from nothing, to anneal the particles.
_SAG_DAMPING = 20.0


def is_pool(world: World) -> bool:
    """Whether the liquid is at rest, and free only along a level top."""
    if not world.units.weight or world.particles.velocity.any():
        return False
    near, height = world.survey(), world.heights()
    free = (near.density < 0.9) & (near.contacts.touched == 0)
    deep = height < height.max() - 1.5
    return bool((free & deep).sum() < 0.02 * (~deep).sum())


def settle(world: World) -> None:
    particles = world.particles
    for index in range(_STEPS):
        dfsph.step(world, 1.0)
        particles.velocity[:, :3] *= 1 - _LAST_DAMPING * index / _STEPS
    particles.velocity.fill(0)
    if world.settings.method != "DFSPH":
        _sag(world)


def _sag(world: World) -> None:
    """The other methods hold a pool up by compressing it. This damps that fall critically."""
    crossing = left = world.pace / world.units.weight  # Seconds for a wave to cover the depth.
    while left > 0:
        dt = STEPS[world.settings.method](world, left).dt
        world.particles.velocity[:, :3] /= 1 + _SAG_DAMPING * dt / crossing
        left -= dt
