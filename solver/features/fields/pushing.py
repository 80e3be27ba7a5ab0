"""The loop that pushes points by a field. Bodies and the time step use it on either device."""

from typing import NamedTuple

from ...definitions.arrays import Floats
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import parallel, prange
from ...solids.placement import pose_at
from .formulas import FieldLaw, velocity_in_field


class ForceField(NamedTuple):
    law: FieldLaw
    pose: Floats  # (4, 3)


@parallel
def push(field: ForceField, spacing: float, dt: float, position: Floats, velocity: Floats) -> None:
    """Change velocities by `velocity_in_field`. Both arrays are float32, of (n, 3) or (n, 4)."""
    law = FieldLaw(*field.law)  # A parallel loop needs a nested tuple made anew.
    pose = field.pose
    for i in prange(len(position)):
        x_i, v_i = load(position, i), load(velocity, i)
        store(velocity, i, velocity_in_field(law, pose_at(pose, 0), x_i, v_i, spacing, dt))
