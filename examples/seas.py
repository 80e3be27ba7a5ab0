"""The examples on the open sea. Each is built on a stage."""

import numpy as np

from ..solver.geometry.shapes import hull
from . import looks, models
from .stage import Stage


def motor_boat(stage: Stage) -> None:
    vertices, faces = models.model_of(hull(6, 2.1, 1.15))
    vertices = vertices * (-1, -1, 1)
    rise = 0.3 * (vertices[:, :1] / 3).clip(0) ** 2  # The deck curves up towards the bow.
    sheer = rise * vertices[:, 2:] / 1.15 * (0, 0, 1)
    white = looks.paint("White", (0.8, 0.8, 0.77), 0.2)
    navy = looks.paint("Navy", (0.01, 0.025, 0.08), 0.15)
    glass = looks.paint("Window", (0.01, 0.015, 0.02), 0.03)
    teak = looks.wood("Teak", (0.3, 0.15, 0.06), grain_along=0)
    boat = stage.assembly("Boat", (0, 0, 0), "NONE", ((vertices + sheer, faces), white))

    def band(scale: tuple[float, float], low: float, high: float) -> models.Model:
        shaped = vertices * (*scale, (high - low) / 1.15) + (0, 0, low)
        return shaped + rise * (0, 0, 1), faces

    mast = models.turned([(0, 2.1), (0.03, 2.1), (0.015, 3.0), (0, 3.0)], (-0.3, 0, 0), 8)
    fittings = (
        (band((1.015, 1.04), 1.0, 1.16), navy),
        (band((0.96, 0.92), 1.15, 1.18), teak),
        (models.cabin((-0.9, 1.5), 0.72, (1.15, 1.62)), white),
        (models.cabin((-0.87, 1.15), 0.69, (1.62, 2.05)), glass),
        (models.cabin((-1.35, 0.95), 0.76, (2.05, 2.12)), white),
        (models.block((-2.75, -0.7, 1.17), (-2.3, 0.7, 1.42)), navy),
        (mast, white),
    )
    stage.attach(stage.assembly("Fittings", (0, 0, 0), "NONE", *fittings), boat)
    frames = range(1, 169)
    way = (3.6 * 7, 0, 0)  # The boat makes 3.6 m/s for seven seconds.
    stage.travel(boat, way, frames)
    stage.sea(boat, frames)
    stage.sun((0.3, -0.7, 0.55))
    stage.view((10.5, -9.5, 2.9), (-1.6, 0, 0.5), 34)
    stage.travel(stage.camera, np.multiply(way, 0.97), frames)


def buoy(stage: Stage) -> None:
    red = looks.stone("Red", (0.55, 0.03, 0.015), 0.6, 0.35)
    steel = looks.paint("Steel", (0.03,) * 3, 0.4)
    profile = [(0, 0), (0.55, 0), (1, 0.35), (1, 0.95), (0.85, 1.1), (0, 1.15)]
    float_ = stage.assembly("Buoy", (0, 0, 0), "NONE", (models.turned(profile), red))
    tower = [(0, 1.1), (0.5, 1.1), (0.2, 2.5), (0.35, 2.5), (0.35, 2.56), (0, 2.56)]
    lamp = [(0, 2.56), (0.12, 2.56), (0.12, 2.85), (0, 2.95)]
    fender = [(0.98, 0.8), (1.05, 0.82), (1.05, 0.92), (0.98, 0.94)]
    parts = [(models.turned(tower, segments=6), red)]
    parts += [(models.turned(lamp), steel), (models.turned(fender), steel)]
    stage.attach(stage.assembly("Tower", (0, 0, 0), "NONE", *parts), float_)
    stage.sea(float_, range(1, 145))
    stage.set(current=(1.1 * stage.units, 0, 0), spacing=0.08 * stage.units)
    stage.domain.flotsam.domain.ocean_object.modifiers[0].wave_scale = 0.9
    stage.moor(float_, (-0.75, 0, 0.15), (-5, 0, -4))
    stage.sun((0.6, -0.5, 0.5))
    stage.view((2.6, -7.5, 2.2), (0.7, 0, 1.15), 35)
