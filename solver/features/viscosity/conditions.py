"""How viscosity is divided between the explicit passes and the implicit solve."""

from ...devices.step import BaseStep


def explicit_viscosity(step: BaseStep) -> float:
    return 0.0 if step.conditions.is_viscosity_implicit else step.materials.viscosity
