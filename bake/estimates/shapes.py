"""What an estimate needs to know of an obstacle."""

from typing import NamedTuple

import numpy as np

from ...solver.geometry.mesh import Mesh, transform
from ...solver.scene import Obstacle, Tank

_FEW_TRIANGLES = 2000
_WIDEST_CELL = 0.04  # In the tank, this is about a fiftieth of its size.
_FEWEST_CELLS = 12  # Across a small mesh.


class ObstacleShape(NamedTuple):
    mesh: Mesh  # in the world; a coarser one than the bake's will do
    inside: str  # the setting
    is_present: bool  # on the first frame
    moves: bool
    triangles: int  # of the bake's mesh
    vertices: int
    shapes: int  # how many it has, if it deforms

    @classmethod
    def of(cls, obstacle: Obstacle) -> "ObstacleShape":
        mesh, settings, shapes = obstacle.mesh, obstacle.settings, 0
        if obstacle.shapes is not None:
            between = obstacle.subframes
            shapes = len(obstacle.shapes) + (len(between.times) if between else 0)
        return cls(
            mesh,
            settings.inside,
            is_present=bool(obstacle.is_present[0] and settings.use_collision),
            moves=bool(shapes or (obstacle.poses is not None and len(obstacle.poses) > 1)),
            triangles=len(mesh.triangles),
            vertices=len(mesh.vertices),
            shapes=shapes,
        )


def coarsened_for(tank: Tank, mesh: Mesh) -> Mesh:
    """With one vertex for each cell of a grid (Rossignac & Borrel 1993). What is closed stays so.

    The cells grow with the distance from the tank, so wide ground keeps its detail in the tank.
    """
    if len(mesh.triangles) <= _FEW_TRIANGLES:
        return mesh
    local = transform(np.linalg.inv(tank.pose), mesh.vertices)
    keys = np.zeros(len(local), np.int64)
    for places in np.arcsinh(2 * local / tank.size).T:
        low, extent = places.min(), np.ptp(places)
        pitch = min(_WIDEST_CELL, extent / _FEWEST_CELLS) or 1
        keys = keys << 20 | np.rint((places - low) / pitch).astype(np.int64)
    cluster = np.unique(keys, return_inverse=True)[1]
    sums = np.column_stack([np.bincount(cluster, each) for each in mesh.vertices.T])
    a, b, c = (triangles := cluster[mesh.triangles]).T
    return Mesh(sums / np.bincount(cluster)[:, None], triangles[(a != b) & (b != c) & (c != a)])
