"""Solver units: lengths in spacings, masses in particles, time in seconds, axes along the tank.

The origin is the tank's centre. So float32 suffices wherever the scene lies, the rest density is
1, and a glass and a harbour are the same problem. Among several liquids, the lightest has mass 1.
"""

from collections.abc import Sequence
from copy import copy
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..definitions.arrays import Floats
from ..definitions.parameters import ATMOSPHERE, MIN_TENSION, OPEN_SIDE_MARGIN, SEA_HALF_SPACE
from ..geometry.mesh import Mesh
from ..geometry.rotations import pose_of
from ..parts import Fluid, on_frame
from .description import Description

# The columns of `Units.fluids`. The last two are shares of `viscosity` and of the tensions.
INVERSE_MASS, MASS, VISCOSITY, TENSION = range(4)


def nearest_gravity(scene: Description, index: int) -> Floats:
    """Which way is down (3,) on a frame counted from 0, even if that is weightless.

    It is the last gravity that was not zero, or else the first to come. It is zero if all are.
    """
    gravities = np.array([scene.gravity], float) if scene.gravities is None else scene.gravities
    heavy = np.flatnonzero(gravities.any(axis=1))
    row = heavy[max(np.searchsorted(heavy, index, side="right") - 1, 0)] if len(heavy) else 0
    return np.asarray(gravities[row])


class Units:
    def __init__(self, scene: Description) -> None:
        settings, self.spacing = scene.settings, scene.spacing
        # An open sea's ghosts count as a last source, whose liquid nothing can move.
        self.ghost = len(scene.sources) if settings.use_open_sea else 0
        self.is_mixed, self.first_fluid = scene.is_mixed or bool(self.ghost), scene.fluids[0]
        self._fluids: Sequence[Fluid] = scene.fluids if self.is_mixed else scene.fluids[:1]
        if self.ghost:
            self._fluids = (*self._fluids, scene.fluids[scene.pool or 0])
        self.density = min(each.density for each in self._fluids)  # kg/m³
        self.mass = self.density * self.spacing**3  # kg
        below, above = OPEN_SIDE_MARGIN * settings.open_sides
        self.has_open_sides = bool(settings.open_sides.any()) and not self.ghost
        scale = np.diag([self.spacing] * 3 + [1.0])
        self.to_world = scene.tank.pose @ scale @ pose_of((above - below) / 2)
        self.from_world = np.linalg.inv(self.to_world)
        self.half_tank = scene.tank.size / (2 * self.spacing) + (above + below) / 2
        self.reach = np.stack([-self.half_tank, self.half_tank])  # (2, 3) where obstacles matter
        if self.ghost:
            middle, half = (self.from_world @ scene.reach.pose)[:3, 3], scene.reach.size / 2
            self.reach = middle + np.stack([-half, half]) / self.spacing
            self.half_tank = np.full(3, SEA_HALF_SPACE)
        self.inside = np.stack([below - self.half_tank, self.half_tank - above])
        self._scene = scene
        self._set_gravity(scene.gravity, 0)
        self._set_fluids(0)
        self._set_tensions()
        self.atmosphere = ATMOSPHERE / self.density / self.spacing**2
        self.sound_speed = scene.sound_speed / self.spacing

    def reach_frame(self, index: int) -> None:
        """Take the gravity, the viscosities and so the tensions of a frame counted from 0."""
        self._set_fluids(index)
        if self._scene.gravities is not None:
            self._set_gravity(on_frame(self._scene.gravities, index), index)
            self._set_tensions()

    def unmixed(self, sources: Sequence[int]) -> Self:
        """As if all the liquid were the runniest of these sources', and of mass 1."""
        if not self.is_mixed:
            return self
        rows, alike = self.fluids[sources], copy(self)
        alike.is_mixed, alike.fluids, alike.interface_tension = False, np.ones((1, 4), "f4"), 0.0
        alike.viscosity *= float((rows[:, VISCOSITY] * rows[:, INVERSE_MASS]).min())
        alike.tension *= float((rows[:, TENSION] * rows[:, INVERSE_MASS]).min())
        return alike

    def _set_fluids(self, index: int) -> None:
        """`fluids` has a row for each source, or one if they are alike."""
        mass, viscosity, tension = np.transpose(
            [(f.density, on_frame(f.viscosities, index), f.surface_tension) for f in self._fluids]
        )
        self.first_viscosity = float(viscosity[0])  # Pa·s, of `first_fluid`
        shares = (each / (each.max() or 1) for each in (viscosity, tension))
        self.fluids = np.column_stack([self.density / mass, mass / self.density, *shares]).astype(
            "f4"
        )
        if self.ghost:
            self.fluids[self.ghost, INVERSE_MASS] = 0
        self.viscosity = float(viscosity.max()) / self.density / self.spacing**2

    def _set_gravity(self, world: ArrayLike, index: int) -> None:
        self.gravity = self.vector(world)
        self.g = float(np.linalg.norm(self.gravity))
        down = self.gravity if self.g else self.vector(nearest_gravity(self._scene, index))
        self.up = -down / np.linalg.norm(down) if down.any() else np.array([0.0, 0.0, 1.0])

    def _set_tensions(self) -> None:
        """Each is left out while it is negligible beside the present weight."""
        tension = max(each.surface_tension for each in self._fluids) / self.mass
        self.tension = tension if tension > MIN_TENSION * self.g else 0.0
        # Only the difference of their weights works against the tension between two.
        self.interface_tension = tension * any(
            abs(a.surface_tension - b.surface_tension) / self.mass
            > MIN_TENSION * self.g * abs(a.density - b.density) / self.density
            for a, b in combinations(self._fluids, 2)
        )

    def vector(self, world: ArrayLike) -> Floats:
        """A velocity or an acceleration."""
        return np.asarray(self.from_world[:3, :3] @ np.asarray(world))

    def mesh(self, world: Mesh) -> Mesh:
        return world.transformed(self.from_world)

    def poses(self, world: Floats) -> Floats:
        """Rigid poses (..., 4, 4)."""
        return np.asarray(self.from_world @ world @ np.diag([self.spacing] * 3 + [1.0]))
