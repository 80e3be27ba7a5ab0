"""Stepping a back end, the solids and the features' drivers together."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..definitions.arrays import Floats
from ..definitions.parameters import SOLID_CFL
from ..devices.interface import BackendType, Conditions
from ..errors import refuse
from ..model.feature import modules_of, subclass_in
from ..model.method import Method, method_of
from ..model.particles import Particles, State
from ..model.support import check_support
from ..model.units import Units
from ..scene import Scene
from .driver import Arrival, Driver, Relax, Run
from .filling.fill import Volumes, fill
from .filling.settling import Settler
from .time_step import finite_extremes, time_step

_MEMORY = "memory_"  # What starts the names of a back end's own arrays in a state.
_WHOLE = np.array([0.0, 1.0])  # The shares of a frame that is taken in one piece.
_FORCE_SAMPLES = 4000  # The most particles at which the forces are measured in a frame.


class StepStats(NamedTuple):
    dt: float
    compression: float
    active: float
    iterations: int


class Stepper(Run):
    """A run that can be stepped. It has no particles until `start` or `restore`."""

    def __init__(self, scene: Scene, backend_type: BackendType, units: Units | None = None) -> None:
        super().__init__(scene, units or Units(scene), backend_type)
        refuse(check_support(scene, self.backend.device))
        self._backend_type = backend_type
        self._driven_speed = 0.0
        for module in modules_of(scene, "driver"):
            self.drivers += subclass_in(module, Driver).all_for(self)
        self.solids.bodies.put_at_start()
        for driver in self.drivers:
            driver.locate()

    def start(self) -> float:
        """Fill the liquids, and let each pool settle. Returns the compression."""
        motion = self.solids.poses.motion()
        still = self._backend_type(self.units, self.solids.boundaries._replace(bodies=range(0)))
        settler = Settler(still, self.edited.settings, self.units, self.solids)
        particles = self.first_particles(settler.settled, settler.relaxed)
        for driver in self.drivers:
            driver.take_in(particles)
        self.backend.load(particles)
        del still, settler, particles  # Their memory is needed.
        self.next_id = len(self.backend) + self.removed
        self._arrive(0.0)
        compression = self.backend.start(motion).compression if len(self.backend) else 0.0
        self.solids.bodies.launch()
        return compression

    def first_particles(
        self, settle: Callable[[Particles, Volumes], Particles], relax: Relax
    ) -> Particles:
        """Fill each mass of liquid and `settle` it, and let the drivers add theirs."""
        own = {source: each for driver in self.drivers for source, each in driver.fill().items()}
        masses = [settle(*each) for each in fill(self.scene, self.units, self.solids, own.keys())]
        particles = Particles.joined([*masses, *own.values()])
        for driver in self.drivers:
            particles = driver.first_particles(particles, relax)
        return particles

    def cross_frame(self, frame: int, refinement: float) -> list[StepStats]:
        """Go from a frame counted from 0 to the next, in `refinement` times the steps needed."""
        steps = []
        for shares in sliding_window_view(self.solids.turning_points(frame), 2):
            self.begin_frame(frame, shares)
            left = float(shares[1] - shares[0]) * self.interval
            while left > 0:
                steps.append(self.step(left, refinement))
                left -= steps[-1].dt
        finite_extremes(self.backend)
        for driver in self.drivers:
            driver.end_frame()
        # A solid that has jumped had no time to push the liquid away.
        for solid in self.solids.arrive(frame + 1):
            position = self.backend.read().position[:, :3]
            self.remove(np.flatnonzero(self.solids.interiors.fills(solid, position, frame + 1)))
        self._arrive(self.interval)
        return steps

    def begin_frame(self, frame: int, shares: Floats = _WHOLE) -> None:
        """Begin a frame, or the part of one between two shares, in which solids move straight."""
        self.frame = frame
        self.seconds = float(shares[0]) * self.interval
        self.units.reach_frame(frame + 1)
        self.solids.begin(frame, shares)
        for driver in self.drivers:
            driver.clear_frame()
        self.scales = self.backend.begin_frame()
        for driver in self.drivers:
            driver.begin_frame()
        self._driven_speed = max((each.top_speed() for each in self.drivers), default=0.0)
        self._weigh_forces()

    def step(self, left: float, refinement: float = 1.0) -> StepStats:
        """Take one step, which divides the seconds that are `left` of the frame evenly."""
        method = method_of(self.edited.settings, self.units)
        dt = time_step(left, self._rate(method), refinement)
        count = len(self.backend)
        motion = self.solids.begin_step(dt)
        solid_velocity = self.solids.poses.velocity.copy()
        records = tuple(record for each in self.drivers for record in each.conditions(dt, motion))
        is_last = dt >= left
        conditions = Conditions(
            method, self.scales, dt, self.steps, is_last, motion, solid_velocity, records
        )
        for ghosts in filter(None, (each.ghosts() for each in self.drivers)):
            self.backend.add(ghosts)
        report = self.backend.step(conditions, partial(self.solids.finish_step, dt))
        self.solids.bodies.receive(report.solids)
        self.seconds += dt
        self.steps += 1
        self.removed += count - len(self.backend)
        for driver in self.drivers:
            driver.finish_step(dt)
        return StepStats(dt, report.compression, report.active, report.iterations)

    def state(self) -> State:
        state = {_MEMORY + name: each.copy() for name, each in self.backend.memory.items()}
        state["counts"] = np.array([self.next_id, self.emitted, self.removed])
        state["steps"] = np.array(self.steps)
        for driver in self.drivers:
            state |= driver.state()
        return state | self.backend.read().state() | self.solids.state()

    def restore(self, state: State) -> None:
        self.backend.load(Particles.from_state(state))
        kept = (name for name in state if name.startswith(_MEMORY))
        self.backend.memory = {name.removeprefix(_MEMORY): state[name].copy() for name in kept}
        self.solids.restore(state)
        self.steps = int(state["steps"])
        self.next_id, self.emitted, self.removed = state["counts"].tolist()
        for driver in self.drivers:
            driver.restore(state)

    def _weigh_forces(self) -> None:
        """Let the liquid's scales follow the drivers' forces, as they follow gravity."""
        if not (self.drivers and len(self.backend)):
            return
        stride = math.ceil(len(self.backend) / _FORCE_SAMPLES)
        points = self.backend.read().position[::stride, :3]
        forces = np.asarray(sum(each.acceleration(points) for each in self.drivers))
        if forces.any():
            gravity = self.units.gravity.vector
            self.scales = self.scales.under_forces(points, stride, gravity, forces)

    def _arrive(self, seconds: float) -> None:
        arrival = Arrival(self, seconds)
        for driver in self.drivers:
            driver.arrive(arrival)

    def _rate(self, method: Method) -> float:
        top = finite_extremes(self.backend)
        speeds = self.solids.top_speed(top.bounds), self._driven_speed
        if not len(self.backend):
            return max(*speeds, self.scales.characteristic_speed) / SOLID_CFL
        return method.cfl_rate(self.scales, top, *speeds)
