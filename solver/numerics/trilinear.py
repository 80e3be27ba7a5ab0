"""Regular grids, between whose nodes a value is trilinear.

Nodes are numbered with z running fastest, and so are the eight corners of a cell. A point's `place`
is its position in cells, counted from the first node.
"""

from collections.abc import Sequence

import numpy as np

from ..definitions.arrays import Floats, Ints


class Stencil:
    """The eight nodes round each of some places (n, 3) in a grid, and their weights, in NumPy."""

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
