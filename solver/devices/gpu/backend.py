"""The `Backend` interface, on a graphics card. Its docstrings say what each method does."""

from ...methods.gap_pressure import gpu as gap_pressure
from ...methods.gap_pressure.loads import first_gap_loads
from ...model.particles import Particles, State
from ...model.scales import Scales
from ...model.units import Units
from ...solids.boundaries import Boundaries
from ...solids.placement import Motion
from ..cpu.measures import measure_scales
from ..interface import Conditions, Densities, Extremes, MoveSolids, StepReport
from .device.device import open_device
from .device.queue import Queue
from .neighbourhood import Neighbourhood
from .particles import DeviceParticles
from .solids import DeviceSolids
from .step import Resident, Step, weigh


class GpuBackend:
    device = "GPU"

    def __init__(self, units: Units, boundaries: Boundaries) -> None:
        self._units = units
        self._boundaries = boundaries
        self._device = open_device()
        with self._device.faults_explained():
            queue = Queue(self._device)
            self._particles = DeviceParticles(queue)
            solids = DeviceSolids(queue, boundaries)
        near = Neighbourhood(queue, self._particles, solids, units.half_tank)
        self.resident = Resident(queue, self._particles, solids, near, {}, {})
        self.memory: State = {}

    def __len__(self) -> int:
        return len(self._particles)

    def load(self, particles: Particles) -> None:
        with self._device.faults_explained():
            self._particles.load(particles)

    def add(self, particles: Particles) -> None:
        with self._device.faults_explained():
            self._particles.add(particles)

    def read(self) -> Particles:
        with self._device.faults_explained():
            return self._particles.read()

    def start(self, solids: Motion) -> Densities:
        resident = self.resident
        with self._device.faults_explained():
            resident.solids.place(solids)
            resident.near.sort()
            resident.near.update()
            if self._boundaries.bodies:
                weigh(resident, self._units)
                pressure = self._units.gravity.g + 1
                loads = gap_pressure.find_loads(resident, self._boundaries, self._units, pressure)
                self.memory |= first_gap_loads(loads)
            found = resident.queue.read("surroundings", len(self))
        return Densities(found["density"], found["count"], resident.near.compression)

    def begin_frame(self) -> Scales:
        """Measure the host's copy, which the frame before has needed anyway."""
        with self._device.faults_explained():
            self.resident.solids.begin_frame()
        return measure_scales(self.read(), self._units)

    def extremes(self) -> Extremes:
        with self._device.faults_explained():
            return self._particles.extremes()

    def step(self, conditions: Conditions, move_solids: MoveSolids) -> StepReport:
        step = Step(conditions, self.resident, self._boundaries, self.memory, move_solids)
        with self._device.faults_explained():
            step.run(self.device, step.count)
        compression = step.near.compression if step.count else 0.0
        return StepReport(compression, 1.0, step.iterations, step.solids)
