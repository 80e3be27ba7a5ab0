"""What a scene needs to know of its force fields."""

import math
from collections.abc import Iterator

import numpy as np

from ...definitions.arrays import Floats
from ...errors import Problem
from ...model.checks import is_invertible
from ...model.description import Description
from ...model.feature import Feature
from ...parts import FIELD_VALUES, Field, Tank

_END, _RADIAL_END = FIELD_VALUES.index("end"), FIELD_VALUES.index("radial_end")


class ForceFields(Feature):
    label = "force fields"

    def is_used(self, scene: Description) -> bool:
        return bool(scene.fields)

    def far_parts(self, scene: Description) -> list[Field]:
        return [each for each in scene.fields if not field_may_act(each, scene.reach)]

    def check_parts(self, scene: Description) -> Iterator[Problem]:
        for field in scene.fields:
            if np.isnan(field.values).any() or not is_invertible(field.poses):
                message = f'"{field.name}" has a value that is no number; set it again'
                yield Problem(field.name, message)


def field_may_act(field: Field, tank: Tank) -> bool:
    """Tell whether a field can reach the tank. As in Blender, only its Max Distance bounds it."""
    radius = field_radius(field.shape, field.falloff, field.values)
    if field.carrier or radius == math.inf:
        return True
    return tank.comes_near(field.poses[:1, :3, 3], field.poses, radius)


def field_radius(shape: str, falloff: str, values: Floats) -> float:
    """Return how far from its origin a field acts, or infinity. `values` are a `Field`'s."""
    end, radial_end = (float(values[:, column].max()) for column in (_END, _RADIAL_END))
    if falloff == "TUBE":
        return math.hypot(end, radial_end)
    return end if (shape, falloff) == ("POINT", "SPHERE") else math.inf
