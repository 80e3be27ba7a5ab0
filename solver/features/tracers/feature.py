"""What a scene needs to know of its tracers."""

from ...model.description import Description
from ...model.feature import Feature


class Tracing(Feature):
    def is_used(self, scene: Description) -> bool:
        return scene.has_own_fluids or scene.settings.use_attributes
