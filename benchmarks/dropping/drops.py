"""Dropping one body in a tank that is nearly dry, and measuring where it comes to lie."""

from typing import NamedTuple

import numpy as np
from flotsam.solver.geometry.mesh import transform
from flotsam.solver.geometry.rotations import matrix_of, pose_of
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Body, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from scenes import run

from .models import divided

FRAMES, LAST_FRAMES = 30, 6
TABLE = 0.1  # The height of an obstacle or a body that the dropped one lands on.


class Landing(NamedTuple):
    gap: float  # spacings over its support: the worst of the last frames
    dip: float  # spacings into its support: the worst of all frames
    speed: float  # of its fastest vertex at the end, in m/s


def dry_scene(spacing, bodies, obstacles=(), frames=FRAMES):
    """Make a tank whose few particles lie in a corner, out of the bodies' way."""
    corner = np.array((-1, -1, 0))
    drop = Liquid("Drop", box(corner, corner + 2 * spacing))
    settings = DomainSettings(spacing=spacing, frame_end=frames)
    tank = Tank.between((-1, -1, 0), (1, 1, 1.2))
    return Scene(tank, (drop,), tuple(obstacles), tuple(bodies), settings)


def drop(mesh, spacing, support, seed=None, support_triangles=12):
    """Drop a mesh 0.15 m. With a seed it is turned at random, and without one it is upright."""
    if seed is not None:
        turn = matrix_of(np.random.default_rng(seed).normal(size=4))
        mesh = mesh.transformed(pose_of(np.zeros(3), turn))
    height = 0.0 if support == "floor" else TABLE
    mesh = mesh.transformed(pose_of(np.array((0, 0, height + 0.15 - mesh.bounds[0, 2]))))
    table = divided(box((-0.8, -0.8, 0), (0.8, 0.8, TABLE)), support_triangles)
    bodies = [Body("Dropped", mesh, BodySettings(density=700))]
    bodies += [Body("Table", table, BodySettings(density=700))] * (support == "body")
    frames = run(dry_scene(spacing, bodies, [Obstacle("Table", table)] * (support == "obstacle")))
    lowest = [transform(each.moves[0], mesh.vertices)[:, 2].min() for each in frames]
    gaps = (np.array(lowest) - height) / spacing
    last, before = (transform(frames[k].moves[0], mesh.vertices) for k in (-1, -2))
    speed = 24 * np.linalg.norm(last - before, axis=1).max()
    return Landing(max(gaps[-LAST_FRAMES:], key=abs), max(-gaps.min(), 0), speed)
