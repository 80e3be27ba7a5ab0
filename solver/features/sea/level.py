"""Holding the sea's level, against what splashes, inflows and sinking bodies add or take."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from .lattice import PITCH
from .parameters import SEA_LEVEL_LAYER, SEA_LEVEL_TOLERANCE


def level_error(heights: Floats, shares: Floats, wanted: Floats, wanted_shares: Floats) -> float:
    """Spacings by which it stands too high in the relaxation zone, beyond the tolerance.

    It compares the rest heights (n,) over the level of the particles and of the sites that they
    stand for, each with its share of the way across the zone. Soft weights hide the lattice.
    """

    def volume(z: Floats, share: Floats) -> float:
        below, above = ((SEA_LEVEL_LAYER + way * z) / 2 / PITCH[2] for way in (1, -1))
        return float((np.minimum(below, above).clip(0, 1) * np.sin(np.pi * share) ** 2).sum())

    area = (np.sin(np.pi * wanted_shares[wanted > -PITCH[2]]) ** 2).sum() / PITCH[2]
    error = (volume(heights, shares) - volume(wanted, wanted_shares)) / max(area, 1)
    return float(error - np.clip(error, -SEA_LEVEL_TOLERANCE, SEA_LEVEL_TOLERANCE))


def column_tops(rest: Floats, random: np.random.Generator) -> Ints:
    """The highest of the points (n, 3) in each column two spacings wide, from low to high.

    Those of much the same height come in no order.
    """
    order = np.argsort(-rest[:, 2], kind="stable")
    columns = (rest[order, :2] // 2 * (1, 2**20)).sum(axis=1)
    tops = order[np.unique(columns, return_index=True)[1]]
    return tops[np.argsort(rest[tops, 2] + random.normal(0, 0.1, len(tops)), kind="stable")]
