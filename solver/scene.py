"""What is simulated: frozen, in SI units and world space, and free of Blender."""

from copy import copy
from dataclasses import dataclass

from .errors import refuse
from .model.arguments import checked_arguments
from .model.checks import find_problems
from .model.containers import with_fills
from .model.description import Description
from .parts import (  # noqa: F401 (Scripts import the parts from here.)
    Body,
    Camera,
    DiffuseParticles,
    Field,
    Fluid,
    Guide,
    Inflow,
    Joint,
    Liquid,
    Obstacle,
    Ocean,
    Outflow,
    RigidBody,
    Start,
    Subframes,
    Tank,
)


@dataclass(frozen=True, eq=False)
class Scene(Description):
    """Making one checks it, and raises `FlotsamError` if it cannot be simulated.

    `Description` declares its arguments.
    """

    def __post_init__(self) -> None:
        vars(self).update(checked_arguments(self))
        if self.tank.is_usable:
            vars(self).update(liquids=with_fills(self))
            # A copy is asked, so that nothing is cached before the arguments are complete.
            for feature in copy(self).features.values():
                vars(self).update(feature.completed(self))
        refuse(find_problems(self))
