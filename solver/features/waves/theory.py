"""Linear wave theory for the wave maker (Dean & Dalrymple 1991), in SI units."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...definitions.arrays import Floats
from ...geometry.mesh import Mesh
from ...geometry.rotations import pose_of
from ...model.description import Description
from ...settings import DomainSettings
from .parameters import MAX_PISTON_SHORTFALL, PISTON_SHORTFALL
from .still_water import still_water


@dataclass(frozen=True)
class Waves:
    """Regular waves that a piston raises in a flat-bottomed tank; or those of an open sea."""

    settings: DomainSettings
    depth: float
    gravity: float
    bed: float = 0.0  # the height of the ground beside the piston, over the tank's floor

    @property
    def axis(self) -> int:
        return "XY".index(self.settings.wave_side[-1])

    @property
    def heading(self) -> int:
        """The waves run along the axis if this is +1, and against it if this is −1."""
        return 1 if self.settings.wave_side.startswith("NEG") else -1

    @property
    def frequency(self) -> float:
        """The angular frequency ω is in radians a second."""
        return 2 * math.pi / self.settings.wave_period

    @cached_property
    def length(self) -> float:
        """The wavelength follows from ω² = g·k·tanh(k·h)."""
        if self.depth == math.inf:
            return 2 * math.pi * self.gravity / self.frequency**2
        deep = self.frequency**2 * self.depth / self.gravity
        kh = max(deep, math.sqrt(deep))
        for _ in range(20):
            kh = math.sqrt(kh * deep / math.tanh(kh))
        return 2 * math.pi * self.depth / kh

    @property
    def stroke(self) -> float:
        """The piston's stroke S follows from H/S = 2 (cosh 2kh − 1) / (sinh 2kh + 2kh)."""
        twice = min(4 * math.pi * self.depth / self.length, 50)
        return self.settings.wave_height * (math.sinh(twice) + twice) / (2 * math.cosh(twice) - 2)

    def longest_stroke(self, size: Floats) -> float:
        """In a tank of this size (3,), a longer stroke could press the liquid against the lid."""
        return float(size[self.axis] * min(1 / 3, 1 - self.depth / size[2]))

    def piston_stroke(self, spacing: float, size: Floats) -> float:
        """Add to S what coarse particles lose beside the piston, as far as the tank has room."""
        shortfall = min(PISTON_SHORTFALL * spacing / self.length, MAX_PISTON_SHORTFALL)
        return min((1 + shortfall) * self.stroke, self.longest_stroke(size))


_known: WeakKeyDictionary[Description, Waves] = WeakKeyDictionary()  # Probing dense meshes is slow.


def waves_of(scene: Description) -> Waves | None:
    """Return the regular waves that a scene's settings ask for, if it has water to make them in."""
    if not (scene.settings.wave_height and scene.liquid_volume):
        return None
    if scene not in _known:
        waves = Waves(scene.settings, math.inf, -float(scene.tank.pose[:3, 2] @ scene.gravity))
        _known[scene] = waves if scene.settings.use_open_sea else _in_still_water(waves, scene)
    return _known[scene]


def _in_still_water(waves: Waves, scene: Description) -> Waves:
    """Return the same waves, with the depth and the level of the tank's water."""
    size = scene.tank.size
    if not (obstacles := [each for each in scene.obstacles if each.is_present[0]]):
        return replace(waves, depth=float(scene.liquid_volume / size[:2].prod()))
    scale = np.diag(np.append(1 / size, 1))[[waves.axis, 1 - waves.axis, 2, 3]]
    scale[0] *= waves.heading
    to_unit_cube = pose_of(np.full(3, 0.5)) @ scale @ np.linalg.inv(scene.tank.pose)
    liquid = Mesh.joined([each.mesh for each in scene.liquids]).transformed(to_unit_cube)
    solid = Mesh.joined([each.mesh for each in obstacles]).transformed(to_unit_cube)
    level, depth = still_water(liquid, solid, scene.liquid_volume / size.prod())
    return replace(waves, depth=float(depth * size[2]), bed=float((level - depth) * size[2]))
