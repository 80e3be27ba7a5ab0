"""Wall friction and adhesion on the GPU."""

from ...devices.gpu.coupling import exchange
from ...devices.gpu.step import Step
from ..viscosity.conditions import explicit_viscosity
from .parameters import ADHESION


def apply(step: Step) -> None:
    """The implicit solve has the viscous shear on solids that the liquid cannot move."""
    pull, bodies = ADHESION / step.units.spacing * step.dt, step.boundaries.bodies
    step.each(
        "apply_wall_friction", step.dt, explicit_viscosity(step), pull, step.materials.is_mixed
    )
    if step.near.couplings:
        step.each("pose_body_friction", step.dt, step.materials.viscosity, step.materials.is_mixed)
        exchange(step)
        step.each("take_reaction")
        if step.boundaries.materials[bodies.start :, 1].any():
            step.each("pose_body_adhesion", pull)
            exchange(step)
            step.each("take_reaction")
