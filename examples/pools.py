"""The examples in basins, out of doors. Each is built on a stage."""

import math

import numpy as np

from ..solver.geometry.shapes import hull
from ..solver.settings import Triple
from . import looks, models, sets
from .stage import Stage


def cubes(stage: Stage) -> None:
    tiles = looks.masonry("Tiles", (0.3, 0.55, 0.62), (0.6, 0.62, 0.6), (0.07, 0.07))
    stage.tank((2.0, 1.3, 1.8), 0.02, 72, tiles, use_whitewater=True)
    stage.box("Water", (0, 0, 0), (2.0, 1.3, 0.36), "LIQUID")
    colors = ((0.7, 0.06, 0.03), (0.9, 0.5, 0.02), (0.05, 0.35, 0.1), (0.8, 0.78, 0.72))
    paints = [looks.paint("Paint", color, 0.35) for color in colors]
    for index in range(8):
        x, y = 0.45 + 0.37 * (index % 4), 0.42 + 0.46 * (index // 4)
        z = 0.7 + 0.11 * (3 * index % 8)
        low, high = (x - 0.09, y - 0.09, z - 0.09), (x + 0.09, y + 0.09, z + 0.09)
        cube = stage.box("Cube", low, high, "BODY", paints[(index + index // 4) % 4])
        cube.rotation_euler = (0.4 + index, 0.7 * index, 0.3)
        cube.flotsam.body.density = 300 + 50 * index
    deck = looks.masonry("Deck", (0.27, 0.2, 0.14), (0.08,) * 3, (0.3, 0.15))
    sets.walls(stage, "xXyY", 0.5, 4, tiles, deck)
    stage.sun((-0.5, -0.4, 0.8))
    stage.view((1.75, -0.75, 1.2), (1.02, 0.6, 0.42), 36)


def ship(stage: Stage) -> None:
    stage.tank((36, 24, 14), 0.3, 200, looks.paint("Deep", (0.005, 0.04, 0.05), 1))
    stage.set(method="PBF", vorticity=1.0, use_whitewater=True)
    stage.set(wave_height=1.5 * stage.units, wave_period=3.4)
    stage.box("Sea", (0, 0, 0), (36, 24, 3.6), "LIQUID")
    red = looks.stone("Hull", (0.2, 0.025, 0.015), 1.5, 0.55)
    white = looks.paint("Deckhouse", (0.8, 0.8, 0.76))
    black = looks.paint("Funnel", (0.02,) * 3, 0.2)
    funnel = models.turned([(0, 2.8), (0.3, 2.8), (0.3, 4.3), (0, 4.3)], (2.6, 0, 0))
    mast = models.turned([(0, 1.8), (0.08, 1.8), (0.04, 5.2), (0, 5.2)], (-2.2, 0, 0), 8)
    vertices, faces = models.model_of(hull(10, 4.2, 1.9))
    parts = (
        ((vertices, faces), red),
        (models.block((0.3, -1.0, 1.85), (3.2, 1.0, 2.9)), white),
        (models.block((0.4, -0.85, 2.85), (1.9, 0.85, 3.45)), black),
        (models.block((0.25, -1.0, 3.4), (2.05, 1.0, 3.55)), white),
        (funnel, black),
        (mast, white),
    )
    boat = stage.assembly("Ship", (12, 12, 2.85), "BODY", *parts)
    boat.flotsam.body.density = 330
    planks = looks.wood("Deck", (0.25, 0.17, 0.1))
    deck = (vertices * (0.93, 0.88, 0.02) + (0.1, 0, 1.885), faces), planks
    strake = (vertices * (1.02, 1.04, 0.1) + (0, 0, 1.69), faces), black
    hatch = models.block((-1.7, -0.7, 1.9), (-0.3, 0.7, 2.15)), red
    stage.attach(stage.assembly("Deck", (12, 12, 2.85), "NONE", deck, strake, hatch), boat)
    granite = looks.masonry("Granite", (0.25, 0.23, 0.2), (0.05,) * 3, (1.5, 0.6))
    sets.walls(stage, "XyY", 6.5, 3, granite, looks.stone("Coping", (0.4, 0.38, 0.34), 2))
    stage.sun((-0.5, -0.6, 0.6))
    stage.view((3, 0.6, 7.2), (14, 12.5, 4.2), 30)


def wheel(stage: Stage) -> None:
    bed = looks.masonry("Bed", (0.16, 0.15, 0.11), (0.04,) * 3, (0.16, 0.1), is_floor=True)
    stage.tank((2.8, 0.9, 1.7), 0.014, 96, bed, use_wall_pos_x=False, use_whitewater=True)
    oak = looks.wood("Oak", (0.13, 0.085, 0.05), grain_along=0)
    pine = looks.wood("Pine", (0.36, 0.2, 0.08))
    drum, *paddles = models.wheel(0.5, 0.36, 12)
    parts = (drum, oak), *((each, pine) for each in paddles)
    stage.hinge(stage.assembly("Wheel", (1.2, 0.45, 0.6), "BODY", *parts))
    boards: list[tuple[Triple, Triple]] = [((0, -0.12, 1.14), (1.2, 0.12, 1.17))]
    boards += [((0, -0.12, 1.17), (0.03, 0.12, 1.3))]
    boards += [((0, y, 1.14), (1.2, y + 0.03, 1.3)) for y in (-0.15, 0.12)]
    boards += [((x, 0.2, 0), (x + 0.08, 0.28, 1.14)) for x in (0.2, 1.16)]
    boards += [((x, -0.15, 1.11), (x + 0.08, 0.28, 1.14)) for x in (0.2, 1.16)]
    stage.assembly("Flume", (0, 0.45, 0), "OBSTACLE", *((models.block(*b), oak) for b in boards))
    corners = [(0.06, y, z) for y, z in ((0.33, 1.17), (0.57, 1.17), (0.57, 1.26), (0.33, 1.26))]
    stream = stage.mesh("Stream", corners, [range(4)], "INFLOW").flotsam.inflow
    stream.direction = "POS_X"
    stream.speed = 1.2 * stage.units
    rubble = looks.masonry("Mill", (0.33, 0.28, 0.2), (0.14, 0.13, 0.1), (0.3, 0.13))
    coping = looks.stone("Coping", (0.25, 0.26, 0.19), 0.2)
    sets.walls(stage, "xY", 2.6, 2, rubble, coping)
    sets.walls(stage, "y", 0.1, 2, rubble, coping)
    stage.sun((0.7, -0.5, 0.6))
    stage.view((2.75, -1.75, 1.0), (1.4, 0.45, 0.66), 34)


def logo(stage: Stage) -> None:
    tiles = looks.masonry("Tiles", (0.62, 0.6, 0.55), (0.3, 0.3, 0.28), (0.1, 0.1))
    stage.tank((2.8, 0.8, 1.3), 0.0135, 96, tiles)
    water = stage.box("Water", (0, 0, 0), (2.8, 0.8, 0.06), "LIQUID").flotsam.liquid
    word = stage.text("SEA", (0.85, 0.4, 0.6), 0.75, tiles)
    word.data.extrude = 0.05
    word.data.bevel_depth = 0.015
    word.data.offset = 0.012
    word.rotation_euler.x = math.pi / 2
    word.flotsam.role = "GUIDE"
    word.flotsam.guide.reach = 0.6 * stage.units
    angle = np.linspace(0, 5 * np.pi, 81)
    x, y = 2.45 + 0.2 * np.sin(angle), 0.4 - 0.2 * np.cos(angle)
    helix = stage.curve("Helix", np.column_stack([x, y, 0.2 + 0.055 * angle])).flotsam.guide
    helix.reach = 0.09 * stage.units
    helix.speed = 1.3 * stage.units
    vertices, faces = models.turned([(0, 0), (0.04, 0)])
    tap = stage.mesh("Tap", vertices[:, ::-1] + (2.43, 0.2, 0.2), faces, "INFLOW").flotsam.inflow
    tap.direction = "POS_X"
    tap.speed = helix.speed
    for source in (water, tap):
        source.use_own_liquid = True
        source.color = (0.002, 0.08, 0.6)
    deck = looks.masonry("Deck", (0.27, 0.2, 0.14), (0.08,) * 3, (0.3, 0.15))
    sets.walls(stage, "xXy", 0.15, 4, tiles, deck)
    sets.walls(stage, "Y", 2.4, 1, tiles, deck)
    stage.sun((-0.5, -0.6, 0.7))
    stage.view((1.7, -2.5, 1.15), (1.42, 0.4, 0.58), 36)
