"""What a scene needs to know of its inflows."""

import math
from collections.abc import Iterator

import numpy as np

from ...errors import Problem
from ...model.description import Description
from ...model.feature import Feature
from ...parts import Inflow
from .parameters import DRAINED_SHARE

_NARROWEST = 1.5  # Spacings.


class Inflows(Feature):
    label = "inflows"
    brings_liquid = True

    def is_used(self, scene: Description) -> bool:
        return bool(scene.inflows)

    def check_parts(self, scene: Description) -> Iterator[Problem]:
        for inflow in scene.inflows:
            if fault := _fault_of(inflow):
                yield Problem(inflow.name, f'"{inflow.name}" {fault}')

    def check(self, scene: Description) -> Iterator[Problem]:
        for inflow in scene.inflows:
            if (width := math.sqrt(inflow.aperture.area)) < _NARROWEST * scene.spacing:
                cure = f"lower the spacing to {width / 3:.2g} m"
                message = f'Inflow "{inflow.name}" is so narrow that it will drip; {cure}'
                yield Problem(inflow.name, message, is_fatal=False)

    def later_volume(self, scene: Description) -> float:
        poured = sum(
            each.aperture.area * (scene.by_interval(each.speeds) * scene.intervals).sum()
            + each.aperture.area * each.speeds[0] * scene.settings.pre_roll
            for each in scene.inflows
        )
        has_exit = bool(scene.outflows or scene.settings.open_sides[:, :2].any())
        return float(min(poured, scene.tank.size.prod() * (DRAINED_SHARE if has_exit else 1)))

    def speeds(self, scene: Description) -> list[float]:
        return [float(each.speeds.max()) for each in scene.inflows]


def _fault_of(inflow: Inflow) -> str:
    if not (np.isfinite(inflow.speeds).all() and inflow.speeds.min() >= 0):
        return "has a speed that is negative or not a number; set it again"
    if not 0 <= inflow.whitewater_amount <= 100:
        return "has an amount of whitewater that is out of range; set it from 0 to 100"
    if not 0 < math.hypot(*inflow.direction) < math.inf:
        return "has no direction; give it one"
    if inflow.aperture.area < 1e-6 * inflow.mesh.area:
        return "is edge-on to its flow; pick another direction"
    return ""
