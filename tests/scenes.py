"""Small scenes for the solver's tests."""

import numpy as np
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Body, Liquid, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from flotsam.solver.simulation import Simulation

G = 9.81


def pool(size, depth, spacing, frames=24, bodies=(), obstacles=(), **settings):
    """A tank from the origin to `size`, filled to a depth."""
    return Scene(
        Tank.between((0, 0, 0), size),
        (Liquid("Water", box((0, 0, 0), (*size[:2], depth))),),
        tuple(obstacles),
        tuple(bodies),
        DomainSettings(spacing=spacing, frame_end=frames, **settings),
    )


def dam(spacing=0.04, frames=12, bodies=(), obstacles=(), **settings):
    return Scene(
        Tank.between((0, 0, 0), (1.6, 0.4, 1.0)),
        (Liquid("Water", box((0, 0, 0), (0.48, 0.4, 0.48))),),
        tuple(obstacles),
        tuple(bodies),
        DomainSettings(spacing=spacing, frame_end=frames, **settings),
    )


def body(mesh, density, name="Body"):
    return Body(name, mesh, BodySettings(density=density))


def cuboid(centre, size):
    return box(np.subtract(centre, np.divide(size, 2)), np.add(centre, np.divide(size, 2)))


def run(scene):
    return list(Simulation(scene).frames())


def path_of(frames, point, index=0):
    """Where a point of a body is on each frame."""
    return np.array([(frame.moves[index] @ (*point, 1))[:3] for frame in frames])
