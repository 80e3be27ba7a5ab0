"""The examples that start with their liquid. Each builds on a stage, and returns its domain."""

from typing import Any

from ..bridge.data.objects import Object
from ..solver.geometry.shapes import hull
from . import looks, models
from .stage import Stage

_PYRAMID = [(row, i) for row in range(3) for i in range(3 - row)]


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


def cubes(stage: Stage) -> Object:
    domain = stage.tank((2.0, 1.3, 1.8), spacing=0.03, frames=72)
    stage.box("Water", (0, 0, 0), (2.0, 1.3, 0.36), "LIQUID")
    colors = ((0.7, 0.06, 0.03), (0.9, 0.5, 0.02), (0.05, 0.35, 0.1), (0.8, 0.78, 0.72))
    paints = [looks.paint("Paint", color, 0.35) for color in colors]
    for index in range(8):
        x, y, z = (
            0.45 + 0.37 * (index % 4),
            0.42 + 0.46 * (index // 4),
            0.7 + 0.11 * (3 * index % 8),
        )
        low, high = (x - 0.09, y - 0.09, z - 0.09), (x + 0.09, y + 0.09, z + 0.09)
        cube = stage.box("Cube", low, high, "BODY", paints[(index + index // 4) % 4])
        cube.rotation_euler = (0.4 + index, 0.7 * index, 0.3)
        cube.flotsam.body.density = 300 + 50 * index
    return domain


def sculptures(stage: Stage) -> Object:
    domain = stage.tank((3.2, 1.2, 2.0), spacing=0.03, frames=72)
    stage.box("Water", (0, 0, 0), (1.0, 1.2, 0.85), "LIQUID")
    marble, gold = (
        looks.paint("Marble", (0.8, 0.78, 0.72), 0.3),
        looks.paint("Gilt", (0.8, 0.45, 0.06), 0.3),
    )
    clay = looks.paint("Clay", (0.5, 0.12, 0.04))
    plinth = models.block((-0.08, -0.08, 0), (0.08, 0.08, 0.28)), marble
    vase = [(0, 0), (0.08, 0), (0.07, 0.05), (0.12, 0.2), (0.13, 0.3), (0.05, 0.44), (0.08, 0.52)]
    obelisk = [(0, 0), (0.11, 0), (0.07, 0.6), (0, 0.7)]
    pieces: dict[str, Any] = {
        "Suzanne": ((1.75, 0.3), plinth, (models.suzanne(0.42, 0.2), gold)),
        "Ring": ((1.85, 0.9), plinth, (models.ring(0.13, 0.045, 0.26), gold)),
        "Vase": ((2.3, 0.45), (models.turned([*vase, (0, 0.52)]), clay)),
        "Obelisk": ((2.45, 0.95), (models.turned(obelisk, segments=4), marble)),
    }
    for name, (place, *parts) in pieces.items():
        stage.assembly(name, (*place, 0), "BODY", *parts).flotsam.body.density = 1600
    return domain


def obstacles(stage: Stage) -> Object:
    domain = stage.tank((3.2, 1.2, 2.0), spacing=0.03, frames=60)
    domain.flotsam.domain.method, domain.flotsam.domain.time_stepping = "WCSPH", "INDIVIDUAL"
    stage.box("Water", (0, 0, 0), (0.9, 1.2, 0.75), "LIQUID")
    stone = looks.paint("Stone", (0.6, 0.57, 0.5), 0.8)
    pillar = models.turned([(0, 0), (0.1, 0), (0.1, 0.7), (0, 0.7)])
    for place in ((1.6, 0.3, 0), (1.6, 0.9, 0), (2.1, 0.6, 0)):
        stage.assembly("Pillar", place, "OBSTACLE", (pillar, stone))
    stage.box("Weir", (2.55, 0.2, 0), (2.7, 1.0, 0.16), "OBSTACLE", stone)
    return domain


def ship(stage: Stage) -> Object:
    domain = stage.tank((36, 24, 14), 0.36, 240, floor=looks.paint("Deep", (0.005, 0.05, 0.09), 1))
    settings = domain.flotsam.domain
    settings.method, settings.vorticity, settings.use_whitewater = "PBF", 1.0, True
    settings.wave_height, settings.wave_period = 1.5 * stage.units, 3.4
    stage.box("Sea", (0, 0, 0), (36, 24, 3.6), "LIQUID")
    red, white = looks.paint("Hull", (0.45, 0.03, 0.02)), looks.paint("Deckhouse", (0.8, 0.8, 0.76))
    funnel = models.turned([(0, 2.8), (0.35, 2.8), (0.35, 4.1), (0, 4.1)], (2.3, 0, 0))
    parts = (
        (models.model_of(hull(10, 4.2, 1.9)), red),
        (models.block((0.3, -1.0, 1.85), (3.2, 1.0, 2.9)), white),
        (funnel, looks.paint("Funnel", (0.03, 0.03, 0.04))),
    )
    stage.assembly("Ship", (12, 8, 2.85), "BODY", *parts).flotsam.body.density = 330
    stage.view((7, -12, 19), (16, 9, 3.6))
    return domain
