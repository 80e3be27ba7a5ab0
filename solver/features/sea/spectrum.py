"""The waves that the particles can carry, as Gerstner waves in deep water, in solver units."""

import math

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Floats, Ints
from ...model.units import Units
from ...parts import on_frame
from ...scene import Scene
from .parameters import SEA_ENERGY_KEPT, SEA_MOST_SLOPE, SEA_MOST_WAVES, SEA_SHORTEST_WAVE
from .water import ocean_of, sea_level

_FADING = 0.5  # A wave is gone once the slope is this much over its limit, as a share of that.


class Spectrum:
    """The waves, longest first. A time is given as a frame counted from 0, and seconds after it."""

    def __init__(self, scene: Scene, units: Units) -> None:
        self._ocean = ocean = ocean_of(scene)
        self._scene = scene
        self._g = units.gravity.g
        self.level = sea_level(scene) / units.spacing
        self.current = units.vector(scene.settings.current) * (1, 1, 0)
        self._times = scene.clock if ocean.times is None else ocean.times
        vectors = ocean.waves[:, :2] @ units.to_world[:2, :2]
        frequency, height, phase = ocean.waves[:, 2:].T
        first_scale = float(ocean.scales[0])
        kept = _carried(np.hypot(*vectors.T), height / units.spacing, first_scale)
        self.vectors = vectors[kept]
        self.numbers = np.hypot(*self.vectors.T)
        self._frequencies = frequency[kept]
        self._heights = height[kept] / units.spacing
        self._phases = (phase + ocean.waves[:, :2] @ units.to_world[:2, 3])[kept]
        slopes = np.sqrt(((self.numbers * self._heights) ** 2 / 2).cumsum())
        self._greatest_scales = SEA_MOST_SLOPE / slopes  # past which each wave would fold
        self.rms_height = math.sqrt((self._heights**2).sum() / 2) * abs(first_scale)

    def drift(self, frame: int, seconds: float) -> Floats:
        """Return how far (3,) the current has carried the water."""
        return self.current * (float(on_frame(self._scene.clock, frame)) + seconds)

    def choppiness(self, frame: int, seconds: float) -> float:
        return self._along(self._ocean.choppiness, frame, seconds)[0]

    def frequencies(self, frame: int) -> Floats:
        """Return each wave's Ω as the water meets it. An ocean's own clock may run at any rate."""
        rate = self._along(self._times, frame, 0.0)[1]
        return self._frequencies * rate - (self.vectors * self.current[:2]).sum(axis=1)

    def is_forced(self, frame: int) -> bool:
        """Tell whether the waves' tempo is a twentieth or more off that of free ones."""
        energy = self._heights**2
        misfit = np.abs(self.frequencies(frame) ** 2 / (self._g * self.numbers) - 1)
        return bool((misfit * energy).sum() > 0.1 * energy.sum())

    def terms(self, frame: int, seconds: float) -> NDArray[np.complex128]:
        """Return four factors c of exp(ik·x) for each wave, for rest positions x at the start.

        They give the height, its first and second derivatives in time, and the force that keeps it
        so. That is (gk − Ω²) times the height, which is 0 at the tempo of a free wave.
        """
        now, later = (self._carried_scales(frame + k) for k in (0, 1))
        growth = (later - now) / float(on_frame(self._scene.intervals, frame))
        scale = now + growth * seconds
        time = self._along(self._times, frame, seconds)[0]
        omega = self.frequencies(frame)
        drifted = (self.vectors * self.drift(frame, seconds)[:2]).sum(axis=1)
        wave = self._heights * np.exp(1j * (self._phases + drifted - self._frequencies * time))
        rate = growth - 1j * omega * scale
        acceleration = -2j * omega * growth - omega**2 * scale
        force = acceleration + self._g * self.numbers * scale
        return np.column_stack([scale, rate, acceleration, force]) * wave[:, None]

    def _carried_scales(self, frame: int) -> Floats:
        """Return each wave's scale. If keys make the sea too steep, its shortest waves fade out."""
        scale = float(on_frame(self._ocean.scales, frame))
        excess = abs(scale) / self._greatest_scales - 1
        return scale * (1 - excess / _FADING).clip(0, 1)

    def _along(self, values: Floats, frame: int, seconds: float) -> tuple[float, float]:
        """Interpolate a value that is given by frame, and return it with its rate."""
        now, later = (float(on_frame(values, frame + k)) for k in (0, 1))
        rate = (later - now) / float(on_frame(self._scene.intervals, frame))
        return now + rate * seconds, rate


def _carried(numbers: Floats, heights: Floats, scale: float) -> Ints:
    """Pick the strongest waves that are long enough, without the shortest if those would fold."""
    is_long = (numbers > 0) & (numbers < 2 * np.pi / SEA_SHORTEST_WAVE)
    rows = np.flatnonzero(is_long & (heights != 0))
    rows = rows[np.argsort(-np.abs(heights[rows]), kind="stable")][:SEA_MOST_WAVES]
    energy = heights[rows] ** 2
    rows = rows[energy.cumsum() - energy < SEA_ENERGY_KEPT * energy.sum()]
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    return rows[((scale * numbers * heights)[rows] ** 2 / 2).cumsum() <= SEA_MOST_SLOPE**2]
