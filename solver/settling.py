"""Letting a pool come to rest before the first frame.

A lattice is not how particles lie under pressure, and it leaves gaps along curved walls. Started
from one, still water would shiver for seconds.
"""

from .methods import dfsph
from .world import World

_STEPS = 300
_LAST_DAMPING = 0.08  # Of velocity in a step. It grows from nothing, to anneal the particles.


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
