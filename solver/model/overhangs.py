"""Obstacles that lie across a liquid without being its ground. This needs no compiled code."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import GROUND_COVER
from ..parts import Liquid, Obstacle
from .description import Description

_COLUMNS = 12  # Along each side of a liquid.
_MOST = 0.5  # The share of them that an obstacle may lie over unremarked.


def overhangs(obstacle: Obstacle, liquid: Liquid, scene: Description) -> bool:
    """Tell whether much of a liquid starts under an obstacle, which may be meant as ground."""
    if not any(scene.gravity):
        return False
    up = -np.array(scene.gravity)
    axes = np.vstack([np.linalg.svd(up[None])[2][1:], up / np.linalg.norm(up)])
    own, fill = (each.mesh.vertices @ axes.T for each in (obstacle, liquid))
    low, high = fill.min(axis=0), fill.max(axis=0)
    overlap = (np.minimum(high, own.max(axis=0)) - np.maximum(low, own.min(axis=0))) / (high - low)
    if overlap[2] < 0 or overlap[:2].clip(0).prod() < _MOST:
        return False
    places = np.argwhere(np.ones((_COLUMNS, _COLUMNS))) + (0.47, 0.53)
    columns = low[:2] + (high - low)[:2] * places / _COLUMNS
    bottom, top, crossings = _heights(own[obstacle.mesh.triangles], columns)
    floor, level, is_wet = _heights(fill[liquid.mesh.triangles], columns)
    is_ground = (crossings[is_wet > 0] == 1).mean() > GROUND_COVER if is_wet.any() else True
    is_over = (crossings > 0) & (bottom > floor + scene.spacing)
    is_submerged = (is_over & (top < level)).any()
    return bool(not is_ground and is_submerged and is_over.sum() > _MOST * (is_wet > 0).sum())


def _heights(corners: Floats, columns: Floats) -> Floats:
    """Return each column's lowest and highest crossing of triangles, and their count (3, c)."""
    low, high, found = corners.min(axis=1), corners.max(axis=1), []
    for x in np.unique(columns[:, 0]):
        strip = corners[(low[:, 0] <= x) & (x <= high[:, 0])]
        for column in columns[columns[:, 0] == x]:
            arms = strip[:, :, :2] - column
            after, before = np.roll(arms, -1, axis=1), np.roll(arms, 1, axis=1)
            areas = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
            is_hit = (areas > 0).all(axis=1) | (areas < 0).all(axis=1)
            hits = (areas * strip[:, :, 2])[is_hit].sum(axis=1) / areas[is_hit].sum(axis=1)
            found.append((hits.min(initial=np.inf), hits.max(initial=-np.inf), len(hits)))
    return np.array(found).T
