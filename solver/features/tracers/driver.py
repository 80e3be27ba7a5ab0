"""What particles carry that does not move them: their pigments, and when and where they began.

It stays on the host, in order of id, and so serves every method and back end.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ...definitions.arrays import Ints
from ...definitions.parameters import STANDARD_GRAVITY
from ...frame import Frame, Traced
from ...geometry.mesh import transform
from ...model.particles import Particles, State
from ...parts import Start, on_frame
from ...stepping.driver import Arrival, Driver, Run
from .diffusion import diffused
from .parameters import MIXING_AT_REST, MIXING_IN_FLOW
from .pigments import color_of, pigments_of

_PREFIX = "tracer_"  # Of its arrays in a state.


class Tracers(Driver):
    """Its arrays are replaced, and never changed, so a frame may be made from them later."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._times = np.append(0, run.scene.intervals.cumsum())  # by frame
        self._arrays: State = {}
        self._new: list[State] = []
        self._inherited: State = {}

    def inherit(self, start: Start, rows: Ints) -> None:
        """Give the first of the particles that are taken in next the tracers of a start's rows."""
        if start.color is not None:
            self._inherited["pigments"] = pigments_of(start.color)[rows]
        if start.age is not None:
            self._inherited["birth"] = -start.age[rows]
        if start.rest_position is not None:
            from_world = self.run.units.from_world
            self._inherited["rest_position"] = transform(from_world, start.rest_position)[rows]

    def take_in(self, new: Particles) -> None:
        scene = self.run.scene
        rows: State = {"id": new.id.copy()}
        if scene.has_own_fluids:
            colors = [on_frame(each.colors, self.run.frame) for each in scene.fluids]
            rows["pigments"] = pigments_of(colors)[new.source]
        if scene.settings.use_attributes:
            now = self._times[self.run.frame] + self.run.seconds
            rows["birth"] = np.full(len(new), now, np.float32)
            rows["rest_position"] = new.position[:, :3].copy()
        for name in rows.keys() & self._inherited.keys():
            rows[name][: len(self._inherited[name])] = self._inherited[name]
        self._inherited = {}
        self._new.append(rows)

    def arrive(self, arrival: Arrival) -> None:
        """Append the new rows, drop those whose particles have gone, and mix the colours."""
        parts = [self._arrays, *self._new] if self._arrays else self._new
        arrays = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        ids = arrival.particles.id
        kept = np.searchsorted(arrays["id"], np.sort(ids))
        arrays = {name: each[kept] for name, each in arrays.items()}
        scene = self.run.scene
        can_mix = arrival.seconds and scene.has_own_fluids and scene.settings.color_mixing
        if can_mix and np.diff(arrays["pigments"], axis=0).any():
            rows = np.searchsorted(arrays["id"], ids[arrival.surroundings.order])
            pigments = arrays["pigments"]
            spread = arrival.seconds * self._diffusivity(len(ids))
            pigments[rows] = diffused(pigments[rows], arrival.surroundings, spread)
        self._arrays = arrays
        self._new = []

    def columns(self, index: int) -> Callable[[], Traced]:
        return partial(self._columns, self._arrays, np.float32(self._times[index]))

    def _columns(self, arrays: State, now: np.float32) -> Traced:
        found: Traced = {}
        if "pigments" in arrays:
            found["color"] = color_of(arrays["pigments"])
        if "birth" in arrays:
            found["age"] = (now - arrays["birth"]).clip(0)
            rest = transform(self.run.units.to_world, arrays["rest_position"])
            found["rest_position"] = rest.astype(np.float32)
        return found

    def adopt(self, frame: Frame, index: int) -> None:
        self._arrays = {"id": frame.id}
        if frame.color is not None:
            self._arrays["pigments"] = pigments_of(frame.color)
        if frame.age is not None and frame.rest_position is not None:
            self._arrays["birth"] = np.float32(self._times[index]) - frame.age
            rest = transform(self.run.units.from_world, frame.rest_position)
            self._arrays["rest_position"] = rest.astype(np.float32)

    def state(self) -> State:
        return {_PREFIX + name: each for name, each in self._arrays.items()}

    def restore(self, state: State) -> None:
        own = (name for name in state if name.startswith(_PREFIX))
        self._arrays = {name.removeprefix(_PREFIX): state[name] for name in own}
        self._new = []

    def _diffusivity(self, count: int) -> float:
        """Return D, in spacings²/s. It stands for the eddies that the particles are too coarse for.

        So it follows the liquid's size and how fast it is stirred, and not the spacing.
        """
        size = math.cbrt(count)
        fall = math.sqrt(STANDARD_GRAVITY / self.run.units.spacing * size)
        speed = MIXING_IN_FLOW * self.run.scales.rms_velocity + MIXING_AT_REST * fall
        return self.run.scene.settings.color_mixing**3 * size * speed
