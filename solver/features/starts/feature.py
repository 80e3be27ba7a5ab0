"""What a scene needs to know of the frame that it starts from."""

from collections.abc import Iterator

import numpy as np

from ...errors import Problem
from ...model.description import Description
from ...model.feature import Feature


class Starts(Feature):
    label = "a start from another bake"
    brings_liquid = True

    def is_used(self, scene: Description) -> bool:
        return scene.start is not None

    def check_parts(self, scene: Description) -> Iterator[Problem]:
        assert scene.start
        cure = "start from the frame again"
        if not (0 < scene.start.spacing < np.inf and _is_finite(scene.start)):
            yield Problem("Start", f'In "Start", a value is not a usable number; {cure}')
        elif points := scene.start.whitewater:
            has_kinds = points.kind.dtype.kind in "iu" and np.isin(points.kind, range(4)).all()
            if not (has_kinds and _is_finite(points)):
                yield Problem("Start", f'In "Start", whitewater has an unusable value; {cure}')

    def seconds_before(self, scene: Description) -> float:
        return scene.start.seconds if scene.start else 0.0

    def first_volume(self, scene: Description) -> float:
        return scene.start.volume if scene.start else 0.0


def _is_finite(owner: object) -> bool:
    arrays = (each for each in vars(owner).values() if isinstance(each, np.ndarray))
    return all(np.isfinite(each).all() for each in arrays)
