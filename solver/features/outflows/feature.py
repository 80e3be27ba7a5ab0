"""What a scene needs to know of its outflows."""

from ...model.description import Description
from ...model.feature import Feature


class Outflows(Feature):
    label = "outflows or open sides"

    def is_used(self, scene: Description) -> bool:
        return bool(scene.outflows or scene.settings.open_sides.any())


FEATURE = Outflows()
