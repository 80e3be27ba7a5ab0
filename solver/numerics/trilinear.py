"""Regular grids, between whose nodes a value is trilinear.

Nodes are numbered with z running fastest, and so are the eight corners of a cell. Compiled loops
and shaders use the formulas, and NumPy's code uses a `Stencil`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from .simd.access import load_lanes
from .simd.compiler import formula, helper
from .simd.vectors import WIDTH, Lanes, Vec, vec, zero_lanes


class Grid(NamedTuple):
    """A grid holds only numbers, so that a parallel loop or a shader can take it whole."""

    x: float  # of the first node
    y: float
    z: float
    pitch: float
    nx: int  # nodes
    ny: int
    nz: int

    @classmethod
    def of(cls, corner: Floats, pitch: float, shape: Ints) -> "Grid":
        return cls._make([*corner.tolist(), float(pitch), *shape.tolist()])

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.nx, self.ny, self.nz

    def points(self) -> Floats:
        """Return the positions (nodes, 3) of all its nodes."""
        return np.indices(self.shape).reshape(3, -1).T * self.pitch + (self.x, self.y, self.z)


@formula
def is_in_grid(grid: Grid, point: Vec) -> bool:
    at = (point - vec(grid.x, grid.y, grid.z)) / grid.pitch
    return 0 <= at.x < grid.nx - 1 and 0 <= at.y < grid.ny - 1 and 0 <= at.z < grid.nz - 1


class GridCell(NamedTuple):
    first: int  # its lowest node
    across: Vec  # how far a point lies across it, from 0 to 1


@formula
def _along_axis(cells: float, nodes: int, rim: int) -> tuple[int, float]:
    """Split a place, in cells from the first node, into a node and the share of a cell past it."""
    cells = min(max(float(rim), cells), nodes - 1.0 - rim)
    node = min(int(cells), nodes - 2 - rim)
    return node, cells - node


@formula
def grid_cell(grid: Grid, point: Vec, rim: int) -> GridCell:
    """Find a point's cell. The point is first moved to at least `rim` cells inside the grid."""
    at = (point - vec(grid.x, grid.y, grid.z)) / grid.pitch
    i, x = _along_axis(at.x, grid.nx, rim)
    j, y = _along_axis(at.y, grid.ny, rim)
    k, z = _along_axis(at.z, grid.nz, rim)
    return GridCell((i * grid.ny + j) * grid.nz + k, vec(x, y, z))


class CellCorner(NamedTuple):
    node: int
    weight: float


@formula
def cell_corner(grid: Grid, cell: GridCell, corner: int) -> CellCorner:
    """Return the node at a cell's corner, from 0 to 7, and the point's trilinear weight there."""
    i = int(corner >= 4)
    j = int(corner - 4 * i >= 2)
    k = corner - 4 * i - 2 * j
    weight = abs(1 - i - cell.across.x) * abs(1 - j - cell.across.y) * abs(1 - k - cell.across.z)
    return CellCorner(cell.first + (i * grid.ny + j) * grid.nz + k, weight)


@helper
def interpolated_lanes(grid: Grid, values: Floats, cell: GridCell) -> Lanes:
    """Interpolate eight numbers at once, from `values` (8·nodes,)."""
    sums = zero_lanes()
    for corner in range(8):
        node, weight = cell_corner(grid, cell, corner)
        sums += load_lanes(values, WIDTH * node) * weight
    return sums


class Stencil:
    """The eight nodes round each of some places (n, 3), given in cells from the first node."""

    def __init__(self, places: Floats, shape: Sequence[int]) -> None:
        first = np.minimum(places.astype(int), np.subtract(shape, 2))
        across = places - first
        steps = np.array(list(np.ndindex(2, 2, 2)))
        self.nodes: Ints = np.array([np.ravel_multi_index((first + k).T, shape) for k in steps])
        self.weights: Floats = np.array([np.abs(1 - k - across).prod(axis=1) for k in steps])
        self.count = int(np.prod(shape))

    def drop_unused_nodes(self) -> Ints:
        """Number only the nodes that some place is beside, and return their earlier numbers."""
        used = np.unique(self.nodes)
        self.nodes = used.searchsorted(self.nodes)
        self.count = len(used)
        return used

    def splat(self, values: Floats) -> Floats:
        """Share a value (n,) from each place among its nodes, and return the sum at every node."""
        shares = zip(self.nodes, self.weights * values, strict=True)
        return np.asarray(sum(np.bincount(nodes, each, self.count) for nodes, each in shares))

    def sample(self, values: Floats) -> Floats:
        """Interpolate the nodes' values at each place."""
        return np.asarray((values[self.nodes] * self.weights).sum(axis=0))
