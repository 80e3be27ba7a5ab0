"""What the stages of one step share, on any back end."""

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np

from ..definitions.arrays import Floats
from ..model.particles import State
from ..solids.boundaries import Boundaries
from .conditions import Conditions
from .interface import MoveSolids

# When a stage of a pipeline runs.
DFSPH, WCSPH, PBF = {"DFSPH"}, {"WCSPH"}, {"PBF"}
LIQUID = DFSPH | WCSPH | PBF
ALWAYS = LIQUID | {"DRY"}  # Also while there are no particles.
DRIVING = {"DRIVING"}  # Marks a force that sets liquid moving, so a pool settles without it.


class BaseStep:
    def __init__(
        self, conditions: Conditions, boundaries: Boundaries, memory: State, move_solids: MoveSolids
    ) -> None:
        self.conditions, self.boundaries = conditions, boundaries
        self._memory, self.move_solids = memory, move_solids
        self.dt, self.settings, self.units = conditions.dt, conditions.settings, conditions.units
        self.scales, self.solids = conditions.scales, conditions.solids
        self.iterations = 0

    def run(self, stages: Iterable[tuple[Callable[[Self], None], set[str]]], count: int) -> None:
        """Those that are due, in a step that starts with `count` particles."""
        method = self.settings.method if count else "DRY"
        for stage, when in stages:
            if method in when and not (self.conditions.is_settling and when & DRIVING):
                stage(self)

    def remembered(self, name: str, *shape: int) -> Floats:
        """An array that starts as zeros, and lasts from step to step and across a resume."""
        if name not in self._memory:
            self._memory[name] = np.zeros(shape)
        return self._memory[name]
