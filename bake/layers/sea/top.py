"""Cutting a closed mesh down to its top, which ends on the waves at the window's rim."""

from dataclasses import replace

import numpy as np

from ....solver.geometry.mesh import transform
from ...formats.layers import DROP, SURFACE, WALL, Surface
from ..colliders import Collider
from .view import SeaView

_UNDERSIDE = 1.8  # Spacings over the floor.


def top_of(mesh: Surface, view: SeaView, solids: list[Collider]) -> Surface:
    units, kind, corners = view.units, np.asarray(mesh.kind), mesh.triangles.T
    points = transform(units.from_world, mesh.vertices)
    inset, is_drop = view.inset(points), kind == DROP
    is_shown = np.where(is_drop, inset > 0.6, inset > 0) & (kind != WALL)
    is_kept = is_shown[corners[0]] | is_shown[corners[1]] | is_shown[corners[2]]
    for is_cut in (view.over_floor(points) < _UNDERSIDE, is_drop & ~is_shown):
        is_kept &= ~(is_cut[corners[0]] | is_cut[corners[1]] | is_cut[corners[2]])
    is_used = np.zeros(len(points), bool)
    is_used[mesh.triangles[is_kept]] = True
    points, triangles = points[is_used], (is_used.cumsum() - 1)[mesh.triangles[is_kept]]
    points[:, :2] = points[:, :2].clip(*view.window)
    is_drop = is_drop[is_used]
    of_sea = view.columns(transform(units.to_world, points), solids)
    waves = (of_sea["sea_level"] - units.to_world[2, 3]) / units.spacing
    added = points[:, 2] - waves
    points[~is_drop, 2] = (waves + view.fade(points) * added)[~is_drop]
    kept = {name: each[is_used] for name, each in SURFACE.as_stored(vars(mesh)).items()}
    kept |= of_sea | {"vertices": transform(units.to_world, points).astype(np.float32)}
    return replace(mesh, triangles=triangles.astype(np.int32), **kept)
