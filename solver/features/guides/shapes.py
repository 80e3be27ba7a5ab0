"""What each kind of guide asks of the liquid round it, along its own axes and in spacings."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SEAM_GAP
from ...geometry.bvh import Interior, build_bvh
from ...geometry.mesh import Mesh
from ...geometry.queries import closest
from ...geometry.topology import wound_alike
from ...model.checks import is_flat
from .drawing import Drawing
from .nodes import GuideNodes, fading, grid_round, nodes_of, unit
from .parameters import GUIDE_NODES

_SMALLEST = 2.0  # The size of a guide's details, and the thickness that a flat one is filled to.
_SLIVER = 1e-3  # The width of the triangles that stand for a curve's edges.


class Shape(NamedTuple):
    nodes: GuideNodes
    size: float  # of its details, within which the liquid has to follow
    drawing: Drawing | None = None


def curve(vertices: Floats, edges: Ints, reach: float) -> Shape:
    """The liquid flows along the nearest edge, and is pulled to it. Past an end, it is let go."""
    ends = vertices[edges]
    ends = ends[np.diff(ends, axis=1).any(axis=(1, 2))]
    ways = unit(ends[:, 1] - ends[:, 0])
    aside = np.cross(ways, np.eye(3)[np.abs(ways).argmin(axis=1)])
    slivers = Mesh.of_corners(np.stack([*ends.swapaxes(0, 1), ends[:, 1] + _SLIVER * aside], 1))
    grid = grid_round(slivers.bounds, reach, 1.0, GUIDE_NODES)
    bvh = build_bvh(slivers)
    points = grid.points()
    distance, foot, row = closest(bvh, points, reach)
    flow = unit(bvh.corners[row + 1] - bvh.corners[row])
    weight = fading(distance, reach)
    tips, uses = np.unique(ends.reshape(-1, 3), axis=0, return_counts=True)
    near = np.flatnonzero(weight)
    for tip in tips[uses == 1]:
        past = near[np.abs(foot[near] - tip).max(axis=1) < 2 * _SLIVER]
        weight[past] *= np.abs(((points[past] - tip) * flow[past]).sum(axis=1)) < grid.pitch
    is_joined = (ends[1:, 0] == ends[:-1, 1]).all(axis=1)
    turning = np.linalg.norm(np.diff(ways, axis=0), axis=1)[is_joined].sum() + 1e-9
    radius = np.linalg.norm(np.diff(ends, axis=1), axis=2).sum() / turning
    size = max(min(float(radius), reach), _SMALLEST)
    return Shape(nodes_of(grid, weight, flow, unit(foot - points, size)), size)


def surface(mesh: Mesh, reach: float) -> Shape:
    """The liquid is pulled to the surface's nearest point, from either side."""
    grid = grid_round(mesh.bounds, reach, 1.0, GUIDE_NODES)
    points = grid.points()
    distance, foot, _ = closest(build_bvh(mesh), points, reach)
    size = max(min(float(np.ptp(mesh.bounds, axis=0).max()) / 2, reach), _SMALLEST)
    return Shape(nodes_of(grid, fading(distance, reach), 0.0, unit(foot - points, _SMALLEST)), size)


def volume(mesh: Mesh, reach: float) -> Shape:
    """The liquid is held still within it, and pulled in at its faces. `Drawing` fetches more."""
    grid = grid_round(mesh.bounds, _SMALLEST, 0.5, GUIDE_NODES)
    bvh = build_bvh(mesh)
    points = grid.points()
    skin = max(grid.pitch, 1.0)
    distance, foot, _ = closest(bvh, points, _SMALLEST + skin)
    if is_flat(mesh):
        depth = _SMALLEST / 2 - distance
        inwards = unit(foot - points)
    else:
        interior = Interior(wound_alike(mesh, SEAM_GAP))
        side = np.where(interior.contains(points), 1, -1)
        depth = side * distance
        inwards = unit(points - foot) * side[:, None]
        near = np.flatnonzero((depth > 0) & (depth < skin))
        # Where parts touch or overlap, a face has the inside on both of its sides.
        depth[near[interior.contains(foot[near] - inwards[near] * skin / 2)]] = skin
    inside = (0.5 + depth / skin).clip(0, 1)
    size = max(2 * inside.sum() * grid.pitch**3 / mesh.area, _SMALLEST)
    pull = inwards * (0.75 - 2 * depth / skin).clip(0, 1)[:, None]
    nodes = nodes_of(grid, (1.25 + 2 * depth / skin).clip(0, 1), 0.0, pull)
    return Shape(nodes, float(size), Drawing(grid, inside, bvh, reach))
