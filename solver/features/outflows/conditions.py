"""What a step is told of the outflows."""

from typing import NamedTuple

from ...definitions.arrays import Floats
from ...geometry.bvh import Bvh
from ...geometry.mesh import Mesh


class Outlet(NamedTuple):
    """An open outflow, as it stands at the step's end."""

    mesh: Mesh  # about its pose
    bvh: Bvh
    pose: Floats  # (4, 4)
