"""Drawing as much liquid into a guide's shape as it lacks, and to where it lacks that."""

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...geometry.bvh import Bvh
from ...geometry.queries import closest
from ...numerics.trilinear import Grid
from .nodes import GuideNodes, fading, grid_round, nodes_of, unit
from .parameters import GUIDE_DRAWING_NODES, GUIDE_SLACK

_AXES = (0, 1, 2)
_IN_SHAPE = 0.25  # The share of a cell that the shape must take, for it to count in full.


class Drawing:
    """The empty room attracts with the potential φ = Σ room / r, which has no peak outside it.

    Only the liquid at the highest φ is drawn. What is in the shape is stirred ever less as that
    fills, or the last gaps would keep all of it moving.
    """

    def __init__(self, fine: Grid, inside: Floats, bvh: Bvh, reach: float) -> None:
        """`inside` (nodes,) is the share of a particle at each fine node that lies in the shape."""
        self._fine = fine
        self._inside = inside
        self._grid = grid = grid_round(bvh.boxes[2:4], reach, 2.0, GUIDE_DRAWING_NODES)
        self._room = self._counted(fine.points(), inside) * fine.pitch**3
        distance = closest(bvh, grid.points(), reach)[0]
        self._within = np.maximum(fading(distance, reach), self._room > 0)
        self._in_shape = (self._room / (_IN_SHAPE * grid.pitch**3)).clip(0, 1)
        self._padded = tuple(2 * np.array(grid.shape))  # So that the convolution does not wrap.
        x, y, z = np.ix_(*(np.fft.fftfreq(count, 1 / count) for count in self._padded))
        self._kernel = np.fft.rfftn((x**2 + y**2 + z**2 + 0.5) ** -0.5)

    def nodes(self, position: Floats) -> GuideNodes | None:
        """Return nodes that pull particles (n, 3) in, or None if it is full or none is near."""
        grid = self._grid
        node, is_in_fine = _nearest_nodes(self._fine, position)
        held = is_in_fine * self._inside[node]
        empty = self._room - self._counted(position, held)
        node, is_in = _nearest_nodes(grid, position[held == 0])
        loose = node[is_in & (self._within[node] > 0)]
        wanted = min(int(empty.sum() - GUIDE_SLACK * self._room.sum()), len(loose))
        if wanted <= 0:
            return None
        spectrum = np.fft.rfftn(empty.reshape(grid.shape), self._padded, _AXES) * self._kernel
        potential = np.fft.irfftn(spectrum, self._padded, _AXES)[tuple(map(slice, grid.shape))]
        least = np.partition(potential.ravel()[loose], -wanted)[-wanted]
        pull = unit(np.stack(np.gradient(potential), -1).reshape(-1, 3))
        kept = self._in_shape * (1 - wanted / self._room.sum())
        return nodes_of(grid, self._within * (potential.ravel() >= least) * (1 - kept), 0.0, pull)

    def _counted(self, points: Floats, weights: Floats) -> Floats:
        nodes = _nearest_nodes(self._grid, points)[0]
        return np.bincount(nodes, weights, np.prod(self._grid.shape)).astype(float)


def _nearest_nodes(grid: Grid, points: Floats) -> tuple[Ints, Flags]:
    """Return the node nearest to each point (n, 3), and whether the point lies in the grid."""
    cells = np.rint((points - (grid.x, grid.y, grid.z)) / grid.pitch).clip(-1, grid.shape)
    is_in = ((cells >= 0) & (cells < grid.shape)).all(axis=1)
    return np.ravel_multi_index(tuple(cells.astype(int).T), grid.shape, "clip"), is_in
