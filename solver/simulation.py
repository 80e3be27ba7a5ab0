"""Running a scene, frame by frame."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from .definitions.arrays import Floats
from .definitions.parameters import RETRY_REFINEMENTS
from .definitions.requirements import check_gpu_packages
from .devices.cpu.backend import CpuBackend
from .devices.interface import BackendType
from .errors import FlotsamError
from .frame import Frame, FrameSink
from .geometry.mesh import transform
from .model.method import method_of
from .model.particles import Particles, State
from .model.units import Units
from .parts import on_frame
from .pre_roll import with_pre_roll
from .scene import Scene
from .stepping.stepper import Stepper, StepStats
from .stepping.time_step import UnstableError


class Simulation:
    """A scene in motion. It starts on the first frame, or goes on from a `state()`.

    The back end is that of the scene's `device`, unless another is given. A pre-roll is simulated
    at once, and `on_pre_roll` hears of the share that is done. Its last frames, which the
    first frame's whitewater comes from, go to `pre_roll_sink`.
    """

    def __init__(
        self,
        scene: Scene,
        state: State | None = None,
        backend: BackendType | None = None,
        on_pre_roll: Callable[[float], None] = lambda _: None,
        pre_roll_sink: FrameSink | None = None,
    ) -> None:
        self.scene = scene
        self._timeline = with_pre_roll(scene)
        self.number = self._timeline.settings.frame_start
        self._snapshot: State | None = None
        self.stepper = Stepper(self._timeline, backend or _backend_for(scene), self._units())
        try:
            compression = 0.0 if state else self.stepper.start()
        except UnstableError:
            cure = "lower the sound speed or the gravity, or raise the spacing"
            message = f'The liquid in "{scene.tank.name}" needs too many steps to settle; {cure}'
            raise FlotsamError(message) from None
        if state:
            self.restore(state)
        self._stats = _first_stats(compression)
        while (left := scene.settings.frame_start - self.number) > 0:
            on_pre_roll(self._index / scene.pre_roll_frames)
            if pre_roll_sink and left <= scene.kept_pre_roll_frames:
                pre_roll_sink.write(self.frame())
            self.advance()
            self._stats = _first_stats(0.0)  # As they are for a bake that reuses the pre-roll.

    def _units(self) -> Units:
        return Units(self._timeline)

    def frames(self) -> Iterator[Frame]:
        """Yield this frame and each later one, up to the scene's last."""
        yield self.frame()
        while self.number < self.scene.settings.frame_end:
            self.advance()
            yield self.frame()

    def run(self, sink: FrameSink, numbers: Iterable[int] | None = None) -> None:
        """Send a sink the `frames`, or only those with these numbers, which must rise."""
        last = self.scene.settings.frame_end
        for number in range(self.number, last + 1) if numbers is None else numbers:
            if not self.number <= number <= last:
                raise FlotsamError(f"Frame {number} is not ahead; pick {self.number} to {last}")
            while self.number < number:
                self.advance()
            sink.write(self.frame())

    def advance(self) -> None:
        """Go on to the next frame. If it diverges, it is tried again in shorter steps."""
        before = self._snapshot or self.state()
        self._snapshot = None
        started = time.perf_counter()
        for refinement in RETRY_REFINEMENTS:
            try:
                steps = self.stepper.cross_frame(self._index, refinement)
            except UnstableError:
                self.restore(before)
            else:
                self.number += 1
                self._stats = _stats(steps, time.perf_counter() - started)
                return
        name = self.scene.tank.name
        cure = method_of(self.scene.settings, self.stepper.units).cure
        is_early = self.number < self.scene.settings.frame_start
        when = "in its pre-roll" if is_early else f"after frame {self.number}"
        raise FlotsamError(f'The liquid in "{name}" moves too fast to follow {when}; {cure}')

    def frame(self) -> Frame:
        return self._frame_of(self.stepper.backend.read())()

    def snapshot(self) -> tuple[State, Callable[[], Frame]]:
        """Return the `state`, and a function that makes its `frame` later and on any thread.

        The next `advance` shares the state, so nothing may change it or the simulation until then.
        """
        self._snapshot = state = self.state()
        return state, self._frame_of(Particles.viewing(state))

    def _frame_of(self, particles: Particles) -> Callable[[], Frame]:
        stepper = self.stepper
        units = stepper.units
        method = method_of(self.scene.settings, units)
        dt = None
        if self._stats["steps"]:
            dt = float(on_frame(self._timeline.intervals, self._index - 1)) / self._stats["steps"]
        stats = self._stats | {
            "particles": len(particles),
            "emitted": stepper.emitted,
            "removed": stepper.removed,
            "litres": 1000 * len(particles) * units.spacing**3,
        }
        for driver in stepper.drivers:
            stats |= driver.stats()
        number = self.number
        moves = stepper.solids.bodies.moves()
        makers = [driver.columns(self._index) for driver in stepper.drivers]

        def frame() -> Frame:
            order = np.argsort(particles.id)
            position = transform(units.to_world, particles.position[order, :3]).astype(np.float32)
            velocity = (particles.velocity[order, :3] @ units.to_world[:3, :3].T).astype(np.float32)
            step = None if dt is None else method.particle_steps(particles.step_rate[order], dt)
            traced = {name: column for make in makers for name, column in make().items()}
            if traced or len(self.scene.sources) > 1:
                traced["source"] = particles.source[order]
            ids = particles.id[order]
            return Frame(number, ids, position, velocity, moves, stats, step, **traced)

        return frame

    def state(self) -> State:
        """Return a copy of all that has changed since the start."""
        return self.stepper.state() | {"frame": np.array(self.number)}

    def restore(self, state: State) -> None:
        self.stepper.restore(state)
        self.number = int(state["frame"])
        self._snapshot = None

    def adopt(self, frame: Frame, earlier_moves: Floats) -> None:
        """Take over another run's result for the present frame, and go on from that.

        The bodies' velocities are found from their moves (b, 4, 4) on the frame before.
        """
        stepper = self.stepper
        position = transform(stepper.units.from_world, frame.position)
        particles = Particles.at(position, stepper.units.vectors(frame.velocity))
        particles.id[:] = frame.id
        particles.source[:] = 0 if frame.source is None else frame.source
        for driver in stepper.drivers:
            driver.adopt(frame, self._index)
        stepper.backend.load(particles)
        self._snapshot = None
        stepper.emitted = int(frame.stats["emitted"])
        stepper.removed = int(frame.stats["removed"])
        stepper.next_id = len(particles) + stepper.removed
        seconds = float(on_frame(self._timeline.intervals, max(self._index - 1, 0)))
        stepper.solids.bodies.place(earlier_moves, frame.moves, seconds)

    @property
    def _index(self) -> int:
        """The present frame, counted from 0, with those of the pre-roll."""
        return self.number - self._timeline.settings.frame_start


def _backend_for(scene: Scene) -> BackendType:
    if scene.settings.device == "CPU":
        return CpuBackend
    check_gpu_packages()
    from .devices.gpu.backend import GpuBackend  # Only now is wgpu loaded.

    return GpuBackend


def _first_stats(compression: float) -> dict[str, float]:
    """Return the statistics of a frame that no step has led to."""
    return _stats([StepStats(0.0, compression, 1.0, 0)], 0.0) | {"steps": 0}


def _stats(steps: list[StepStats], seconds: float) -> dict[str, float]:
    means = dict(zip(StepStats._fields[1:], np.nanmean(steps, axis=0)[1:].tolist(), strict=True))
    return {"steps": len(steps), "solve_s": seconds, **means}
