"""The pressure in gaps, on the GPU."""

from ...definitions.arrays import Floats
from ...devices.gpu.device.constants import GAP_SUMS
from ...devices.gpu.step import Resident, Step
from ...devices.gpu.sums import clear_status, read_status, request_sums
from ...model.units import Units
from ...solids.boundaries import Boundaries
from .loads import apply_gap_loads
from .parameters import GAP_PERIOD

_SLOTS_AT_FIRST = 4  # The gaps of one body.


def apply(step: Step) -> None:
    if step.boundaries.bodies:
        found = None
        if step.count and step.conditions.every(GAP_PERIOD):
            found = find_loads(step.resident, step.boundaries, step.units, step.speed**2)
        apply_gap_loads(step, found)
        step.resident.solids.place(step.solids)


def find_loads(resident: Resident, boundaries: Boundaries, units: Units, unit: float) -> Floats:
    """Return the force and torque (s, 6) on each solid. `unit` is a typical pressure."""
    queue = resident.queue
    solids = resident.solids.count
    first = boundaries.bodies.start
    samples = int(boundaries.samples.first[-1] - boundaries.samples.first[first])
    gravity = units.gravity.vector / unit
    while True:
        count = resident.hints.setdefault("gap slots", _SLOTS_AT_FIRST)
        slots = 6 * solids, count
        clear_status(queue)
        queue.clear("sums", solids * (6 + GAP_SUMS * count))
        queue.run("sum_rims", len(resident.particles), gravity, unit, first, slots)
        queue.run("press_sample", samples, units.half_tank, slots, gravity, first)
        queue.run("add_gap_load", solids * count, slots)
        loads = request_sums(queue, solids, 6)
        if not read_status(queue)["gaps_left_out"]:
            return loads() * unit
        resident.hints["gap slots"] *= 2
