"""What the stages of one step share."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from ...model.particles import State
from ...model.units import Units
from ...solids.boundaries import Boundaries
from ..interface import Conditions, MoveSolids
from ..step import BaseStep
from .device.queue import Queue
from .neighbourhood import Neighbourhood
from .particles import DeviceParticles
from .solids import DeviceSolids

Data = TypeVar("Data")


class Resident(NamedTuple):
    """What a back end keeps on the device."""

    queue: Queue
    particles: DeviceParticles
    solids: DeviceSolids
    near: Neighbourhood
    # What earlier steps needed: sweeps, and room. It changes the speed, and never a result.
    hints: dict[str, int]
    uploads: dict[str, object]  # for each buffer that `Step.uploaded` filled, what it was made from


def weigh(resident: Resident, units: Units) -> None:
    """Give the sorted particles their liquids' masses."""
    if units.materials.is_mixed:
        resident.queue.write("fluids", units.materials.table)
        resident.queue.run("weigh", len(resident.particles))


class Step(BaseStep):
    def __init__(
        self,
        conditions: Conditions,
        resident: Resident,
        boundaries: Boundaries,
        memory: State,
        move_solids: MoveSolids,
    ) -> None:
        super().__init__(conditions, boundaries, memory, move_solids)
        self.resident = resident
        self.queue = resident.queue
        self.near = resident.near
        self.count = len(resident.particles)
        # The unit of velocities in sums of fixed point, and in tolerances.
        self.speed = max(conditions.scales.characteristic_speed, 1e-3 / conditions.dt)

    def each(self, kernel: str, *arguments: object, **bound: str) -> None:
        """Run a kernel for every particle."""
        self.queue.run(kernel, self.count, *arguments, partial=0, **bound)

    def uploaded(self, name: str, data: Data, pack: Callable[[Data], NDArray[Any]]) -> str:
        """Write a record's data to a buffer, unless that holds it already. Returns the name."""
        if self.resident.uploads.get(name) is not data:
            self.resident.uploads[name] = data
            self.queue.write(name, pack(data))
        return name
