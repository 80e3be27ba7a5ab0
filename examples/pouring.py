"""The examples that have an inflow. Each builds on a stage, and returns its domain."""

from ..bridge.data.objects import Object
from ..solver.settings import Triple
from . import looks, models
from .stage import Stage


def wheel(stage: Stage) -> Object:
    domain = stage.tank((2.4, 0.9, 1.7), spacing=0.018, frames=120)
    settings = domain.flotsam.domain
    settings.use_wall_pos_x, settings.use_whitewater = False, True
    oak, pine = looks.wood("Oak", (0.2, 0.09, 0.03)), looks.wood("Pine", (0.55, 0.3, 0.1))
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
    stream.direction, stream.speed = "POS_X", 1.2 * stage.units
    stage.view((2.9, -2.9, 1.9), (1.2, 0.45, 0.6))
    return domain


def glass(stage: Stage) -> Object:
    domain = stage.tank((0.16, 0.16, 0.24), spacing=0.0025, frames=108)
    outside = [(0, 0), (0.032, 0), (0.034, 0.002), (0.04, 0.109), (0.039, 0.11)]
    inside = [(0.038, 0.109), (0.032, 0.012), (0.029, 0.009), (0, 0.009)]
    tumbler = models.turned(outside + inside, segments=64), looks.clear("Glass", 1.5)
    stage.assembly("Glass", (0.08, 0.08, 0.0001), "OBSTACLE", tumbler)
    ice = models.ice_cube(0.024), looks.clear("Ice", 1.31, 0.15)
    for index, (x, y, z) in enumerate([(-14, 4, 14), (13, -5, 18), (0, 8, 50)]):
        cube = stage.assembly("Ice", (0.08 + x / 1000, 0.08 + y / 1000, z / 1000), "BODY", ice)
        cube.rotation_euler, cube.flotsam.body.preset = (0.2 * index, 0, 0.3 * index), "ICE"
    tap = stage.tap((0.09, 0.068, 0.19), radius=0.007, speed=0.55).flotsam.inflow
    for frame, tap.use_flow in ((84, False), (1, True)):
        tap.keyframe_insert("use_flow", frame=frame)
    stage.view((0.19, -0.24, 0.17), (0.08, 0.08, 0.062))
    return domain


def chocolate(stage: Stage) -> Object:
    domain = stage.tank((0.3, 0.16, 0.14), spacing=0.002, frames=96)
    domain.flotsam.domain.preset = "CHOCOLATE"
    stage.text("Yum", (0.15, 0.08, 0.012), 0.1, looks.paint("Biscuit", (0.75, 0.45, 0.16), 0.7))
    tap = stage.tap((0.07, 0.064, 0.12), radius=0.006, speed=0.3)
    for index in reversed(range(9)):
        tap.delta_location = [stage.units * x for x in (0.018 * index, 0.03 * (index % 2), 0)]
        tap.keyframe_insert("delta_location", frame=1 + 12 * index)
    stage.view((0.2, -0.17, 0.19), (0.15, 0.08, 0.015))
    return domain
