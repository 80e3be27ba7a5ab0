"""The small examples, in a studio. Each is built on a stage."""

import math

import numpy as np

from ..solver.geometry.rotations import rotation_matrix
from ..solver.geometry.shapes import ball
from . import looks, models, sets
from .stage import Stage


def glass(stage: Stage) -> None:
    table = looks.paint("Table", (0.3, 0.33, 0.36), 0.2)
    stage.tank((0.16, 0.16, 0.24), 0.0025, 120, table, use_whitewater=True)
    outside = [(0, 0), (0.032, 0), (0.034, 0.002), (0.04, 0.109), (0.039, 0.11)]
    inside = [(0.038, 0.109), (0.032, 0.012), (0.029, 0.009), (0, 0.009)]
    tumbler = models.turned(outside + inside, segments=64), looks.clear("Glass", 1.5)
    stage.assembly("Glass", (0.08, 0.08, 0.0001), "OBSTACLE", tumbler)
    ice = models.ice_cube(0.021), looks.clear("Ice", 1.31, 0.1)
    for index, (x, y, z) in enumerate([(-12, 3, 13), (12, -5, 17), (0, 8, 44)]):
        cube = stage.assembly("Ice", (0.08 + x / 1000, 0.08 + y / 1000, z / 1000), "BODY", ice)
        cube.rotation_euler = (0.2 * index, 0, 0.3 * index)
        cube.flotsam.body.preset = "ICE"
    tap = stage.tap((0.09, 0.068, 0.19), radius=0.007, speed=0.55).flotsam.inflow
    for frame, is_open in ((62, False), (1, True)):
        tap.use_flow = is_open
        tap.keyframe_insert("use_flow", frame=frame)
    sets.studio(stage, (0.45, 0.62, 0.75), 14)
    stage.view((0.13, -0.42, 0.15), (0.08, 0.08, 0.068), 65, 11)


def chocolate(stage: Stage) -> None:
    marble = looks.stone("Marble", (0.55, 0.52, 0.48), 0.05, 0.25)
    stage.tank((0.3, 0.16, 0.14), 0.0018, 96, marble, preset="CHOCOLATE")
    biscuit = looks.stone("Biscuit", (0.6, 0.32, 0.1), 0.008)
    stage.text("Yum", (0.15, 0.08, 0.012), 0.1, biscuit)
    tap = stage.tap((0.07, 0.064, 0.13), radius=0.006, speed=0.3)
    for index in reversed(range(9)):
        tap.delta_location = [stage.units * x for x in (0.018 * index, 0.03 * (index % 2), 0)]
        tap.keyframe_insert("delta_location", frame=1 + 12 * index)
    sets.studio(stage, (0.5, 0.35, 0.25), 8)
    stage.view((0.2, -0.22, 0.17), (0.15, 0.08, 0.022), 55, 11)


def crown(stage: Stage) -> None:
    table = looks.paint("Table", (0.01, 0.03, 0.08), 0.3)
    stage.tank((0.13, 0.13, 0.09), 0.0009, 36, table, preset="MILK", time_scale=0.03)
    middle = (0.065, 0.065, 0)
    wall = [(0.062, 0), (0.0655, 0.002), (0.0655, 0.0145), (0.064, 0.016), (0.0625, 0.0145)]
    dish = models.turned([*wall, wall[0]], segments=96)
    glaze = looks.paint("Glaze", (0.02, 0.1, 0.35), 0.1)
    stage.assembly("Dish", middle, "OBSTACLE", (dish, glaze))
    milk = models.turned([(0, 0), (0.062, 0), (0.0624, 0.011), (0, 0.011)], middle, 96)
    stage.mesh("Milk", *milk, "LIQUID")
    red = looks.paint("Ball", (0.6, 0.01, 0.02), 0.15)
    shape = models.model_of(ball((0, 0, 0.026), 0.01, 32))
    body = stage.assembly("Ball", middle, "BODY", (shape, red)).flotsam.body
    body.density = 2500
    body.velocity = (0, 0, -2.5 * stage.units)
    sets.studio(stage, (0.02, 0.09, 0.3), 12)
    stage.view((0.065, -0.2, 0.085), (0.065, 0.06, 0.025), 85, 22)


def wine(stage: Stage) -> None:
    table = looks.stone("Table", (0.05, 0.03, 0.02), 0.1, 0.25)
    stage.tank((0.2, 0.12, 0.27), 0.0014, 48, table, preset="WINE", use_whitewater=True)
    goblet = models.goblet(), looks.clear("Glass", 1.5)
    stage.assembly("Glass", (0.1, 0.06, 0.0001), "OBSTACLE", goblet)
    mouth = np.array([0.078, 0.06, 0.222])
    tilt = rotation_matrix(np.array([0, -math.radians(80), 0]))
    vertices, faces = models.bottle()
    green = looks.paint("Bottle", (0.004, 0.012, 0.003), 0.04)
    stage.assembly("Bottle", mouth, "NONE", ((vertices @ tilt.T, faces), green))
    disc, faces = models.turned([(0, 0), (0.0062, 0)], (-0.002, 0, 0.004))
    stream = stage.mesh("Stream", disc @ tilt.T + mouth, faces, "INFLOW").flotsam.inflow
    stream.direction = "POS_X"
    stream.speed = 0.36 * stage.units
    sets.studio(stage, (0.75, 0.68, 0.58), 16)
    stage.view((0.12, -0.52, 0.2), (0.09, 0.06, 0.155), 68, 8)


def cocktail(stage: Stage) -> None:
    table = looks.stone("Table", (0.06, 0.06, 0.07), 0.1, 0.2)
    stage.tank((0.12, 0.12, 0.17), 0.002, 60, table, use_separate_surfaces=True)
    middle = (0.06, 0.06, 0.0001)
    outside = [(0, 0), (0.031, 0), (0.033, 0.002), (0.033, 0.114), (0.032, 0.115)]
    inside = [(0.031, 0.114), (0.031, 0.014), (0.028, 0.011), (0, 0.011)]
    tumbler = models.turned(outside + inside, segments=64), looks.clear("Glass", 1.5)
    stage.assembly("Glass", middle, "OBSTACLE", tumbler)
    layers = {
        "Grenadine": (0.011, 0.035, "SYRUP", 1300, (0.85, 0.004, 0.02)),
        "Juice": (0.035, 0.06, "WATER", 1080, (1.0, 0.55, 0.02)),
        "Spirit": (0.06, 0.092, "WATER", 940, (0.03, 0.5, 0.95)),
    }
    for name, (low, high, preset, density, color) in layers.items():
        shape = models.turned([(0, low), (0.0315, low), (0.0315, high), (0, high)], middle, 64)
        own = stage.mesh(name, *shape, "LIQUID").flotsam.liquid
        own.preset = preset
        own.density = density
        own.color = color
        own.viscosity = max(own.viscosity, 0.02)
        own.surface_tension = 0.05
    ice = models.ice_cube(0.024), looks.clear("Ice", 1.31, 0.1)
    cube = stage.assembly("Ice", (0.063, 0.058, 0.097), "BODY", ice)
    cube.rotation_euler = (0.35, 0.25, 0.5)
    cube.flotsam.body.preset = "ICE"
    sets.studio(stage, (0.85, 0.82, 0.78), 14)
    stage.view((0.09, -0.4, 0.115), (0.06, 0.06, 0.062), 65, 11)


def paints(stage: Stage) -> None:
    table = looks.paint("Table", (0.05, 0.05, 0.06), 0.35)
    stage.tank((0.26, 0.26, 0.17), 0.0018, 60, table, color_mixing=0.17, clinging=0.5)
    for side, color in ((-1, (0.005, 0.06, 0.7)), (1, (0.95, 0.72, 0.01))):
        tap = stage.tap((0.13, 0.13, 0.12), radius=0.0055, speed=0.4)
        tap.flotsam.inflow.preset = "PAINT"
        tap.flotsam.inflow.color = color
        tap.flotsam.inflow.viscosity = 0.8
        for frame in range(1, 62, 2):  # They circle each other, and leave a spiral.
            towards = np.array([math.cos(0.2 * frame), math.sin(0.2 * frame), 0])
            tap.delta_location = side * 0.014 * stage.units * towards
            tap.keyframe_insert("delta_location", frame=frame)
    sets.studio(stage, (0.6, 0.6, 0.62), 8)
    stage.view((0.13, -0.16, 0.17), (0.13, 0.12, 0.004), 52, 16)
