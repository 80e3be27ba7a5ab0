"""The stages that every SPH method has, on the GPU."""

from ...definitions.arrays import Floats
from ...definitions.parameters import ESCAPE_TRIES, SKIN
from ...devices.gpu.device.constants import HIT_SUMS
from ...devices.gpu.step import Step, weigh
from ...devices.gpu.sums import clear_status, groups_of, read_status, request_sums

_TRIES_AT_ONCE = 20


def move(step: Step) -> None:
    solids = step.resident.solids
    room = step.units.half_tank - SKIN
    step.each("advect", room, step.dt, step.method.max_displacement)
    before = step.solids
    step.solids = step.move_solids(before)
    solids.deform(step.dt)
    if step.count and solids.count > 1:
        solids.place(step.solids, before)
        _resolve_collisions(step, room)
    step.each("arrive", room)


def _resolve_collisions(step: Step, room: Floats) -> None:
    queue = step.queue
    solids = step.resident.solids.count
    queue.clear("sums", HIT_SUMS * solids)
    queue.run("collide", groups_of(step.count), room, step.count, step.dt)
    step.each("exchange_hit", step.speed)
    hits = request_sums(queue, solids, HIT_SUMS)
    for first in range(0, ESCAPE_TRIES, _TRIES_AT_ONCE):
        if not read_status(queue)["pinched"]:
            break
        step.each("escape", room, step.dt, first, min(first + _TRIES_AT_ONCE, ESCAPE_TRIES))
    step.solids.take(hits()[:, :6] * step.speed)


def damp(step: Step) -> None:
    if step.conditions.velocity_kept < 1:
        step.each("scale_velocity", step.conditions.velocity_kept)


def update_neighbours(step: Step) -> None:
    step.near.update()
    weigh(step.resident, step.units)


def sort_particles(step: Step) -> None:
    step.resident.solids.place(step.solids)
    step.near.sort()


def begin_removals(step: Step) -> None:
    clear_status(step.queue)


def count_removals(step: Step) -> None:
    step.resident.particles.measure()
