"""Solver units: lengths in spacings, masses in particles, time in seconds, axes along the tank.

The origin is the tank's centre. So float32 suffices wherever the scene lies, the rest density is
1, and a glass and a harbour are the same problem.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..definitions.arrays import Floats
from ..definitions.parameters import ATMOSPHERE, MIN_TENSION, OPEN_SIDE_MARGIN
from ..geometry.mesh import Mesh
from ..geometry.rotations import pose_of
from ..parts import on_frame
from .description import Description


class Units:
    def __init__(self, scene: Description) -> None:
        settings, self.spacing = scene.settings, scene.spacing
        self.mass = settings.density * self.spacing**3  # kg
        below, above = OPEN_SIDE_MARGIN * settings.open_sides
        self.has_open_sides = bool(settings.open_sides.any())
        scale = np.diag([self.spacing] * 3 + [1.0])
        self.to_world = scene.tank.pose @ scale @ pose_of((above - below) / 2)
        self.from_world = np.linalg.inv(self.to_world)
        self.half_tank = scene.tank.size / (2 * self.spacing) + (above + below) / 2
        self.inside = np.stack([below - self.half_tank, self.half_tank - above])
        self._gravities = scene.gravities
        self._set_gravity(scene.gravity)
        self.viscosity = settings.viscosity / settings.density / self.spacing**2
        tension = settings.surface_tension / self.mass
        self.tension = tension if tension > MIN_TENSION * self.g else 0.0
        self.atmosphere = ATMOSPHERE / settings.density / self.spacing**2
        self.sound_speed = scene.sound_speed / self.spacing

    def reach_frame(self, index: int) -> None:
        """Take the gravity of a frame counted from 0."""
        if self._gravities is not None:
            self._set_gravity(on_frame(self._gravities, index))

    def _set_gravity(self, world: ArrayLike) -> None:
        self.gravity = self.vector(world)
        self.g = float(np.linalg.norm(self.gravity))
        self.up = -self.gravity / self.g if self.g else np.array([0.0, 0.0, 1.0])

    def vector(self, world: ArrayLike) -> Floats:
        """A velocity or an acceleration."""
        return np.asarray(self.from_world[:3, :3] @ np.asarray(world))

    def mesh(self, world: Mesh) -> Mesh:
        return world.transformed(self.from_world)

    def poses(self, world: Floats) -> Floats:
        """Rigid poses (..., 4, 4)."""
        return np.asarray(self.from_world @ world @ np.diag([self.spacing] * 3 + [1.0]))
