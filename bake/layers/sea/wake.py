"""The trace that foam leaves, which outlasts the patch. It is kept in cells that drift."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import transform
from ....solver.model.units import Units
from ....solver.parts import Start
from ...formats.layers import FREE, WAKE, Surface, Whitewater
from ..colliders import Collider
from .view import SeaView

_CELL = 2.0  # Spacings.
_ROW = 1 << 32  # A cell's key is x times this, plus y.
_AROUND = np.array([-_ROW, -1, 1, _ROW])
_LEFT = 0.7  # The share of foam's whiteness that it leaves.
_FAINTEST = 0.01
_SPREADING = 0.12  # The wake's diffusivity over √(g·spacing³).


class Wake(NamedTuple):
    keys: Ints  # of its cells, in rising order
    foam: Floats

    def at(self, keys: Ints) -> Floats:
        rows = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, 0)[rows] == keys, np.append(self.foam, 0)[rows], 0)


_NO_WAKE = Wake(np.empty(0, np.int64), np.empty(0))


def wake_of_start(start: Start, view: SeaView) -> Whitewater | None:
    """Return a start's wake on this frame's cells, which may have another size than its own."""
    if not (stored := start.whitewater):
        return None
    is_wake = stored.kind == WAKE
    ratio = start.spacing / view.units.spacing
    across = math.ceil(ratio - 1e-3)  # Probes along each side of an old cell.
    offsets = (np.indices((across, across)).reshape(2, -1).T + 0.5) / across - 0.5
    centres = transform(view.units.from_world, stored.position[is_wake]) - view.drift
    probes = (centres[:, None, :2] + offsets * _CELL * ratio).reshape(-1, 2)
    cells = _whitened(_NO_WAKE, _keys(probes), stored.foam[is_wake].repeat(len(offsets)))
    return _points_of(cells, view, 0.0)


def aged_wake(cells: Whitewater, drift: Floats, dt: float, lifetime: float, units: Units) -> Wake:
    """Fade and spread the cells of a frame, on which the sea had this `drift`, for `dt` seconds."""
    keys = _keys(transform(units.from_world, cells.position) - drift)
    faded = Wake(keys, np.asarray(cells.foam) * np.exp(-dt / lifetime))
    share = min(_SPREADING * np.sqrt(units.gravity.g) * dt / _CELL**2, 0.2)
    keys = np.unique(np.append(keys, keys[:, None] + _AROUND))
    around = faded.at(keys[:, None] + _AROUND).sum(axis=1)
    return Wake(keys, (1 - 4 * share) * faded.at(keys) + share * around)


def with_wake(
    wake: Wake | None,
    points: Whitewater,
    mesh: Surface,
    view: SeaView,
    solids: list[Collider],
    lifetime: float,
) -> tuple[Whitewater, Surface]:
    """Thin the points and the mesh's foam out towards the rim, and add the wake to both."""
    units = view.units
    vertices = transform(units.from_world, mesh.vertices)
    foam = np.asarray(mesh.foam)
    cells = _NO_WAKE
    if wake:
        free = np.flatnonzero(mesh.kind == FREE)
        cells = _whitened(wake, _keys(vertices[free] - view.drift), _LEFT * foam[free])
    fade = view.fade(vertices)
    trace = _interpolated(cells, vertices - view.drift)
    foam = np.maximum(foam * fade, trace)
    aeration = np.asarray(mesh.aeration) * fade
    mesh = replace(mesh, foam=foam.astype(np.float32), aeration=aeration.astype(np.float32))
    luck = points.size * (1e4 / units.spacing) % 1  # A point's size gives the same on every frame.
    points = points.chosen(luck < view.fade(transform(units.from_world, points.position)))
    points = replace(points, foam=0 * points.size, **view.columns(points.position, solids))
    return points.joined(_points_of(cells, view, lifetime)), mesh


def _keys(points: Floats) -> Ints:
    x, y = np.rint(points[:, :2] / _CELL).astype(np.int64).T
    return x * _ROW + y


def _whitened(cells: Wake, keys: Ints, foam: Floats) -> Wake:
    """Make each cell at least as white as the mean of the vertices in it."""
    own, rows = np.unique(keys, return_inverse=True)
    fresh = Wake(own, np.bincount(rows, foam) / np.bincount(rows))
    keys = np.union1d(cells.keys, own)
    foam = np.maximum(cells.at(keys), fresh.at(keys))
    return Wake(keys[foam > _FAINTEST], foam[foam > _FAINTEST])


def _interpolated(cells: Wake, points: Floats) -> Floats:
    first, across = np.divmod(points[:, :2] / _CELL, 1)
    keys = _keys(first * _CELL)
    corners = ((x * _ROW + y, np.abs(1 - across - (x, y)).T) for x, y in np.ndindex(2, 2))
    return np.sum([cells.at(keys + step) * a * b for step, (a, b) in corners], axis=0)


def _points_of(cells: Wake, view: SeaView, lifetime: float) -> Whitewater:
    count = len(cells.keys)
    x, y = np.divmod(cells.keys + _ROW // 2, _ROW)
    place = np.column_stack([x, y - _ROW // 2, 0 * x]) * _CELL + view.drift + (0, 0, view.level)
    position = transform(view.units.to_world, place)
    life = lifetime * np.log(cells.foam / _FAINTEST)
    size = np.full(count, _CELL * view.units.spacing / 2)
    sea = {"foam": cells.foam, "sea_level": position[:, 2], "sea_share": np.ones(count)}
    return Whitewater(position, 0 * position, np.full(count, WAKE), life, size, **sea)
