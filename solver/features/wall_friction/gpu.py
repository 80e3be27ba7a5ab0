"""Wall friction and adhesion on the GPU."""

from ...devices.gpu.coupling import exchange
from ...devices.gpu.step import Step
from .parameters import ADHESION


def apply(step: Step) -> None:
    """Apply friction and adhesion. An implicit viscosity has the shear on fixed solids itself."""
    pull = ADHESION / step.units.spacing * step.dt
    is_mixed = step.materials.is_mixed
    step.each("apply_wall_friction", step.dt, step.explicit_viscosity, pull, is_mixed)
    if step.near.couplings:
        step.each("list_body_friction", step.dt, step.materials.viscosity, is_mixed)
        exchange(step)
        step.each("take_reaction")
        if step.boundaries.materials[step.boundaries.bodies.start :, 1].any():
            step.each("list_body_adhesion", pull)
            exchange(step)
            step.each("take_reaction")
