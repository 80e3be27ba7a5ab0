"""Where the wave absorber acts: on the open water that reaches the tank's far wall.

The tank is cut into lanes along the waves' way, and each has a zone of its own. A beach or a sea
wall takes the waves of its lanes itself, so nothing is damped on it or in front of it.
"""

import math
from dataclasses import replace

import numpy as np

from ...definitions.arrays import Floats
from ...model.units import Units
from ...rigid.interiors import Interiors
from ...scene import Scene
from ...solids.placement import Motion
from ...stepping.driver import Driver, Run
from .conditions import Absorber
from .parameters import ABSORBER_MAX_SHARE
from .theory import Waves, waves_of

_MOST_LANES = 128  # In a narrower tank, each is about a spacing wide.
_STATIONS = 32  # Places along a zone at which obstacles are looked for.
_SOUNDINGS = 16  # Steps in which the depth at the far wall is measured.
_END_WALL = 1.5  # Spacings. An obstacle that is this near an end of the tank counts as that end.
_UNDER_LEVEL = 0.5  # Spacings under the still level at which obstacles are looked for.


class AbsorberZones:
    """Of a scene that has a wave maker. Lengths are in spacings."""

    def __init__(self, waves: Waves, scene: Scene, units: Units, solids: Interiors) -> None:
        self._waves, self._units, self._solids = waves, units, solids
        self._along = np.eye(3)[waves.axis] * waves.heading
        liquids = [units.mesh(each.mesh).bounds for each in scene.liquids if each.mesh.area]
        self._liquids = np.reshape(liquids, (-1, 2, 3)).clip(*units.inside)

        across = 1 - waves.axis
        half_width = units.half_tank[across]
        count = min(math.ceil(2 * half_width), _MOST_LANES)
        far_wall = (units.inside @ self._along).max()
        level = units.inside[0, 2] + (waves.bed + waves.depth) / units.spacing
        # Each lane's last place, by the far wall and just under the level.
        self._ends = np.tile((far_wall - _END_WALL) * self._along, (count, 1))
        self._ends[:, across] = half_width * ((2 * np.arange(count) + 1) / count - 1)
        self._ends[:, 2] = level - _UNDER_LEVEL

    def on_frame(self, frame: int) -> Absorber:
        """For the gravity and the obstacles as they now are, on a frame counted from 0.

        A zone is as long as a wave at the far wall's depth, if it fits.
        """
        units, waves = self._units, self._waves
        if units.gravity.vector[2] < 0:
            waves = replace(waves, gravity=-float(units.gravity.vector[2]) * units.spacing)
        half = units.half_tank[waves.axis]
        longest = min(waves.length / units.spacing, 2 * half * ABSORBER_MAX_SHARE)
        zones = np.minimum(self._open_water(longest, frame), self._wavelengths(waves, frame))
        ramps, has_zone = np.zeros((len(zones), 2)), zones > 0
        ramps[has_zone, 0] = waves.heading / zones[has_zone]
        ramps[has_zone, 1] = 1 - half / zones[has_zone]
        return Absorber(waves.axis, waves.frequency, ramps)

    def _open_water(self, longest: float, frame: int) -> Floats:
        """How far it reaches from the far wall in each lane, up to `longest`.

        Behind an obstacle there may be more water, as in a harbour. It ends where there is no
        liquid at the start, or where a solid lies over the level, as the top of a beach does.
        """
        size, meets = np.ptp(self._units.inside, axis=0), self._solids.meet_obstacles
        to_maker = -self._along * (size[self._waves.axis] - 2 * _END_WALL)
        is_blocked = meets(self._ends, to_maker, frame)
        lengths = np.full(len(self._ends), longest)
        if is_blocked.any():
            step = -self._along * longest / _STATIONS
            places = self._ends[is_blocked, None] + np.arange(_STATIONS)[:, None] * step
            places = places.reshape(-1, 3)
            plan = places[:, None, :2]
            low, high = self._liquids[:, 0, :2], self._liquids[:, 1, :2]
            is_open = ((plan > low) & (plan < high)).all(axis=2).any(axis=1)
            is_open &= ~meets(places, step, frame)
            is_open &= ~meets(places, np.array([0, 0, 100 * size.max()]), frame)
            stations = is_open.reshape(-1, _STATIONS).cumprod(axis=1).sum(axis=1)
            lengths[is_blocked] = longest * stations / _STATIONS
        return lengths

    def _wavelengths(self, waves: Waves, frame: int) -> Floats:
        """In each lane, at the far wall. They are infinite where no obstacle is the bottom."""
        units, lengths = self._units, np.full(len(self._ends), math.inf)
        whole_depth = self._ends[0, 2] - units.inside[0, 2] - _UNDER_LEVEL
        for depth in np.linspace(max(whole_depth, 0), 0, _SOUNDINGS, endpoint=False):
            is_met = self._solids.meet_obstacles(self._ends, np.array([0, 0, -depth]), frame)
            if not is_met.any():
                break
            shoaled = replace(waves, depth=(depth + _UNDER_LEVEL) * units.spacing)
            lengths[is_met] = shoaled.length / units.spacing
        return lengths


class Absorbing(Driver):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        waves = waves_of(run.scene) if run.scene.settings.use_absorber else None
        self._zones = waves and AbsorberZones(waves, run.scene, run.units, run.solids.interiors)
        self.absorbers: list[Absorber] = []

    def begin_frame(self) -> None:
        self.absorbers = [self._zones.on_frame(self.run.frame)] if self._zones else []

    def conditions(self, dt: float, solids: Motion) -> list[Absorber]:
        return self.absorbers


DRIVER = Absorbing
