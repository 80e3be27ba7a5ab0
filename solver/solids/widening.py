"""A stand-in for a body that would slip between the particles."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import WIDENED_BODY
from ..geometry.mesh import Mesh, area_vectors


def widened(mesh: Mesh, up: Floats) -> Mesh | None:
    """Stretched along its two longer axes, which keeps its draft. None if it is wide enough."""
    areas, middles = np.linalg.norm(area_vectors(mesh.corners), axis=1), mesh.corners.mean(axis=1)
    centre = np.average(middles, axis=0, weights=areas)
    points = np.concatenate([mesh.corners - centre, 3 * (middles - centre)[:, None]], axis=1)
    spread = np.einsum("t,tpa,tpb->ab", areas, points, points)
    # A round or square rod has no thinnest side, and keeps its height.
    level = np.eye(3) - 0.1 * np.outer(up, up)
    axes = np.linalg.eigh(level @ spread @ level)[1][:, 1:]
    along = (mesh.vertices - centre) @ axes
    stretch = (WIDENED_BODY / np.ptp(along[mesh.triangles], axis=(0, 1)) - 1).clip(0)
    return Mesh(mesh.vertices + along * stretch @ axes.T, mesh.triangles) if stretch.any() else None
