"""Force fields, which accelerate liquid and bodies alike."""

from ...devices.cpu.step import Step
from ...devices.step import BaseStep
from .pushing import ForceField, push


def apply(step: Step) -> None:
    dt = step.dt * step.settings.field_weight
    for field in step.given(ForceField):
        push(field, step.units.spacing, dt, step.particles.position, step.particles.velocity)
    push_bodies(step)


def push_bodies(step: BaseStep) -> None:
    """A body is pushed as a particle at its centre would be, by its own weight for each kind."""
    if not (step.given(ForceField) and step.boundaries.bodies):
        return
    solids = step.solids
    dt = step.dt * step.settings.field_weight
    centre = solids.poses[3::4].astype("f4")
    before = solids.velocity[:, :3].astype("f4")
    after = before.copy()
    for field in step.given(ForceField):
        weights = step.boundaries.field_weights[:, field.law.kind]
        for weight in set(weights.tolist()) - {0}:
            pushed = after.copy()
            push(field, step.units.spacing, dt * weight, centre, pushed)
            after[weights == weight] = pushed[weights == weight]
    is_free = solids.inverse_mass > 0
    change = (after - before)[is_free]
    solids.velocity[is_free, :3] += change
    solids.impulse[is_free, :3] += change / solids.inverse_mass[is_free, None]
