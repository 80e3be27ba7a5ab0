"""The waves that the particles can carry, as Gerstner waves in deep water, in solver units."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Floats
from ...model.units import Units
from ...parts import on_frame
from ...scene import Scene
from .parameters import SEA_ENERGY_KEPT, SEA_MOST_SLOPE, SEA_MOST_WAVES, SEA_SHORTEST_WAVE
from .water import ocean_of, sea_level

_FADING = 0.5  # A wave is gone once the slope is this much over its limit, as a share of that.


class Spectrum:
    """A time is a frame counted from 0, and seconds after it. Its m waves are longest first."""

    def __init__(self, scene: Scene, units: Units) -> None:
        ocean, self._g, self._intervals = ocean_of(scene), units.gravity.g, scene.intervals
        self.level = sea_level(scene) / units.spacing
        self.current = units.vector(scene.settings.current) * (1, 1, 0)
        self._clock = scene.clock
        self._times = self._clock if ocean.times is None else ocean.times
        self._scales, self._choppiness = ocean.scales, ocean.choppiness
        vectors = ocean.waves[:, :2] @ units.to_world[:2, :2]
        frequency, height, phase = ocean.waves[:, 2:].T
        kept = _carried(np.hypot(*vectors.T), height / units.spacing, float(self._scales[0]))
        self.vectors, self._frequencies = vectors[kept], frequency[kept]
        self.numbers, self._heights = np.hypot(*self.vectors.T), height[kept] / units.spacing
        self._phases = (phase + ocean.waves[:, :2] @ units.to_world[:2, 3])[kept]
        slopes = np.sqrt(((self.numbers * self._heights) ** 2 / 2).cumsum())
        self._greatest_scales = SEA_MOST_SLOPE / slopes  # past which each wave would fold
        self.rms_height = math.sqrt((self._heights**2).sum() / 2) * abs(float(self._scales[0]))

    def drift(self, frame: int, seconds: float) -> Floats:
        """(3,) how far the current has gone."""
        return self.current * (float(on_frame(self._clock, frame)) + seconds)

    def choppiness(self, frame: int, seconds: float) -> float:
        return self._along(self._choppiness, frame, seconds)[0]

    def frequencies(self, frame: int) -> Floats:
        """Ω (m,), as the water meets them. An ocean's own clock may run at any rate."""
        rate = self._along(self._times, frame, 0.0)[1]
        return np.asarray(self._frequencies * rate - (self.vectors * self.current[:2]).sum(axis=1))

    def is_forced(self, frame: int) -> bool:
        """Whether the waves' tempo is a twentieth or more off that of free ones."""
        energy = self._heights**2
        misfit = np.abs(self.frequencies(frame) ** 2 / (self._g * self.numbers) - 1)
        return bool((misfit * energy).sum() > 0.1 * energy.sum())

    def terms(self, frame: int, seconds: float) -> NDArray[np.complexfloating[Any, Any]]:
        """(m, 4) c of the height c·exp(ik·x), where x is a rest position at the start.

        Then that of its first and second derivatives in time, and of the force that keeps it so:
        (gk − Ω²)·c, which is 0 at the tempo of a free wave.
        """
        now, later = (self._carried_scales(frame + k) for k in (0, 1))
        growth = (later - now) / float(on_frame(self._intervals, frame))
        scale = now + growth * seconds
        time, omega = self._along(self._times, frame, seconds)[0], self.frequencies(frame)
        drifted = (self.vectors * self.drift(frame, seconds)[:2]).sum(axis=1)
        wave = self._heights * np.exp(1j * (self._phases + drifted - self._frequencies * time))
        rate, free = growth - 1j * omega * scale, self._g * self.numbers
        acceleration = -2j * omega * growth - omega**2 * scale
        force = acceleration + free * scale
        return np.asarray(np.column_stack([scale, rate, acceleration, force]) * wave[:, None])

    def _carried_scales(self, frame: int) -> Floats:
        """(m,). If a keyed scale makes the sea too steep, its shortest waves fade out."""
        scale = float(on_frame(self._scales, frame))
        excess = abs(scale) / self._greatest_scales - 1
        return np.asarray(scale * (1 - excess / _FADING).clip(0, 1))

    def _along(self, values: Floats, frame: int, seconds: float) -> tuple[float, float]:
        """A value that is given by frame, and its rate."""
        now, later = (float(on_frame(values, frame + k)) for k in (0, 1))
        rate = (later - now) / float(on_frame(self._intervals, frame))
        return now + rate * seconds, rate


def _carried(numbers: Floats, heights: Floats, scale: float) -> NDArray[np.intp]:
    """The strongest of those that are long enough, less the shortest if they fold at a scale."""
    rows = np.flatnonzero(
        (numbers > 0) & (numbers < 2 * np.pi / SEA_SHORTEST_WAVE) & (heights != 0)
    )
    rows = rows[np.argsort(-np.abs(heights[rows]), kind="stable")][:SEA_MOST_WAVES]
    energy = heights[rows] ** 2
    rows = rows[energy.cumsum() - energy < SEA_ENERGY_KEPT * energy.sum()]
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    return rows[((scale * numbers * heights)[rows] ** 2 / 2).cumsum() <= SEA_MOST_SLOPE**2]
