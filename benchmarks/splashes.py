"""Scenes that try the surface and the whitewater. `coarse` multiplies the spacing."""

import numpy as np
from flotsam.solver.geometry.shapes import ball, hull, lathe
from flotsam.solver.scene import Body, Inflow, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from scenes import body, column, cuboid, pool

MILK = {"density": 1030, "viscosity": 0.003, "surface_tension": 0.047}
HONEY = {"density": 1420, "viscosity": 10, "surface_tension": 0.05, "clinging": 1}
# A wine glass's bowl from the inside, as (radius, height).
BOWL = [(0.036 * np.sin(a), 0.05 - 0.045 * np.cos(a)) for a in np.linspace(0, 2.3, 25)]
LINING = lathe(BOWL, (0.05, 0.05, 0))


def pillar(coarse=1, frames=48, size=1, **settings):
    post = lathe([(0, -0.1), (0.12, -0.1), (0.12, 1.2), (0, 1.2)], (1.7, 0.5, 0), 32)
    obstacles = [Obstacle("Pillar", post.transformed(np.diag([size, size, size, 1])))]
    boxes = np.multiply(((2.6, 1.0, 1.8), (0.8, 1.0, 0.8)), size)
    return column(*boxes, 0.025 * coarse * size, frames, (), obstacles, 24 / size**0.5, **settings)


def crown(coarse=1, frames=25, **settings):
    """A ball 2 cm wide hits a dish of milk at 2.5 m/s. A frame is 1.5 ms."""
    falling = BodySettings(density=2500, velocity=(0, 0, -2.5))
    dropped = Body("Ball", ball((0.06, 0.06, 0.025), 0.01, 32), falling)
    settings = MILK | settings | {"fps": 1 / 0.0015}
    return pool((0.12, 0.12, 0.09), 0.012, 0.001 * coarse, frames, [dropped], **settings)


def honey(coarse=1, frames=12, radius=0.006, **settings):
    """A stream of honey falls out of the tank."""
    settings |= HONEY | {"spacing": 0.0015 * coarse, "frame_end": frames, "use_wall_neg_z": False}
    tap = Inflow("Tap", lathe([(0, 0), (radius, 0)], (0.03, 0.03, 0.14)), np.array([0.35]))
    tank = Tank.between((0, 0, 0), (0.06, 0.06, 0.15))
    return Scene(tank, settings=DomainSettings(**settings), inflows=(tap,))


def wine(coarse=1, frames=24, **settings):
    """A stream falls into a half-full glass with a wall of 1 mm."""
    inside = np.array(BOWL)
    along = np.gradient(inside, axis=0)
    outside = inside + 0.001 * along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1)[:, None]
    outside[0, 0], centre = 0, (0.05, 0.05, 0)
    glass = Obstacle("Glass", lathe([*outside, *inside[::-1]], centre))
    poured = Liquid("Wine", lathe([*BOWL[:14], (0, BOWL[13][1])], centre))
    tap = Inflow("Tap", lathe([(0, 0), (0.005, 0)], (0.035, 0.05, 0.13)), np.array([0.6]))
    settings |= {"spacing": 0.0018 * coarse, "frame_end": frames}
    tank = Tank.between((0, 0, 0), (0.1, 0.1, 0.14))
    return Scene(tank, (poured,), (glass,), settings=DomainSettings(**settings), inflows=(tap,))


def flood(coarse=1, frames=60, **settings):
    """A wall of water 2.5 m high runs down a dry channel, among crates."""
    crates = [body(cuboid((12 + 2 * k, 2 + k, 0.5), 1), 400, f"Crate {k}") for k in range(3)]
    return column((24, 6, 6), (6, 6, 2.5), 0.12 * coarse, frames, crates, **settings)


def wake(coarse=1, frames=72, **settings):
    """A boat 6 m long is drawn through still water at 6 m/s."""
    poses = np.tile(np.eye(4), (frames, 1, 1))
    poses[:, :3, 3] = (24, 6, 1.1) - np.outer(np.arange(frames) / 24, (6, 0, 0))
    boat = Obstacle("Boat", hull(6, 2.2, 1.5).transformed(poses[0]), poses=poses)
    return pool((28, 12, 6), 1.8, 0.2 * coarse, frames, obstacles=[boat], **settings)
