"""Solver units: lengths in spacings, masses in particles, time in seconds, axes along the tank.

The origin is the tank's centre. So float32 suffices wherever the scene lies, the rest density is
1, and a glass and a harbour are the same problem. Among several liquids, the lightest has mass 1.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..definitions.arrays import Floats
from ..definitions.parameters import OPEN_SIDE_MARGIN
from ..geometry.mesh import Mesh
from ..geometry.rotations import pose_of
from ..parts import on_frame
from .description import Description
from .materials import Materials


class Gravity(NamedTuple):
    vector: Floats  # (3,) in spacings a second squared
    g: float  # its length
    up: Floats  # (3,) a unit vector, even while the scene is weightless

    @classmethod
    def of(cls, vector: Floats, down: Floats) -> "Gravity":
        """`down` gives the direction if the vector is zero."""
        g = float(np.linalg.norm(vector))
        down = vector if g else down
        return cls(vector, g, -down / np.linalg.norm(down) if down.any() else np.array([0, 0, 1.0]))


class Units:
    """Takes a scene into solver units. `gravity` and `materials` are those of the present frame."""

    def __init__(self, scene: Description) -> None:
        self.scene = scene  # Live puts an edited copy in its place.
        self.spacing = scene.spacing
        self.density = min(each.density for each in scene.fluids)  # kg/m³
        self.mass = self.density * self.spacing**3  # kg
        self.sound_speed = scene.sound_speed / self.spacing
        below, above = OPEN_SIDE_MARGIN * scene.settings.open_sides
        self.has_open_sides = bool(scene.settings.open_sides.any()) and not scene.open_boundary
        scale = np.diag([self.spacing] * 3 + [1.0])
        self.to_world = scene.tank.pose @ scale @ pose_of((above - below) / 2)
        self.from_world = np.linalg.inv(self.to_world)
        self.half_tank = scene.tank.size / (2 * self.spacing) + (above + below) / 2
        self.reach = np.stack([-self.half_tank, self.half_tank])  # (2, 3) where obstacles matter
        if boundary := scene.open_boundary:
            middle = (self.from_world @ boundary.reach.pose)[:3, 3]
            self.reach = middle + np.outer((-0.5, 0.5), boundary.reach.size) / self.spacing
            self.half_tank = np.full(3, boundary.half_space)
        self.inside = np.stack([below - self.half_tank, self.half_tank - above])
        self._take_frame(0, scene.gravity)

    def reach_frame(self, frame: int) -> None:
        """Take the gravity and the materials of a frame counted from 0."""
        keys = self.scene.gravities
        self._take_frame(frame, self.scene.gravity if keys is None else on_frame(keys, frame))

    def unmixed(self, sources: Sequence[int]) -> Self:
        """Return a copy in which all the liquid is the runniest of these sources'."""
        alike = copy(self)
        alike.materials = self.materials.unmixed(sources)
        return alike

    def _take_frame(self, frame: int, gravity: ArrayLike) -> None:
        down = self.vector(self.scene.nearest_gravity(frame))
        self.gravity = Gravity.of(self.vector(gravity), down)
        self.materials: Materials = Materials.of(self.scene, frame, self.spacing, self.gravity.g)

    def vector(self, world: ArrayLike) -> Floats:
        """Convert a velocity or an acceleration."""
        return self.from_world[:3, :3] @ np.asarray(world)

    def vectors(self, world: Floats) -> Floats:
        """Convert velocities or offsets (n, 3)."""
        return world @ self.from_world[:3, :3].T

    def mesh(self, world: Mesh) -> Mesh:
        return world.transformed(self.from_world)

    def poses(self, world: Floats) -> Floats:
        """Convert rigid poses (..., 4, 4)."""
        return self.from_world @ world @ np.diag([self.spacing] * 3 + [1.0])
