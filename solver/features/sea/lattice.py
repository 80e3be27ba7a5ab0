"""The sites of the sea's particles at rest. They are close packed, which pressure leaves in peace.

A box of cells is (2, 3) whole numbers: the first, and the one after the last. The level is at 0.
"""

import numpy as np

from ...definitions.arrays import Floats, Ints

# Hexagonal layers, with a site for each unit of volume.
PITCH = 2 ** (1 / 6) * np.sqrt([1, 3 / 4, 2 / 3])


def sites(cells: Ints, hole: Ints | None = None) -> Floats:
    """Return the sites (n, 3) in a box of cells, without those in the box `hole`."""
    boxes = [cells] if hole is None else _slabs_round(hole, cells)
    index = np.concatenate([_indices(each) for each in boxes])
    _, j, k = index.T
    stagger = np.column_stack([(j + k) % 2 / 2 - 1 / 4, k % 2 / 3 - 1 / 6, 0 * k])
    return (index + stagger + 0.5) * PITCH


def _indices(cells: Ints) -> Ints:
    return np.indices((cells[1] - cells[0]).clip(0)).reshape(3, -1).T + cells[0]


def _slabs_round(hole: Ints, cells: Ints) -> list[Ints]:
    slabs = []
    remainder = cells.copy()
    for axis in range(3):
        cuts = hole[:, axis].clip(*remainder[:, axis])
        for ends in ((remainder[0, axis], cuts[0]), (cuts[1], remainder[1, axis])):
            slabs.append(remainder.copy())
            slabs[-1][:, axis] = ends
        remainder[:, axis] = cuts
    return slabs
