"""What particles carry that does not move them: their pigments, and when and where they began.

It stays on the host, in order of id, and so serves every method and back end.
"""

import math

import numpy as np

from ..definitions.arrays import Ints
from ..definitions.parameters import MIXING_AT_REST, MIXING_IN_FLOW, STANDARD_GRAVITY
from ..frame import Frame, Traced
from ..geometry.mesh import transform
from ..mixing.diffusion import diffused
from ..mixing.surroundings import Surroundings
from ..model.particles import Particles, State
from ..model.pigments import color_of, pigments_of
from ..model.scales import Scales
from ..model.units import Units
from ..parts import Start, on_frame
from ..scene import Scene

_PREFIX = "tracer_"  # Of its arrays in a state.


class Tracers:
    """Its arrays are replaced, and never changed, so a frame may be made from them later."""

    def __init__(self, scene: Scene, units: Units) -> None:
        self._scene, self._units = scene, units
        self._times = np.append(0, scene.intervals.cumsum())  # by frame
        self.arrays: State = {}
        self._new: list[State] = []

    def add(self, new: Particles, frame: int, seconds: float) -> None:
        """Those that begin so long after a frame counted from 0. Their ids rise."""
        if not self._scene.is_traced:
            return
        rows: State = {"id": new.id.copy()}
        if self._scene.has_own_fluids:
            colors = [on_frame(each.colors, frame) for each in self._scene.fluids]
            rows["pigments"] = pigments_of(colors)[new.source]
        if self._scene.settings.use_attributes:
            rows["birth"] = np.full(len(new), self._times[frame] + seconds, np.float32)
            rows["rest_position"] = new.position[:, :3].copy()
        self._new.append(rows)

    def inherit(self, start: Start, rows: Ints) -> None:
        """The first of those that were just added come from these rows of a start."""
        found = {
            "pigments": None if start.color is None else pigments_of(start.color),
            "birth": None if start.age is None else -start.age,
        }
        if start.rest_position is not None:
            found["rest_position"] = transform(self._units.from_world, start.rest_position)
        for name, values in found.items():
            if values is not None and self._new and name in self._new[-1]:
                self._new[-1][name][: len(rows)] = values[rows]

    def keep(self, ids: Ints) -> None:
        """Take in the new ones, and drop those that have gone."""
        parts, self._new = [*filter(None, [self.arrays]), *self._new], []
        arrays = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        kept = np.searchsorted(arrays["id"], np.sort(ids))
        self.arrays = {name: each[kept] for name, each in arrays.items()}

    @property
    def is_mixing(self) -> bool:
        can_mix = self._scene.has_own_fluids and self._scene.settings.color_mixing
        return bool(can_mix and np.diff(self.arrays["pigments"], axis=0).any())

    def mix(self, ids: Ints, found: Surroundings, scales: Scales, seconds: float) -> None:
        rows, mixed = (
            np.searchsorted(self.arrays["id"], ids[found.order]),
            self.arrays["pigments"].copy(),
        )
        mixed[rows] = diffused(mixed[rows], found, seconds * self._diffusivity(len(ids), scales))
        self.arrays = self.arrays | {"pigments": mixed}

    def traced(self, arrays: State, source: Ints, frame: int) -> Traced:
        """From `arrays` as they were on a frame counted from 0."""
        if not arrays and len(self._scene.sources) == 1:
            return {}
        found: Traced = {"source": source}
        if "pigments" in arrays:
            found["color"] = color_of(arrays["pigments"])
        if "birth" in arrays:
            found["age"] = (np.float32(self._times[frame]) - arrays["birth"]).clip(0)
            rest = transform(self._units.to_world, arrays["rest_position"])
            found["rest_position"] = rest.astype(np.float32)
        return found

    def adopt(self, frame: Frame, index: int) -> None:
        """The inverse of `traced`."""
        self.arrays = {"id": frame.id} if self._scene.is_traced else {}
        if frame.color is not None:
            self.arrays["pigments"] = pigments_of(frame.color)
        if frame.age is not None and frame.rest_position is not None:
            self.arrays["birth"] = np.float32(self._times[index]) - frame.age
            rest = transform(self._units.from_world, frame.rest_position)
            self.arrays["rest_position"] = rest.astype(np.float32)

    def state(self) -> State:
        return {_PREFIX + name: each for name, each in self.arrays.items()}

    def restore(self, state: State) -> None:
        own = (name for name in state if name.startswith(_PREFIX))
        self.arrays, self._new = {name.removeprefix(_PREFIX): state[name] for name in own}, []

    def _diffusivity(self, count: int, scales: Scales) -> float:
        """It stands for the eddies that the particles are too coarse for.

        So it follows the liquid's size and how fast it is stirred, and not the spacing.
        """
        size = math.cbrt(count)
        fall = math.sqrt(STANDARD_GRAVITY / self._units.spacing * size)
        speed = MIXING_IN_FLOW * scales.rms_velocity + MIXING_AT_REST * fall
        return self._scene.settings.color_mixing**3 * size * speed
