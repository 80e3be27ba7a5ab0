"""A stand-in for a thin body, which would lodge between the particles.

Only the liquid meets the stand-in, which is heavier than the body. The body takes on the
accelerations that the liquid gives the stand-in, and keeps its own mass for everything else.
"""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.mesh import Mesh
from .parameters import THICKENED_BODY


class Thickened(NamedTuple):
    mesh: Mesh
    density: float


def thickened(mesh: Mesh, density: float, liquid: float, up: Floats) -> Thickened | None:
    """Stretch a body along its own axes, or return None if it is thick enough.

    A body that floats in the `liquid`'s density keeps the height of its middle over the water.
    """
    areas = mesh.areas
    middles = mesh.corners.mean(axis=1)
    centre = np.average(middles, axis=0, weights=areas)
    points = np.concatenate([mesh.corners - centre, 3 * (middles - centre)[:, None]], axis=1)
    spread = np.einsum("t,tpa,tpb->ab", areas, points, points)
    level = np.eye(3) - 0.1 * np.outer(up, up)  # A round or square rod has no thinnest side.
    axes = np.linalg.eigh(level @ spread @ level)[1]
    along = (mesh.vertices - centre) @ axes
    stretch = (THICKENED_BODY / np.ptp(along[mesh.triangles], axis=(0, 1))).clip(1)
    if (stretch == 1).all():
        return None
    if density < liquid:
        density = liquid / 2 + (density - liquid / 2) / float(stretch[0])
    return Thickened(Mesh(mesh.vertices + along * (stretch - 1) @ axes.T, mesh.triangles), density)
