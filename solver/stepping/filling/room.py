"""Whether solids hold a mass of liquid in, or it has room to run into.

The space under its level is searched outwards from the particles, in cells of one spacing.
"""

import math
from itertools import product

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import HOLE_CLEARANCE
from ...geometry.topology import components, rows_by_label
from ...model.units import Units
from ...rigid.interiors import Interiors

_MOST_ROOM = 0.02  # The share of its volume that a pool may run into, as along a rough shore.
# Spacings from the top layer of particles up to the centres of the top cells. They are then under
# the level, and yet clear of the floor under the thinnest puddle.
_RAISED = 0.25
# A cell is known by one number. A tank is under 2¹⁶ spacings across.
_STRIDES = np.array([2**40, 2**20, 1])
_ZERO = 2**19
_STEPS = np.concatenate([np.eye(3, dtype=int), -np.eye(3, dtype=int)])


def is_held_in(position: Floats, is_inner: Flags, solids: Interiors, units: Units) -> bool:
    """Say whether the solids, as they stand on the first frame, hold the particles (n, 3) in.

    The search starts from those that touch no solid, which `is_inner` marks, so that a few strays
    outside a thin glass are no leak. A gap of a spacing to a wall is no room either.
    """
    grid = _Grid(position, units)
    cells = np.rint((position - grid.origin) @ grid.axes.T).astype(np.int64)
    occupied = np.unique(_keys(cells))
    if not is_inner.any():  # A single layer touches the floor everywhere.
        sideways = np.vstack([grid.axes[:2], -grid.axes[:2]])
        is_inner = ~np.any([solids.meet_solids(position, way, 0)[0] for way in sideways], axis=0)
        is_inner &= _is_clear(grid.centres(cells), solids)
    front = cells[is_inner]
    seen, rows = np.unique(_keys(front), return_index=True)
    front = front[rows]
    room = 0
    while len(front):
        reached = []
        for step in _STEPS:
            new = front + step
            new = new[~_is_among(_keys(new), seen)]
            new = new[grid.contains(new)]
            # No surface can lie between places that are half a spacing apart, and clear of it.
            for back in (step / 2, 0):
                new = new[_is_clear(grid.centres(new - back), solids)]
            reached.append(new)
        front = np.concatenate(reached)
        keys, rows = np.unique(_keys(front), return_index=True)
        front = front[rows]
        seen = np.insert(seen, np.searchsorted(seen, keys), keys)
        room += _count_empty(keys, occupied)
        if room > _MOST_ROOM * len(position):
            return False
    return True


def separate_masses(position: Floats) -> list[Ints]:
    """List the rows of each group of particles (n, 3) that lies a few spacings from all others."""
    keys, cell = np.unique(_keys((position // 2).astype(np.int64)), return_inverse=True)
    beside = keys[:, None] + _STRIDES
    is_linked = _is_among(beside, keys)
    links = np.nonzero(is_linked)[0], np.searchsorted(keys, beside[is_linked])
    return rows_by_label(components(len(keys), *links)[cell])


class _Grid:
    """Its cells (n, 3) lie level, and those at the liquid's top have a third index of 0."""

    def __init__(self, position: Floats, units: Units) -> None:
        self.axes = np.vstack([np.linalg.svd(units.gravity.up[None])[2][1:], units.gravity.up])
        heights = position @ units.gravity.up
        top_layer = heights[heights > heights.max() - 0.9].mean()
        self.origin = position[0] + (top_layer + _RAISED - heights[0]) * units.gravity.up
        self._half_room = units.half_tank - HOLE_CLEARANCE

    def centres(self, cells: Floats | Ints) -> Floats:
        return self.origin + cells @ self.axes

    def contains(self, cells: Ints) -> Flags:
        """Say which cells are in the tank, and under the level."""
        is_in_tank = (np.abs(self.centres(cells)) < self._half_room).all(axis=1)
        return is_in_tank & (cells[:, 2] <= 0)


def _is_clear(points: Floats, solids: Interiors) -> Flags:
    """Say at which points a particle has room."""
    return solids.distance_to(points, HOLE_CLEARANCE, 0) == math.inf


def _count_empty(keys: Ints, occupied: Ints) -> int:
    """Count the cells that neither are `occupied` nor touch one that is."""
    for offset in np.array([*product((0, -1, 1), repeat=3)]) @ _STRIDES:
        keys = keys[~_is_among(keys + offset, occupied)]
    return len(keys)


def _keys(cells: Ints) -> Ints:
    return (cells + _ZERO) @ _STRIDES


def _is_among(keys: Ints, ordered: Ints) -> Flags:
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys
