"""Volume, centre of mass and inertia of whatever a mesh encloses."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from .bvh import winding_of
from .mesh import Mesh, transform

_PROBES = 40_000
_R3_SEQUENCE = 1.2207440846057596 ** -np.arange(1.0, 4.0)  # Roberts' evenly spread sequence.


class MassProperties(NamedTuple):
    """A solid's mass properties, at a density of 1."""

    volume: float
    centre: Floats  # (3,)
    inertia: Floats  # (3, 3) about the centre

    def moved(self, move: Floats) -> "MassProperties":
        """Return them after a rigid move (4, 4)."""
        turn = move[:3, :3]
        inertia = turn @ self.inertia @ turn.T
        return MassProperties(self.volume, transform(move, self.centre), inertia)


def mass_properties_of(mesh: Mesh) -> MassProperties | None:
    """Integrate over what a mesh encloses. Returns None if that is nothing.

    A closed mesh is integrated exactly, as tetrahedra. That counts each point by its winding
    number, so probes correct for parts that overlap or are inside out. An open mesh has only them.
    """
    middle, size = mesh.bounds.mean(axis=0), np.ptp(mesh.bounds, axis=0)
    probes = (np.outer(np.arange(0.5, _PROBES), _R3_SEQUENCE) % 1 - 0.5) * size
    winding = winding_of(mesh)(probes + middle)
    missing = (np.abs(winding) > 0.5).astype(float)
    moments = np.zeros((4, 4))  # ∫ p pᵀ dV, with p = (x, y, z, 1)
    if mesh.is_closed:
        sign = 1 if mesh.signed_volume >= 0 else -1
        corners = np.pad(mesh.corners - middle, ((0, 0), (1, 0), (0, 1)))
        corners[..., 3] = 1
        volumes = sign * np.linalg.det(corners[:, 1:, :3]) / 6
        points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1)
        moments += np.einsum("t,tpa,tpb->ab", volumes / 20, points, points)
        missing -= sign * winding.round()
    probes = np.pad(probes, ((0, 0), (0, 1)), constant_values=1)
    moments += np.einsum("p,pa,pb->ab", missing * size.prod() / _PROBES, probes, probes)
    volume = float(moments[3, 3])
    if volume <= 1e-6 * mesh.area**1.5:
        return None
    centre = moments[:3, 3] / volume
    spread = moments[:3, :3] - volume * np.outer(centre, centre)
    return MassProperties(volume, middle + centre, np.trace(spread) * np.eye(3) - spread)
