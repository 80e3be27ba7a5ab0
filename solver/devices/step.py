"""What the stages of one step share, on any back end."""

from typing import TypeVar

import numpy as np

from .. import stages
from ..definitions.arrays import Floats
from ..model.particles import State
from ..solids.boundaries import Boundaries
from .interface import Conditions, MoveSolids

Record = TypeVar("Record")


class BaseStep:
    def __init__(
        self, conditions: Conditions, boundaries: Boundaries, memory: State, move_solids: MoveSolids
    ) -> None:
        self.conditions = conditions
        self.dt = conditions.dt
        self.settings = conditions.method.settings
        self.method = conditions.method
        self.units = conditions.method.units
        self.gravity = self.units.gravity
        self.materials = self.units.materials
        self.is_viscosity_implicit = self.method.is_viscosity_implicit(self.dt)
        self.explicit_viscosity = 0.0 if self.is_viscosity_implicit else self.materials.viscosity
        self.scales = conditions.scales
        self.solids = conditions.solids
        self.boundaries = boundaries
        self.move_solids = move_solids
        self.iterations = 0
        self._memory = memory

    def run(self, device: str, count: int) -> None:
        """Run the stages that are due, in a step that starts with `count` particles."""
        for stage in stages.STAGES:
            is_due = self.settings.method in stage.methods and (count or stage.runs_dry)
            is_left_out = stage.is_driving and self.conditions.is_settling
            if is_due and not is_left_out and (function := stages.function_of(stage, device)):
                function(self)

    def given(self, kind: type[Record]) -> list[Record]:
        """Return the records of one kind that the drivers have given for this step."""
        return [each for each in self.conditions.records if isinstance(each, kind)]

    def remembered(self, name: str, *shape: int) -> Floats:
        """Return an array that starts as zeros, and lasts from step to step and across a resume."""
        if name not in self._memory:
            self._memory[name] = np.zeros(shape)
        return self._memory[name]
