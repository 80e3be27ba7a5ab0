"""How viscosity is divided between the explicit passes and the implicit solve."""

from ...definitions.parameters import PBF_WARM_START
from ...devices.step import BaseStep

# The share of the last pressure that has yet to act, when a method comes to implicit viscosity.
PENDING_PRESSURE = {"DFSPH": 0.0, "PBF": 1 - PBF_WARM_START, "WCSPH": 0.0}


def explicit_viscosity(step: BaseStep) -> float:
    return 0.0 if step.conditions.is_viscosity_implicit else step.materials.viscosity
