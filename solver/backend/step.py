"""What the stages of one step share, on any back end."""

import numpy as np

from ..definitions.arrays import Floats
from ..model.particles import State
from ..solids.boundaries import Boundaries
from .conditions import Conditions
from .interface import MoveSolids


class BaseStep:
    def __init__(
        self, conditions: Conditions, boundaries: Boundaries, memory: State, move_solids: MoveSolids
    ) -> None:
        self.conditions, self.boundaries = conditions, boundaries
        self._memory, self.move_solids = memory, move_solids
        self.dt, self.settings, self.units = conditions.dt, conditions.settings, conditions.units
        self.scales, self.solids = conditions.scales, conditions.solids
        self.iterations = 0

    def remembered(self, name: str, *shape: int) -> Floats:
        """An array that starts as zeros, and lasts from step to step and across a resume."""
        if name not in self._memory:
            self._memory[name] = np.zeros(shape)
        return self._memory[name]
