"""The dam breaks. Each is built on a stage."""

from typing import Any

from ..solver.settings import Triple
from . import looks, models, sets
from .stage import Stage

_PYRAMID = [(row, i) for row in range(3) for i in range(3 - row)]
_MORTAR = (0.2, 0.18, 0.15)


def crates(stage: Stage) -> None:
    setts = looks.masonry("Setts", (0.2, 0.19, 0.17), (0.05,) * 3, (0.3, 0.16), is_floor=True)
    _dam_break(stage, (11, 4, 4), (3.8, 1.7), 0.06, 56, setts)
    woods = [looks.wood("Pine", (0.36, 0.22, 0.1), 5), looks.wood("Larch", (0.25, 0.13, 0.06), 5)]
    size = 0.55
    vertices, faces = models.crate(size)
    places = [(6.4, 2.3 + 1.12 * size * (i - (2 - row) / 2), row * size) for row, i in _PYRAMID]
    for index, place in enumerate([*places, (7.3, 0.8, 0), (7.9, 3.3, 0)]):
        crate = stage.mesh("Crate", vertices + place, faces, "BODY", woods[index % 2])
        crate.flotsam.body.density = 600
    brick = _brick((0.25, 0.095, 0.055))
    coping = looks.stone("Coping", (0.45, 0.43, 0.38), 0.5)
    sets.houses(stage, "Y", [(7, 2, _brick((0.4, 0.27, 0.14))), (7, 1, brick)], -2)
    sets.walls(stage, "xy", 2.0, 0.35, brick, coping)
    stage.sun((0.35, -0.45, 0.85))
    stage.view((11.4, 0.7, 1.5), (6.4, 2.2, 0.75), 32)


def sculptures(stage: Stage) -> None:
    flags = looks.masonry("Flags", (0.3, 0.26, 0.2), (0.08,) * 3, (0.3, 0.2), is_floor=True)
    _dam_break(stage, (3.4, 1.4, 2.0), (1.0, 0.8), 0.02, 48, flags)
    marble = looks.stone("Marble", (0.55, 0.53, 0.48), 0.05, 0.5)
    gold = looks.paint("Gilt", (0.8, 0.5, 0.15), 0.35, 1)
    clay = looks.stone("Clay", (0.45, 0.12, 0.04), 0.1)
    plinth = models.block((-0.08, -0.08, 0), (0.08, 0.08, 0.28)), marble
    vase = [(0, 0), (0.08, 0), (0.07, 0.05), (0.12, 0.2), (0.13, 0.3), (0.05, 0.44), (0.08, 0.52)]
    obelisk = [(0, 0), (0.11, 0), (0.07, 0.6), (0, 0.7)]
    head, faces = models.suzanne(0.42, 0.2)
    pieces: dict[str, Any] = {
        "Suzanne": ((1.75, 0.4), plinth, ((head[:, [1, 0, 2]] * (-1, 1, 1), faces), gold)),
        "Ring": ((1.85, 1.05), plinth, (models.ring(0.13, 0.045, 0.26), gold)),
        "Vase": ((2.3, 0.7), (models.turned([*vase, (0, 0.52)]), clay)),
        "Obelisk": ((2.4, 1.2), (models.turned(obelisk, segments=4), marble)),
    }
    for name, (place, *parts) in pieces.items():
        stage.assembly(name, (*place, 0), "BODY", *parts).flotsam.body.density = 1600
    ashlar = looks.masonry("Ashlar", (0.25, 0.2, 0.13), _MORTAR, (0.3, 0.14))
    sets.walls(stage, "xyY", 1.0, 0.15, ashlar, marble)
    stage.sun((0.6, -0.25, 0.85))
    stage.view((3.9, 0.3, 0.72), (1.9, 0.78, 0.32), 38)


def obstacles(stage: Stage) -> None:
    concrete = looks.stone("Concrete", (0.15, 0.145, 0.13), 0.4)
    _dam_break(stage, (3.4, 1.2, 2.0), (0.9, 0.75), 0.024, 40, concrete)
    stage.set(method="WCSPH", time_stepping="INDIVIDUAL")
    pale = looks.stone("Stone", (0.3, 0.26, 0.2), 0.1)
    pillar = models.turned([(0, 0), (0.1, 0), (0.1, 0.7), (0, 0.7)])
    for place in ((1.6, 0.3, 0), (1.6, 0.9, 0), (2.1, 0.6, 0)):
        stage.assembly("Pillar", place, "OBSTACLE", (pillar, pale))
    stage.box("Weir", (2.55, 0.2, 0), (2.7, 1.0, 0.1), "OBSTACLE", pale)
    sets.walls(stage, "xyY", 0.9, 0.15, concrete, pale)
    stage.sun((0.5, 0.25, 0.85))
    stage.view((3.7, 0.15, 1.3), (1.75, 0.65, 0.25), 34)


def street(stage: Stage) -> None:
    asphalt = looks.stone("Asphalt", (0.06, 0.06, 0.062), 1.5, 0.6)
    _dam_break(stage, (32, 9, 8), (10, 2.8), 0.11, 72, asphalt)
    body, cabin, wheels = models.car()
    glass = looks.paint("Glass", (0.01, 0.015, 0.02), 0.05)
    rubber = looks.paint("Tyre", (0.01,) * 3)
    chrome = looks.paint("Chrome", (0.8,) * 3, 0.15, 1)
    fittings = [
        (models.block((1.8, -0.4, 0.52), (1.95, 0.4, 0.66)), rubber),
        (models.block((1.7, -0.84, 0.28), (1.99, 0.84, 0.45)), rubber),
        *((models.block((1.8, y, 0.53), (1.96, y + 0.28, 0.66)), chrome) for y in (-0.74, 0.46)),
        *((models.block((0.62, y, 0.95), (0.72, y + 0.22, 1.07)), rubber) for y in (-0.98, 0.76)),
    ]
    places = [(15.5, 6.9), (18.5, 2.2), (23, 6.9)]
    colors = [(0.3, 0.015, 0.01), (0.4, 0.4, 0.38), (0.015, 0.05, 0.16)]
    for place, color in zip(places, colors, strict=True):
        parts = (body, looks.paint("Lacquer", color, 0.25, 0.5)), (cabin, glass)
        car = stage.assembly("Car", (*place, 0), "BODY", *parts, *((w, rubber) for w in wheels))
        car.flotsam.body.mass = 1400
        trim = stage.assembly("Trim", (*place, 0), "NONE", *fittings)
        stage.attach(trim, car)
    post = [(0, 0), (0.16, 0), (0.14, 0.9), (0.07, 1.1), (0.05, 3.6), (0.2, 4.1), (0, 4.3)]
    iron = looks.paint("Iron", (0.01, 0.02, 0.015), 0.35)
    paving = looks.stone("Kerb", (0.3,) * 3, 1)
    for place in ((14, 0.9), (20, 8.2), (24, 0.9)):
        stage.assembly("Lamp", (*place, 0), "OBSTACLE", (models.turned(post, segments=12), iron))
    white = looks.stone("Marking", (0.6,) * 3, 0.3)
    marks = [(models.block((x, 4.43, 0), (x + 2, 4.57, 0.012)), white) for x in range(0, 40, 4)]
    kerbs = [(models.block((0, y, 0), (40, y + 1.3, 0.03)), paving) for y in (0, 7.7)]
    stage.assembly("Road", (0, 0, 0), "NONE", *marks, *kerbs)
    plaster = [(0.6, 0.45, 0.25), (0.55, 0.55, 0.5), (0.5, 0.25, 0.18)]
    fronts = [_brick((0.3, 0.1, 0.06)), *(looks.stone("Plaster", c, 2, 0.5) for c in plaster)]
    sets.houses(stage, "Y", [(6 + k % 2, 2 + k * k % 3 % 2, fronts[k % 4]) for k in range(7)], -8)
    sets.houses(stage, "y", [(7 - k % 2, 2, fronts[(k + 2) % 4]) for k in range(7)], -8)
    sets.walls(stage, "x", 3.2, 1, fronts[0], paving)
    stage.sun((0.75, -0.2, 0.7))
    stage.view((32.5, 3.4, 2.0), (18, 4.8, 1.3), 35)


def _dam_break(
    stage: Stage, size: Triple, water: tuple[float, float], spacing: float, frames: int, floor: Any
) -> None:
    """Fill one end of a tank with water of a length and a depth, which leaves by the far end."""
    stage.tank(size, spacing, frames, floor, use_wall_pos_x=False, use_whitewater=True)
    stage.box("Water", (0, 0, 0), (water[0], size[1], water[1]), "LIQUID")


def _brick(color: looks.Color) -> Any:
    return looks.masonry("Brick", color, _MORTAR, (0.23, 0.08))
