"""Obstacles that lie across a liquid without being its ground. This needs no compiled code."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import GROUND_COVER
from ..geometry.crossings import crossings
from ..geometry.mesh import Mesh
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
    bottom, top, in_solid = _heights(Mesh(own, obstacle.mesh.triangles), np.stack([low, high]))
    floor, level, in_liquid = _heights(Mesh(fill, liquid.mesh.triangles), np.stack([low, high]))
    is_ground = (in_solid[in_liquid > 0] == 1).mean() > GROUND_COVER if in_liquid.any() else True
    is_over = (in_solid > 0) & (bottom > floor + scene.spacing)
    is_submerged = (is_over & (top < level)).any()
    return bool(not is_ground and is_submerged and is_over.sum() > _MOST * (in_liquid > 0).sum())


def _heights(mesh: Mesh, bounds: Floats) -> Floats:
    """Return each column's lowest crossing of a mesh, its highest, and their count, as (3, c)."""
    column, height, _ = crossings(mesh, bounds, (_COLUMNS, _COLUMNS))
    lowest, highest = np.outer((np.inf, -np.inf), np.ones(_COLUMNS**2))
    np.minimum.at(lowest, column, height)
    np.maximum.at(highest, column, height)
    return np.stack([lowest, highest, np.bincount(column, minlength=_COLUMNS**2)])
