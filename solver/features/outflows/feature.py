"""What a scene needs to know of its outflows."""

from ...model.description import Description
from ...model.feature import Feature
from ...parts import Outflow


class Outflows(Feature):
    label = "outflows or open sides"

    def is_used(self, scene: Description) -> bool:
        return bool(scene.outflows or scene.settings.open_sides.any())

    def far_parts(self, scene: Description) -> list[Outflow]:
        uncarried = (each for each in scene.outflows if not each.carrier)
        return [each for each in uncarried if not scene.reach.reaches(each.mesh, each.poses)]
