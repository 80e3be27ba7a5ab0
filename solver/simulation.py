"""Running a scene, frame by frame."""

import time
from collections.abc import Iterator

import numpy as np

from .confinement import confine, kick_interval
from .errors import FlotsamError
from .fill import fill
from .frame import Frame
from .geometry.mesh import transform
from .methods import STEPS, wcsph
from .scene import Scene
from .sea import absorb
from .settling import is_pool, settle
from .solids.assembly import Solids
from .state import Particles
from .stepping import Step, UnstableError
from .units import Units
from .world import World


class Simulation:
    """A scene in motion. It starts on the first frame."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.number = scene, scene.settings.frame_start
        units = Units(scene)
        masses, solids = fill(scene, units), Solids(scene, units)
        for mass in masses:
            alone = World(scene.settings, units, mass, solids.held_still())
            if is_pool(alone):
                settle(alone)
        self.world = World(scene.settings, units, Particles.joined(masses), solids)
        self._unstirred = 0.0  # seconds
        compression = self.world.survey().compression()
        self._stats = _stats([Step(0.0, compression, 1.0, 0)], 0.0) | {"steps": 0}

    def frames(self) -> Iterator[Frame]:
        """This frame and each later one, up to the scene's last."""
        yield self.frame()
        while self.number < self.scene.settings.frame_end:
            self.advance()
            yield self.frame()

    def advance(self) -> None:
        """Go on to the next frame."""
        world, started = self.world, time.perf_counter()
        world.solids.begin_frame(self.number - self.scene.settings.frame_start)
        world.take_stock()
        left = self.scene.frame_seconds
        steps: list[Step] = []
        try:
            while left > 0:
                steps.append(self._step(left))
                left -= steps[-1].dt
        except UnstableError:
            raise FlotsamError(
                f'Something in "{self.scene.tank.name}" moves too fast to follow after frame '
                f"{self.number}; slow down the obstacles, or lower the time scale"
            ) from None
        self.number += 1
        self._stats = _stats(steps, time.perf_counter() - started)

    def _step(self, seconds: float) -> Step:
        world, waves = self.world, self.scene.waves
        step = STEPS[world.settings.method](world, seconds)
        self._unstirred += step.dt
        if self._unstirred >= kick_interval(world):
            confine(world, self._unstirred)
            self._unstirred = 0.0
        if waves and world.settings.use_absorber:
            absorb(world, waves, step.dt)
        return step

    def frame(self) -> Frame:
        particles, to_world = self.world.particles, self.world.units.to_world
        order = np.argsort(particles.id)
        position = transform(to_world, particles.position[order, :3]).astype(np.float32)
        velocity = (particles.velocity[order, :3] @ to_world[:3, :3].T).astype(np.float32)
        moves = self.world.solids.body_moves()
        step = None
        if self.scene.settings.has_individual_steps and self._stats["steps"]:
            dt = self.scene.frame_seconds / self._stats["steps"]
            step = wcsph.step_sizes(particles.rate[order], dt)
        return Frame(self.number, particles.id[order], position, velocity, moves, self._stats, step)


def _stats(steps: list[Step], seconds: float) -> dict[str, float]:
    means = dict(zip(Step._fields[1:], np.nanmean(steps, axis=0)[1:].tolist(), strict=True))
    return {"steps": len(steps), "solve_s": seconds, **means}
