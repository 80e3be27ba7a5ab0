"""Obstacles that lie across a liquid without being its ground. This needs no compiled code."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import GROUND_COVER
from ..parts import Liquid, Obstacle
from .description import Description

_COLUMNS = 12  # Along each side of a liquid.
_MOST = 0.5  # The share of them that an obstacle may lie over unremarked.


def is_shelf(obstacle: Obstacle, liquid: Liquid, scene: Description) -> bool:
    """Whether much of the liquid starts under it, which may have been meant as a landscape."""
    if not any(scene.gravity):
        return False
    up = -np.array(scene.gravity)
    axes = np.vstack([np.linalg.svd(up[None])[2][1:], up / np.linalg.norm(up)])
    own, wet = (each.mesh.vertices @ axes.T for each in (obstacle, liquid))
    low, high = wet.min(axis=0), wet.max(axis=0)
    overlap = (np.minimum(high, own.max(axis=0)) - np.maximum(low, own.min(axis=0))) / (high - low)
    if overlap[2] < 0 or overlap[:2].clip(0).prod() < _MOST:
        return False
    columns = (
        low[:2]
        + (high - low)[:2] * (np.argwhere(np.ones((_COLUMNS,) * 2)) + (0.47, 0.53)) / _COLUMNS
    )
    (bottom, top, crossings), (floor, level, is_wet) = (
        _heights(points[each.mesh.triangles], columns)
        for points, each in ((own, obstacle), (wet, liquid))
    )
    is_ground = (crossings[is_wet > 0] == 1).mean() > GROUND_COVER if is_wet.any() else True
    is_over = (crossings > 0) & (bottom > floor + scene.spacing)
    return bool(
        not is_ground
        and (is_over & (top < level)).any()
        and is_over.sum() > _MOST * (is_wet > 0).sum()
    )


def _heights(corners: Floats, columns: Floats) -> Floats:
    """(3, c): the lowest and the highest triangle (t, 3, 3) in each column, and their count."""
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
