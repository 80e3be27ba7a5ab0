"""Running a scene, frame by frame."""

import time
from collections.abc import Iterator

import numpy as np

from .backend.interface import Step, UnstableError
from .cpu.backend import World
from .cpu.forces.fields import apply_fields
from .cpu.forces.vorticity_confinement import confine, kick_interval
from .cpu.forces.wave_absorber import absorb
from .cpu.methods import STEPS, dry, wcsph
from .definitions.arrays import Floats
from .errors import FlotsamError
from .frame import Frame
from .geometry.mesh import transform
from .model.particles import Particles, State
from .model.units import Units
from .parts import on_frame
from .rigid.system import Solids
from .scene import Scene
from .simd.compiler import start_threads
from .stepping.fill import fill
from .stepping.inflows import Flows
from .stepping.settling import is_pool, settle

_CAUTIONS = (1.0, 2.0, 4.0)  # Times the steps, at each try of a frame.


class Simulation:
    """A scene in motion. It starts on the first frame, or goes on from a `state()`."""

    def __init__(self, scene: Scene, state: State | None = None) -> None:
        start_threads()
        self.scene, self.number = scene, scene.settings.frame_start
        units = Units(scene)
        solids = Solids(scene, units)
        particles = Particles.joined([] if state else _first_liquid(scene, units, solids))
        self.world = World(scene.settings, units, particles, solids)
        self.world.flows = self._flows = Flows(scene, units, solids, len(particles))
        self._unstirred = 0.0  # seconds
        compression = self.world.survey().compression if len(particles) else 0.0
        self._stats = _stats([Step(0.0, compression, 1.0, 0)], 0.0) | {"steps": 0}
        if state:
            self.restore(state)

    def frames(self) -> Iterator[Frame]:
        """This frame and each later one, up to the scene's last."""
        yield self.frame()
        while self.number < self.scene.settings.frame_end:
            self.advance()
            yield self.frame()

    def advance(self) -> None:
        """Go on to the next frame. If it blows up, it is tried again in shorter steps."""
        before, started = self.state(), time.perf_counter()
        for self.world.caution in _CAUTIONS:
            try:
                steps = self._cross_frame()
            except UnstableError:
                self.restore(before)
            else:
                self.number += 1
                self._stats = _stats(steps, time.perf_counter() - started)
                return
        name, cure = self.scene.tank.name, "slow the obstacles and fields, or lower the time scale"
        if self.scene.settings.method == "WCSPH":
            cure = "lower the step size, or raise the sound speed"
        raise FlotsamError(
            f'The liquid in "{name}" moves too fast to follow after frame {self.number}; {cure}'
        )

    def frame(self) -> Frame:
        self.world.search.release()  # Whoever takes a frame needs the room.
        particles, units, scene = self.world.particles, self.world.units, self.scene
        order, index = np.argsort(particles.id), self.number - scene.settings.frame_start
        position = transform(units.to_world, particles.position[order, :3]).astype(np.float32)
        velocity = (particles.velocity[order, :3] @ units.to_world[:3, :3].T).astype(np.float32)
        step = None
        if scene.settings.has_individual_steps and self._stats["steps"]:
            dt = float(on_frame(scene.intervals, index - 1)) / self._stats["steps"]
            step = wcsph.step_sizes(particles.rate[order], dt)
        _, emitted, removed = self._flows.counts.tolist()
        stats = self._stats | {"particles": len(order), "emitted": emitted, "removed": removed}
        stats["litres"] = 1000 * len(order) * units.spacing**3
        moves = self.world.solids.body_moves()
        return Frame(self.number, particles.id[order], position, velocity, moves, stats, step)

    def state(self) -> State:
        """A copy of all that has changed since the start."""
        world, flows = self.world, self._flows
        state = {f"particle_{name}": each.copy() for name, each in vars(world.particles).items()}
        state |= {"travel": flows.travel.copy(), "counts": flows.counts.copy()}
        clocks = {"frame": self.number, "ticks": world.ticks, "unstirred": self._unstirred}
        return (
            state | world.solids.state() | {name: np.array(each) for name, each in clocks.items()}
        )

    def restore(self, state: State) -> None:
        """A particle array that an older state lacks starts as it does for new particles."""
        world, flows = self.world, self._flows
        new = Particles.at(state["particle_position"][:, :3], state["particle_velocity"][:, :3])
        new.id = state["particle_id"]
        for name, fresh in vars(new).items():
            setattr(world.particles, name, state.get(f"particle_{name}", fresh).copy())
        world.solids.restore(state)
        flows.travel[:], flows.counts[:] = state["travel"], state["counts"]
        self.number, world.ticks = int(state["frame"]), int(state["ticks"])
        self._unstirred = float(state["unstirred"])

    def adopt(self, frame: Frame, earlier_moves: Floats) -> None:
        """Take over another run's result for the present frame, and go on from that.

        The bodies' velocities are found from their moves (b, 4, 4) on the frame before.
        """
        world, units, counts = self.world, self.world.units, self._flows.counts
        world.particles = Particles.at(
            transform(units.from_world, frame.position), frame.velocity @ units.from_world[:3, :3].T
        )
        world.particles.id = frame.id.astype(np.uint32)
        emitted, removed = int(frame.stats["emitted"]), int(frame.stats["removed"])
        counts[:] = len(frame.id) + removed, emitted, removed
        index = max(self.number - self.scene.settings.frame_start - 1, 0)
        seconds = float(on_frame(self.scene.intervals, index))
        world.solids.place_bodies(earlier_moves, frame.moves, seconds)

    def _cross_frame(self) -> list[Step]:
        world, index = self.world, self.number - self.scene.settings.frame_start
        world.solids.begin_frame(index)
        self._flows.begin_frame(index, world.particles)
        world.take_stock()
        left, steps = float(on_frame(self.scene.intervals, index)), []
        while left > 0:
            steps.append(self._step(index, left))
            left -= steps[-1].dt
        if not np.isfinite(world.top_speed()):
            raise UnstableError
        return steps

    def _step(self, index: int, seconds: float) -> Step:
        world, waves = self.world, self.scene.waves
        step = (STEPS[world.settings.method] if len(world.particles) else dry.step)(world, seconds)
        self._unstirred += step.dt
        if self._unstirred >= kick_interval(world):
            if len(world.particles):
                confine(world, self._unstirred)
            self._unstirred = 0.0
        if waves and world.settings.use_absorber:
            absorb(world, waves, step.dt)
        if self.scene.fields:
            apply_fields(world, self.scene.fields, index, step.dt)
        self._flows.finish_step(world.particles, step.dt)
        return step


def _first_liquid(scene: Scene, units: Units, solids: Solids) -> list[Particles]:
    """Each mass of liquid; a pool has settled. Their worlds' memory goes as this returns."""
    masses = fill(scene, units)
    for mass, volume in masses:
        alone = World(scene.settings, units, mass, solids.held_still())
        if is_pool(alone):
            settle(alone, volume)
    return [mass for mass, _ in masses]


def _stats(steps: list[Step], seconds: float) -> dict[str, float]:
    means = dict(zip(Step._fields[1:], np.nanmean(steps, axis=0)[1:].tolist(), strict=True))
    return {"steps": len(steps), "solve_s": seconds, **means}
