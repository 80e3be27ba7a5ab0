"""What the cases share."""

from typing import NamedTuple

import numpy as np
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import transform


class Figure(NamedTuple):
    """A figure is a measured error, which passes if it is no larger than the limit."""

    name: str
    value: float
    limit: float

    @property
    def passes(self):
        return abs(self.value) <= self.limit


def inner_points(mesh, count=200_000):
    points = np.random.default_rng(0).uniform(*mesh.bounds, (count, 3))
    return points[contains(mesh, points)]


def height_error(scene, frames):
    """Return the spacings by which the body floats above where Archimedes has it, as it lies."""
    body, (length, width, _) = scene.bodies[0], scene.tank.size
    share, points = body.settings.density / 1000, inner_points(body.mesh, 40_000)
    volume = len(frames[0].id) * scene.spacing**3 + share * abs(body.mesh.signed_volume)
    lines = [np.quantile(transform(frame.moves[0], points)[:, 2], share) for frame in frames]
    return (np.mean(lines) - volume / (length * width)) / scene.spacing


def lowest(scene, frame, index=0):
    """Return the spacings from the floor to a body."""
    vertices = transform(frame.moves[index], scene.bodies[index].mesh.vertices)
    return vertices[:, 2].min() / scene.spacing


def jitter(scene, frames):
    """Return the most spacings by which the body's centre strays from its course in a frame."""
    centre = scene.bodies[0].mesh.bounds.mean(axis=0)
    path = np.array([transform(frame.moves[0], centre) for frame in frames]) / scene.spacing
    return max(np.abs(np.diff(path[:, 2])).max(), np.abs(np.diff(path, 2, axis=0)).max())


def tilt(frame, index=0):
    """Return the degrees by which a body has leant from how it started."""
    return np.degrees(np.arccos(min(frame.moves[index][2, 2], 1)))


def outside_tank(scene, frames):
    """Count the particles that ever leave the tank, are lost, or stop being numbers."""
    inside = (((f.position > 0) & (f.position < scene.tank.size)).all(axis=1).sum() for f in frames)
    return len(frames[0].id) - min(inside)


def crossings(values):
    """Return the places, counted in samples, at which a curve passes through zero."""
    at = np.flatnonzero(values[:-1] * values[1:] < 0)
    return at + values[at] / (values[at] - values[at + 1])


def wobble_period(drops):
    """Count the frames in a period of a drop, stretched along z, from its points on each frame."""
    passes = crossings(np.array([points.var(axis=0) @ (-1, -1, 2) for points in drops]))
    return 2 * (passes[1] - passes[0]) if len(passes) > 1 else np.inf
