"""Solver units: lengths in spacings, masses in particles, time in seconds, axes along the tank.

The origin is the tank's centre. So float32 suffices wherever the scene lies, the rest density is
1, and a glass and a harbour are the same problem.
"""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .geometry.mesh import Mesh
from .scene import LIQUID_DENSITY, Scene


class Units:
    def __init__(self, scene: Scene) -> None:
        self.spacing = scene.spacing
        self.to_world = scene.tank.pose @ np.diag([self.spacing] * 3 + [1.0])
        self.from_world = np.linalg.inv(self.to_world)
        self.half_tank = scene.tank.size / (2 * self.spacing)
        self.gravity = self.vector(scene.gravity)
        self.weight = float(np.linalg.norm(self.gravity))
        self.up = -self.gravity / self.weight if self.weight else np.array([0.0, 0.0, 1.0])
        self.viscosity = scene.settings.viscosity / LIQUID_DENSITY / self.spacing**2
        self.sound_speed = scene.sound_speed / self.spacing

    def vector(self, world: ArrayLike) -> Floats:
        """A velocity or an acceleration."""
        return np.asarray(self.from_world[:3, :3] @ np.asarray(world))

    def mesh(self, world: Mesh) -> Mesh:
        return world.transformed(self.from_world)

    def poses(self, world: Floats) -> Floats:
        """Rigid poses (..., 4, 4)."""
        return np.asarray(self.from_world @ world @ np.diag([self.spacing] * 3 + [1.0]))
