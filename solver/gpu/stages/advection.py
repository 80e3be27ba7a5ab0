"""Moving the solids and the particles to the end of a step."""

from ...cpu.forces.fields import push_bodies
from ...definitions.parameters import MAX_DENSITY_DISPLACEMENT, SKIN
from ..step import Step
from ..sums import request_sums

_HIT_SUMS = 7


def move(step: Step) -> None:
    queue, solids, before, dt = step.queue, step.resident.solids, step.solids, step.dt
    room = step.units.half_tank - SKIN
    step.each("advect", room, dt, MAX_DENSITY_DISPLACEMENT * (step.settings.method == "DFSPH"))
    queue.submit()
    step.solids = step.move_solids(before)
    solids.deform(dt)
    if step.count and solids.count > 1:
        solids.place(step.solids, before)
        queue.clear("sums", _HIT_SUMS * solids.count)
        step.each("collide", room, dt)
        step.each("exchange_hit", step.speed)
        step.each("escape", room, dt)
        if step.boundaries.bodies:
            hits = request_sums(queue, solids.count, _HIT_SUMS)
            step.hit_impulses = lambda: hits()[:, :6] * step.speed
    step.each("arrive", room)


def finish_bodies(step: Step) -> None:
    """The impulses that come after their move."""
    if step.hit_impulses:
        step.solids.take(step.hit_impulses())
    if step.boundaries.bodies:
        push_bodies(step)
