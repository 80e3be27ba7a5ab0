"""Holding the sea's level, against what splashes, inflows and sinking bodies add or take."""

import math

import numpy as np

from ...definitions.arrays import Floats, Ints
from .lattice import PITCH
from .parameters import SEA_LEVEL_LAYER, SEA_LEVEL_RATE, SEA_LEVEL_TOLERANCE
from .patch import Patch

_INTO_LAYER_ABOVE = (0.5, 0.3, PITCH[2])


def level_changes(patch: Patch, rest: Floats, wanted: Floats) -> tuple[Ints, Floats]:
    """Return the particles to remove from the relaxation zone, and the sites (n, 3) to add there.

    `rest` (n, 3) has the rest positions of the particles near the patch's sides, and `wanted` the
    sites of the zone's top layers that ought to be filled.
    """
    run = patch.run
    extent = patch.extent
    box = patch.box()
    shares = extent.into_zone(box, rest)
    heights = rest[:, 2] - box[1, 2]
    error = _error(heights, shares, wanted[:, 2], extent.into_zone(box, patch.origin() + wanted))
    rate = SEA_LEVEL_RATE * math.sqrt(run.units.gravity.g * extent.size[2]) / extent.size[:2].max()
    random = np.random.default_rng(run.steps)
    volume = abs(error) * extent.size[:2].prod() * min(rate * run.interval, 1)
    count = int(volume + random.random())
    rows = np.flatnonzero((shares > 0.5) & (shares < 0.9) & (np.abs(heights) < SEA_LEVEL_LAYER))
    tops = rows[_column_tops(rest[rows], random)]
    count = min(count, len(tops) // 4)
    if error > 0:
        return tops[::-1][:count], rest[:0]
    return tops[:0], rest[tops[:count]] - patch.origin() + _INTO_LAYER_ABOVE


def _error(heights: Floats, shares: Floats, wanted: Floats, wanted_shares: Floats) -> float:
    """Return the spacings by which the level stands too high, beyond the tolerance.

    It compares the rest heights (n,) over the level of the particles and of the sites that they
    stand for, each with its share of the way across the zone. Soft weights hide the lattice.
    """

    def volume(z: Floats, share: Floats) -> float:
        below, above = ((SEA_LEVEL_LAYER + way * z) / 2 / PITCH[2] for way in (1, -1))
        return float((np.minimum(below, above).clip(0, 1) * np.sin(np.pi * share) ** 2).sum())

    area = (np.sin(np.pi * wanted_shares[wanted > -PITCH[2]]) ** 2).sum() / PITCH[2]
    error = (volume(heights, shares) - volume(wanted, wanted_shares)) / max(area, 1)
    return float(error - np.clip(error, -SEA_LEVEL_TOLERANCE, SEA_LEVEL_TOLERANCE))


def _column_tops(rest: Floats, random: np.random.Generator) -> Ints:
    """Return the highest of the points (n, 3) in each column two spacings wide, the lowest first.

    Those of much the same height come in no order.
    """
    order = np.argsort(-rest[:, 2], kind="stable")
    columns = (rest[order, :2] // 2 * (1, 2**20)).sum(axis=1)
    tops = order[np.unique(columns, return_index=True)[1]]
    return tops[np.argsort(rest[tops, 2] + random.normal(0, 0.1, len(tops)), kind="stable")]
