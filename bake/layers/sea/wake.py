"""The trace that foam leaves, which outlasts the patch. It is kept in cells that drift."""

import math
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.geometry.mesh import transform
from ....solver.parts import Start
from ...cache import FREE, Surface, Whitewater
from ..colliders import Collider
from ..whitewater import WAKE
from .view import SeaView

_CELL = 2.0  # Spacings.
_ROW = 1 << 32  # A cell's key is x times this, plus y.
_AROUND = np.array([-_ROW, -1, 1, _ROW])
_LEFT = 0.7  # The share of foam's whiteness that it leaves.
_FAINTEST = 0.01
_SPREADING = 0.12  # Its diffusivity over √(g·spacing³).


class _Cells(NamedTuple):
    keys: Ints  # rising
    foam: Floats

    def at(self, keys: Ints) -> Floats:
        rows = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, 0)[rows] == keys, np.append(self.foam, 0)[rows], 0)


def without_wake(points: Whitewater) -> Whitewater:
    return _chosen(points, points.kind != WAKE)


def wake_of_start(start: Start, view: SeaView) -> Whitewater | None:
    """Its wake on this frame's cells, which may have another size than those that it was in."""
    if not (stored := start.whitewater):
        return None
    is_wake, ratio = stored.kind == WAKE, start.spacing / view.units.spacing
    across = math.ceil(ratio - 1e-3)  # Probes along each side of an old cell.
    offsets = (np.indices((across, across)).reshape(2, -1).T + 0.5) / across - 0.5
    centres = transform(view.units.from_world, stored.position[is_wake]) - view.drift
    probes = (centres[:, None, :2] + offsets * _CELL * ratio).reshape(-1, 2)
    empty = _Cells(np.empty(0, np.int64), np.empty(0))
    cells = _whitened(empty, _keys(probes), stored.foam[is_wake].repeat(len(offsets)))
    return _points_of(cells, view, 0.0)


def with_wake(
    earlier: Whitewater | None,
    points: Whitewater,
    mesh: Surface,
    view: SeaView,
    solids: list[Collider],
    timing: tuple[float, float, Floats],
) -> tuple[Whitewater, Surface]:
    """The points thinned out towards the rim, and then the wake's; and the mesh with its foam.

    `timing` is the seconds since the frame before, the wake's lifetime, and that frame's drift.
    """
    units, (dt, lifetime, earlier_drift) = view.units, timing
    vertices, foam = transform(units.from_world, mesh.vertices), np.asarray(mesh.foam)
    cells, fade = _Cells(np.empty(0, np.int64), np.empty(0)), view.fade(vertices)
    if earlier and lifetime:
        old = _chosen(earlier, earlier.kind == WAKE)
        keys = _keys(transform(units.from_world, old.position) - earlier_drift)
        cells = _Cells(keys, np.asarray(old.foam) * np.exp(-dt / lifetime))
        cells = _spread(cells, min(_SPREADING * np.sqrt(units.gravity.g) * dt / _CELL**2, 0.2))
        free = np.flatnonzero(mesh.kind == FREE)
        cells = _whitened(cells, _keys(vertices[free] - view.drift), _LEFT * foam[free])
    trace = _interpolated(cells, vertices - view.drift)
    foam, aeration = np.maximum(foam * fade, trace), np.asarray(mesh.aeration) * fade
    mesh = replace(mesh, foam=foam.astype(np.float32), aeration=aeration.astype(np.float32))
    luck = points.size * (1e4 / units.spacing) % 1  # The same on every frame.
    points = _chosen(points, luck < view.fade(transform(units.from_world, points.position)))
    points = replace(points, foam=0 * points.size, **view.columns(points.position, solids))
    return _joined(points, _points_of(cells, view, lifetime)), mesh


def _keys(points: Floats) -> Ints:
    x, y = np.rint(points[:, :2] / _CELL).astype(np.int64).T
    return np.asarray(x * _ROW + y)


def _spread(cells: _Cells, share: float) -> _Cells:
    keys = np.unique(np.append(cells.keys, cells.keys[:, None] + _AROUND))
    around = cells.at(keys[:, None] + _AROUND).sum(axis=1)
    return _Cells(keys, (1 - 4 * share) * cells.at(keys) + share * around)


def _whitened(cells: _Cells, keys: Ints, foam: Floats) -> _Cells:
    """None is less white than the mean of the vertices in it."""
    own, rows = np.unique(keys, return_inverse=True)
    fresh = _Cells(own, np.bincount(rows, foam) / np.bincount(rows))
    keys = np.union1d(cells.keys, own)
    foam = np.maximum(cells.at(keys), fresh.at(keys))
    return _Cells(keys[foam > _FAINTEST], foam[foam > _FAINTEST])


def _interpolated(cells: _Cells, points: Floats) -> Floats:
    first, across = np.divmod(points[:, :2] / _CELL, 1)
    keys = _keys(first * _CELL)
    corners = ((x * _ROW + y, np.abs(1 - across - (x, y)).T) for x, y in np.ndindex(2, 2))
    return np.sum([cells.at(keys + step) * a * b for step, (a, b) in corners], axis=0)


def _points_of(cells: _Cells, view: SeaView, lifetime: float) -> Whitewater:
    units, count = view.units, len(cells.keys)
    x, y = np.divmod(cells.keys + _ROW // 2, _ROW)
    place = np.column_stack([x, y - _ROW // 2, 0 * x]) * _CELL + view.drift + (0, 0, view.level)
    position = transform(units.to_world, place)
    life, size = (
        lifetime * np.log(cells.foam / _FAINTEST),
        np.full(count, _CELL * units.spacing / 2),
    )
    sea = {"foam": cells.foam, "sea_level": position[:, 2], "sea_share": np.ones(count)}
    return Whitewater(position, 0 * position, np.full(count, WAKE), life, size, **sea)


def _chosen(points: Whitewater, is_chosen: Flags) -> Whitewater:
    columns = {each.name: getattr(points, each.name) for each in fields(points)}
    return replace(points, **{k: v[is_chosen] for k, v in columns.items() if v is not None})


def _joined(first: Whitewater, second: Whitewater) -> Whitewater:
    pairs: list[Any] = [[getattr(e, each.name) for e in (first, second)] for each in fields(first)]
    return Whitewater(*(np.concatenate([a, b.astype(a.dtype)]) for a, b in pairs))
