"""The `Backend` interface, on the CPU. Its docstrings say what each method does."""

import numpy as np

from ...methods.gap_pressure import cpu as gap_pressure
from ...methods.gap_pressure.loads import first_gap_loads
from ...model.particles import Particles, State
from ...model.scales import Scales
from ...model.units import Units
from ...solids.boundaries import Boundaries
from ...solids.placement import Motion
from ..interface import Conditions, Densities, Extremes, MoveSolids, StepReport
from .measures import measure_extremes, measure_scales
from .neighbourhood import NeighbourUpdater
from .step import Step


class CpuBackend:
    device = "CPU"

    def __init__(self, units: Units, boundaries: Boundaries) -> None:
        self._units = units
        self._boundaries = boundaries
        self._particles = Particles.joined([])
        self._neighbours = NeighbourUpdater(boundaries, units.half_tank)
        self.memory: State = {}

    def __len__(self) -> int:
        return len(self._particles)

    def load(self, particles: Particles) -> None:
        self._particles = particles

    def add(self, particles: Particles) -> None:
        self._particles.extend(particles)

    def read(self) -> Particles:
        return self._particles

    def start(self, solids: Motion) -> Densities:
        particles = self._particles
        self._neighbours.sort(particles)
        near = self._neighbours.update(particles.position, np.ones(len(self), np.bool_), solids)
        if self._boundaries.bodies:
            loads = gap_pressure.find_loads(particles, near, self._boundaries, solids, self._units)
            self.memory |= first_gap_loads(loads)
        self._neighbours.release()
        return Densities(near.density, near.contacts.touched, near.compression)

    def begin_frame(self) -> Scales:
        return measure_scales(self._particles, self._units)

    def extremes(self) -> Extremes:
        return measure_extremes(self._particles)

    def step(self, conditions: Conditions, move_solids: MoveSolids) -> StepReport:
        count = len(self)
        neighbours = self._neighbours
        step = Step(
            conditions, self._particles, self._boundaries, neighbours, self.memory, move_solids
        )
        step.run(self.device, count)
        if conditions.is_last:
            neighbours.release()  # Whoever takes the frame needs the room.
        if not count:
            return StepReport(0.0, 1.0, 0, step.solids)
        active = np.count_nonzero(step.active) / count
        compression = step.near.compression if active == 1 else np.nan
        return StepReport(compression, active, step.iterations, step.solids)
