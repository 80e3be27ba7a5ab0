"""What is simulated: frozen, in SI units and world space, and free of Blender."""

from dataclasses import dataclass

from .errors import refuse
from .model.arguments import checked_arguments
from .model.checks import find_problems
from .model.containers import with_fills
from .model.description import Description
from .model.open_sea import with_sea
from .parts import (
    Body,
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

__all__ = [
    "Body",
    "DiffuseParticles",
    "Field",
    "Fluid",
    "Guide",
    "Inflow",
    "Joint",
    "Liquid",
    "Obstacle",
    "Ocean",
    "Outflow",
    "RigidBody",
    "Scene",
    "Start",
    "Subframes",
    "Tank",
]


@dataclass(frozen=True, eq=False)
class Scene(Description):
    """Making one checks it, and raises `FlotsamError` if it cannot be simulated.

    Its arguments are `tank`, `liquids`, `obstacles`, `bodies`, `settings`, `gravity`, `fps`,
    `inflows`, `outflows`, `joints`, `fields`, `time_scales`, `gravities`,
    `viscosities`, `color`, `ocean`, `followed`, `route`, `guides` and `start`.
    """

    def __post_init__(self) -> None:
        for name, value in checked_arguments(self).items():
            object.__setattr__(self, name, value)
        if self.tank.is_usable:
            object.__setattr__(self, "liquids", with_fills(self))
        if self.settings.use_open_sea and self.tank.is_usable:
            object.__setattr__(self, "liquids", with_sea(self))
        refuse(find_problems(self))
