"""The step while there is no liquid: only the solids move."""

from ...backend.interface import Step
from ..backend import World

_STRIDE = 0.4  # Spacings.


def step(world: World, seconds: float) -> Step:
    dt = world.step_within(seconds, max(world.top_speed(), world.pace) / _STRIDE)
    world.move(dt, world.solids.begin_step(dt), world.particles.position.copy())
    return Step(dt, 0.0, 1.0, 0)
