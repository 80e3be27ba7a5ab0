"""The examples themselves. Each builds on a stage, and returns its domain."""

from ..bridge.objects import Object
from . import looks, models
from .stage import Stage


def crates(stage: Stage) -> Object:
    domain = stage.tank((3.2, 1.2, 2.0), spacing=0.028, frames=72)
    stage.box("Water", (0, 0, 0), (1.0, 1.2, 0.8), "LIQUID")
    woods = [looks.wood("Pine", (0.55, 0.3, 0.1)), looks.wood("Cedar", (0.42, 0.13, 0.04))]
    size = 0.22
    vertices, faces = models.crate(size)
    places = [(1.75, 0.6 + 1.12 * size * (i - (2 - row) / 2), row * size) for row, i in _PYRAMID]
    for index, place in enumerate([*places, (2.3, 0.25, 0), (2.45, 0.9, 0)]):
        crate = stage.mesh("Crate", vertices + place, faces, "BODY", woods[index % 2])
        crate.flotsam.body.density = 350
    return domain


_PYRAMID = [(row, i) for row in range(3) for i in range(3 - row)]
