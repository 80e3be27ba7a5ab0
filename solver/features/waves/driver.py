"""Where the wave absorber acts: on the open water that reaches the tank's far wall.

The tank is cut into lanes along the waves' way, and each has a zone of its own. A beach or a sea
wall takes the waves of its lanes itself, so nothing is damped on it or in front of it.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...solids.placement import Motion
from ...stepping.driver import Driver, Run
from .parameters import ABSORBER_DAMPING, ABSORBER_MAX_SHARE
from .theory import Waves, waves_of

_MOST_LANES = 128  # In a narrower tank, each is about a spacing wide.
_STATIONS = 32  # Places along a zone at which obstacles are looked for.
_SOUNDINGS = 16  # Steps in which the depth at the far wall is measured.
_END_WALL = 1.5  # Spacings. An obstacle that is this near an end of the tank counts as that end.
_UNDER_LEVEL = 0.5  # Spacings under the still level at which obstacles are looked for.


class Absorber(NamedTuple):
    """Waves die out in zones at the tank's far end, of which each lane along their way has one."""

    axis: int  # of the waves' way. The lanes divide the tank evenly along the other level axis.
    half_width: float  # of the tank, across the lanes
    rate: float  # σ at the far wall, in 1/s
    ramps: Floats  # (lanes, 2) each a·x + b, which rises from 0 to 1 across its zone


class Absorbing(Driver):
    """The absorber's zones are laid out in spacings. The lengths of `Waves` are in metres."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        scene = run.scene
        units = run.units
        self.absorbers: list[Absorber] = []
        self._waves = waves = waves_of(scene) if scene.settings.use_absorber else None
        if not waves:
            return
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

    def begin_frame(self) -> None:
        """Lay out the zones for the gravity and the obstacles as they now are.

        A zone is as long as a wave at the far wall's depth, if that fits.
        """
        if not (waves := self._waves):
            return
        units = self.run.units
        if units.gravity.vector[2] < 0:
            waves = replace(waves, gravity=-float(units.gravity.vector[2]) * units.spacing)
        half = units.half_tank[waves.axis]
        longest = min(waves.length / units.spacing, 2 * half * ABSORBER_MAX_SHARE)
        zones = np.minimum(self._open_water(waves.axis, longest), self._wavelengths(waves))
        has_zone = zones > 0
        ramps = np.zeros((len(zones), 2))
        ramps[has_zone, 0] = waves.heading / zones[has_zone]
        ramps[has_zone, 1] = 1 - half / zones[has_zone]
        half_width = float(units.half_tank[1 - waves.axis])
        rate = ABSORBER_DAMPING * waves.frequency
        self.absorbers = [Absorber(waves.axis, half_width, rate, ramps)]

    def conditions(self, dt: float, solids: Motion) -> list[Absorber]:
        return self.absorbers

    def _open_water(self, axis: int, longest: float) -> Floats:
        """Return how far open water reaches from the far wall in each lane, up to `longest`.

        Behind an obstacle there may be more water, as in a harbour. It ends where there is no
        liquid at the start, or where a solid lies over the level, as the top of a beach does.
        """
        size = np.ptp(self.run.units.inside, axis=0)
        is_blocked = self._meets(self._ends, -self._along * (size[axis] - 2 * _END_WALL))
        lengths = np.full(len(self._ends), longest)
        if is_blocked.any():
            step = -self._along * longest / _STATIONS
            places = self._ends[is_blocked, None] + np.arange(_STATIONS)[:, None] * step
            places = places.reshape(-1, 3)
            plan = places[:, None, :2]
            low, high = self._liquids[:, 0, :2], self._liquids[:, 1, :2]
            is_open = ((plan > low) & (plan < high)).all(axis=2).any(axis=1)
            is_open &= ~self._meets(places, step)
            is_open &= ~self._meets(places, np.array([0, 0, 100 * size.max()]))
            stations = is_open.reshape(-1, _STATIONS).cumprod(axis=1).sum(axis=1)
            lengths[is_blocked] = longest * stations / _STATIONS
        return lengths

    def _wavelengths(self, waves: Waves) -> Floats:
        """Return each lane's wavelength at the far wall, or infinity if no obstacle is its bed."""
        units = self.run.units
        lengths = np.full(len(self._ends), math.inf)
        whole_depth = self._ends[0, 2] - units.inside[0, 2] - _UNDER_LEVEL
        for depth in np.linspace(max(whole_depth, 0), 0, _SOUNDINGS, endpoint=False):
            is_met = self._meets(self._ends, np.array([0, 0, -depth]))
            if not is_met.any():
                break
            shoaled = replace(waves, depth=(depth + _UNDER_LEVEL) * units.spacing)
            lengths[is_met] = shoaled.length / units.spacing
        return lengths

    def _meets(self, starts: Floats, way: Floats) -> Flags:
        return self.run.solids.interiors.meet_obstacles(starts, way, self.run.frame)
