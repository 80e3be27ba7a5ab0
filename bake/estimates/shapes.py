"""What an estimate needs to know of the obstacles and the guides."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh, transform
from ...solver.scene import Guide, Obstacle, Scene, Tank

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
        shapes = 0
        if obstacle.shapes is not None:
            between = obstacle.subframes
            shapes = len(obstacle.shapes) + (len(between.times) if between else 0)
        return cls(
            obstacle.mesh,
            obstacle.settings.inside,
            is_present=bool(obstacle.is_present[0] and obstacle.settings.use_collision),
            moves=bool(shapes or (obstacle.poses is not None and len(obstacle.poses) > 1)),
            triangles=len(obstacle.mesh.triangles),
            vertices=len(obstacle.mesh.vertices),
            shapes=shapes,
        )


class GuideShape(NamedTuple):
    size: Floats  # (3,) of its box
    reach: float
    is_filled: bool
    area: float  # of its faces
    length: float  # of its curve

    @classmethod
    def of(cls, guide: Guide) -> "GuideShape":
        vertices = guide.mesh.vertices
        length = 0.0
        if guide.edges is not None:
            length = np.linalg.norm(np.diff(vertices[guide.edges], axis=1), axis=2).sum()
        size = np.ptp(vertices, axis=0)
        return cls(size, guide.reach, guide.kind == "FILL", guide.mesh.area, length)


class Shapes(NamedTuple):
    obstacles: list[ObstacleShape]
    guides: list[GuideShape]

    @classmethod
    def of(cls, scene: Scene) -> "Shapes":
        return cls([*map(ObstacleShape.of, scene.obstacles)], [*map(GuideShape.of, scene.guides)])


def coarsened_for(tank: Tank, mesh: Mesh) -> Mesh:
    """Keep one vertex in each cell of a grid (Rossignac & Borrel 1993). What is closed stays so.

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
