"""What a scene needs to know of its wave maker."""

import math
from collections.abc import Iterator

from ...errors import Problem
from ...model.description import Description
from ...model.feature import Feature
from .theory import waves_of


class WaveMaker(Feature):
    label = "a wave maker"

    def is_used(self, scene: Description) -> bool:
        """Use the wave maker if waves are set, unless an open sea makes them."""
        return bool(scene.settings.wave_height) and not scene.settings.use_open_sea

    def check(self, scene: Description) -> Iterator[Problem]:
        name = scene.tank.name
        if not (waves := waves_of(scene)):
            cure = "give a mesh inside it the Liquid role"
            message = f'Domain "{name}" starts dry, so it makes no waves; {cure}'
            yield Problem(name, message, is_fatal=False)
        elif waves.gravity <= 0.9 * math.hypot(*scene.gravity):
            cure = "stand it upright, or set the wave height to 0"
            yield Problem(name, f'Waves need gravity towards the floor of "{name}"; {cure}')
        elif waves.stroke > (room := waves.longest_stroke(scene.tank.size)):
            height = 0.95 * scene.settings.wave_height * room / waves.stroke
            cure = f"shorten their period, or lower their height to {height:.2g} m"
            yield Problem(name, f'Domain "{name}" is too small for these waves; {cure}')
