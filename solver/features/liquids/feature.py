"""What a scene needs to know of liquids that differ in more than colour."""

from collections.abc import Iterator

import numpy as np

from ...errors import Problem
from ...model.description import Description
from ...model.feature import Feature
from .parameters import MAX_DENSITY_CONTRAST


class UnlikeLiquids(Feature):
    label = "liquids that differ in more than color"

    def is_used(self, scene: Description) -> bool:
        return scene.is_mixed

    def check(self, scene: Description) -> Iterator[Problem]:
        densities = [each.density for each in scene.fluids]
        light, heavy = (scene.sources[pick(densities)].name for pick in (np.argmin, np.argmax))
        if max(densities) > MAX_DENSITY_CONTRAST * min(densities):
            fault = f'is over {MAX_DENSITY_CONTRAST:g} times as dense as "{light}"'
            yield Problem(heavy, f'"{heavy}" {fault}; bring their densities closer')
