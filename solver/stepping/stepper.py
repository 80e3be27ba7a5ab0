"""Stepping a back end, the solids, and the inflows and outflows together."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..backend.conditions import Absorber, Conditions
from ..backend.interface import BackendType
from ..definitions.arrays import Floats
from ..mixing.drainage import drain
from ..mixing.surroundings import surroundings_of
from ..model.particles import Particles, State
from ..model.units import Units
from ..parts import Start, on_frame
from ..rigid.system import SolidSystem
from ..scene import Scene
from ..sea.patch import Patch
from .absorber import AbsorberZones
from .force_fields import sample_field
from .guides import Guidance
from .inflows import Inflows
from .outflows import Outflows
from .start.earlier import inherited
from .start.fill import fill
from .start.settling import relaxed, settled
from .time_step import UnstableError, cfl_rate, dry_rate, flow_tolerance, time_step
from .tracers import Tracers

_MEMORY = "memory_"  # What starts the names of a back end's own arrays in a state.
_WHOLE = np.array([0.0, 1.0])  # The shares of a frame that is taken in one piece.


class StepStats(NamedTuple):
    dt: float
    compression: float
    active: float
    iterations: int


class Stepper:
    """It has no particles until `start` or `restore`."""

    def __init__(self, scene: Scene, backend_type: BackendType, units: Units | None = None) -> None:
        self._scene, self._backend_type, self.units = scene, backend_type, units or Units(scene)
        self.settings, self.solids = scene.settings, SolidSystem(scene, self.units)
        self.backend, bodies = backend_type(self.units, self.solids.boundaries), self.solids.bodies
        self.inflows = Inflows(scene, self.units, self.solids, lambda: self.backend.read().position)
        self.outflows = Outflows(scene, self.units, bodies)
        self.guides = [Guidance(each, scene, self.units, bodies) for each in scene.guides]
        self.tracers = Tracers(scene, self.units)
        bodies.put_at_start()
        self.patch = Patch(scene, self.units, self.solids) if self.units.ghost else None
        self._steps = self.removed = 0
        self._zones: AbsorberZones | None = None
        if scene.waves and scene.has_piston and scene.settings.use_absorber:
            self._zones = AbsorberZones(scene.waves, scene, self.units, self.solids.interiors)
        # Set as each frame begins.
        self._absorber: Absorber | None = None
        self._frame, self._seconds, self._driven_speed = 0, 0.0, 0.0
        self._scales = self.backend.begin_frame(())

    def start(self) -> float:
        """Fill the liquids, and let each pool settle. Returns the compression."""
        scene, units, motion = self._scene, self.units, self.solids.poses.motion()
        still = self._backend_type(units, self.solids.boundaries._replace(bodies=range(0)))
        masses = [
            settled(mass, volumes, still, scene.settings, units, self.solids)
            for mass, volumes in fill(scene, units, self.solids)
        ]
        particles = Particles.joined(masses + ([self.patch.fill()] if self.patch else []))
        if scene.start:
            relax = partial(
                relaxed, backend=still, settings=scene.settings, units=units, solids=motion
            )
            earlier = inherited(scene, scene.start, units, self.solids, particles, relax)
            particles = self._after(scene.start, earlier, particles)
            del relax, earlier
        else:
            self.tracers.add(particles, 0, 0.0)
        self.backend.load(particles)
        del still, masses, particles  # Their memory is needed.
        self.inflows.next_id = len(self.backend) + self.removed
        self._mingle(0.0)
        compression = self.backend.start(motion).compression if len(self.backend) else 0.0
        self.solids.bodies.launch()
        return compression

    def _after(self, start: Start, earlier: Particles, filled: Particles) -> Particles:
        """Both as one. If the start's are all there are, they keep their ids."""
        rows, particles = earlier.id, Particles.joined([earlier, filled])
        is_whole = np.array_equal(rows, np.arange(len(start.position))) and not len(filled)
        if is_whole and start.id is not None:
            particles.id[:] = start.id
            self.removed = max(start.removed, int(start.id.max(initial=0)) + 1 - len(rows))
        self._steps = start.steps
        self.tracers.add(particles, 0, 0.0)
        self.tracers.inherit(start, rows)
        return particles

    def cross_frame(self, frame: int, refinement: float) -> list[StepStats]:
        """From a frame counted from 0 to the next, in `refinement` times the steps it needs."""
        interval, bends = float(on_frame(self._scene.intervals, frame)), self.solids.bends(frame)
        steps = []
        for shares in sliding_window_view(bends, 2):
            self._begin_frame(frame, shares)
            left = float(shares[1] - shares[0]) * interval
            while left > 0:
                steps.append(self.step(left, refinement))
                left -= steps[-1].dt
        if not np.isfinite(self.backend.extremes(self._scene.settings.method).speed):
            raise UnstableError
        self._hold_level()
        self._make_room(self.solids.arrive(frame + 1), frame + 1)
        self._mingle(interval)
        return steps

    def step(self, left: float, refinement: float = 1.0) -> StepStats:
        """One step, which divides the seconds that are `left` of the frame evenly."""
        scene, solids, backend, frame = self._scene, self.solids, self.backend, self._frame
        dt, count = time_step(left, self._rate(), refinement), len(backend)
        start, self._seconds = self._seconds, self._seconds + dt
        motion, sea = solids.begin_step(dt), None
        if self.patch:
            sea, ghosts = self.patch.begin_step(dt, motion)
            backend.add(ghosts)
        conditions = Conditions(
            self.settings,
            self.units,
            self._scales,
            dt,
            self._steps,
            is_last=dt >= left,
            tolerance=flow_tolerance(self._scales),
            solids=motion,
            solid_velocity=solids.poses.velocity.copy(),
            nozzles=tuple(self.inflows.nozzles(frame, start, count)),
            outlets=tuple(self.outflows.outlets(frame, self._seconds)),
            fields=tuple(sample_field(f, self.units, frame, solids.bodies) for f in scene.fields),
            guides=tuple(f for each in self.guides for f in each.fields(frame, start)),
            absorber=self._absorber,
            sea=sea,
        )
        report = backend.step(conditions, partial(solids.finish_step, dt))
        solids.bodies.receive(report.solids)
        self._steps, self.removed = self._steps + 1, self.removed + count - len(backend)
        for new in self.inflows.emit(frame, self._seconds, dt, len(backend)):
            self.tracers.add(new, frame, self._seconds)
            backend.add(new)
        if self.patch:
            self._add_sea(self.patch.finish_step())
        return StepStats(dt, report.compression, report.active, report.iterations)

    def state(self) -> State:
        inflows = self.inflows
        state = {_MEMORY + name: each.copy() for name, each in self.backend.memory.items()}
        state["counts"] = np.array([inflows.next_id, inflows.emitted, self.removed])
        state |= {"travel": inflows.travel.copy(), "steps": np.array(self._steps)}
        state |= self.patch.state() if self.patch else {}
        return state | self.backend.read().state() | self.solids.state() | self.tracers.state()

    def restore(self, state: State) -> None:
        self.backend.load(Particles.from_state(state))
        kept = (name for name in state if name.startswith(_MEMORY))
        self.backend.memory = {name.removeprefix(_MEMORY): state[name].copy() for name in kept}
        self.solids.restore(state)
        self.tracers.restore(state)
        if self.patch:
            self.patch.restore(state)
        self.inflows.travel[:], self._steps = state["travel"], int(state["steps"])
        self.inflows.next_id, self.inflows.emitted, self.removed = state["counts"].tolist()

    def _begin_frame(self, frame: int, shares: Floats = _WHOLE) -> None:
        """Or the part of it between two shares, in which all the solids move straight."""
        interval = float(on_frame(self._scene.intervals, frame))
        self.units.reach_frame(frame + 1)
        self._frame, self._seconds, count = frame, float(shares[0]) * interval, len(self.backend)
        self.solids.begin(frame, shares)
        if self.patch:
            self.patch.begin_frame(frame, self._seconds)
        self._scales = self.backend.begin_frame(list(self.outflows.outlets(frame, self._seconds)))
        self.removed += count - len(self.backend)
        for guide in self.guides:
            guide.begin(frame, self._seconds, self.backend)
        drivers: list[Inflows | Guidance] = [self.inflows, *self.guides]
        self._driven_speed = max(each.top_speed(frame, self._seconds) for each in drivers)
        self.inflows.gauge(frame, self._seconds)
        if self._zones:
            self._absorber = self._zones.on_frame(frame)

    def _add_sea(self, new: Particles | None) -> None:
        if new:
            new.id[:] = self.inflows.next_id + np.arange(len(new))
            self.inflows.next_id += len(new)
            self.tracers.add(new, self._frame, self._seconds)
            self.backend.add(new)

    def _hold_level(self) -> None:
        if self.patch:
            particles = self.backend.read()
            gone, new = self.patch.hold_level(particles, self._steps)
            if len(gone):
                self.removed += len(gone)
                self.backend.load(particles.take(np.delete(np.arange(len(particles)), gone)))
            self._add_sea(new)

    def _mingle(self, seconds: float) -> None:
        """What several liquids do slowly enough to be done once a frame."""
        if not self._scene.is_traced:
            return
        particles, units, solids = self.backend.read(), self.units, self.solids
        self.tracers.keep(particles.id)
        if seconds and len(particles) and (self._scene.is_mixed or self.tracers.is_mixing):
            around = solids.boundaries.bvhs, solids.poses.motion(), units.half_tank
            found = surroundings_of(particles.position, *around)
            if self._scene.is_mixed and drain(particles, found, units, seconds, self._steps):
                self.backend.load(particles)
            if self.tracers.is_mixing:
                self.tracers.mix(particles.id, found, self._scales, seconds)

    def _make_room(self, solids: list[int], frame: int) -> None:
        """Remove the liquid in these, which had no time to push it away."""
        for solid in solids:
            particles = self.backend.read()
            is_buried = self.solids.interiors.fills(solid, particles.position[:, :3], frame)
            if is_buried.any():
                self.removed += int(is_buried.sum())
                self.backend.load(particles.take(np.flatnonzero(~is_buried)))

    def _rate(self) -> float:
        settings = self._scene.settings
        top = self.backend.extremes(settings.method)
        speeds = self.solids.top_speed(top.bounds), self._driven_speed
        if not len(self.backend):
            return dry_rate(self._scales, max(speeds))
        return cfl_rate(settings, self.units, self._scales, top, *speeds)
