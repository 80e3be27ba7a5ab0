"""Whether there is room for more liquid, found on the host."""

import math

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import SUPPORT
from ...stepping.driver import Run
from .parameters import AIR_CLEARANCE, AIR_RADIUS, BLOCKED_DENSITY, BULK_DENSITY

_AROUND = np.argwhere(np.ones((3, 3, 3))) - 1
_STEPS = np.concatenate([np.eye(3), -np.eye(3)])
_FEWEST = 32  # Places that a search goes on from at once.
_NEAR = 12.0  # Spacings.


class Crowd:
    """The particles in a box (2, 3), sorted into cells."""

    def __init__(self, position: Floats, box: Floats) -> None:
        self._low, high = box[0] - SUPPORT, box[1] + SUPPORT
        for axis in range(3):
            along = position[:, axis]
            position = position[(along > self._low[axis]) & (along < high[axis])]
        self._strides = np.cumprod([1, *((high - self._low)[:2] // SUPPORT + 3)])
        order = np.argsort(keys := self._keys_of(position[:, :3]))
        self._keys, self._position = keys[order], position[order, :3]

    def is_taken(self, points: Floats, room: float) -> Flags:
        """Whether a particle is within `room` of each point (p, 3)."""
        row, distance = self._pairs(points)
        return np.asarray(np.bincount(row, distance < room, len(points)) > 0)

    def density_at(self, points: Floats) -> Floats:
        """Σ_j W(x − x_j)."""
        row, distance = self._pairs(points)
        outer, inner = (2 - distance).clip(0), (1 - distance).clip(0)
        return np.bincount(row, (outer**3 - 4 * inner**3) / (4 * np.pi), len(points)).astype(float)

    def _keys_of(self, points: Floats) -> Floats:
        return np.asarray((points - self._low) // SUPPORT @ self._strides)

    def _pairs(self, points: Floats) -> tuple[Ints, Floats]:
        """For each particle in the cells round a point, that point's row and their distance."""
        wanted = (self._keys_of(points)[:, None] + _AROUND @ self._strides).ravel()
        start, end = (np.searchsorted(self._keys, wanted + half) for half in (-0.5, 0.5))
        counts = end - start
        other = np.arange(counts.sum()) + (start - counts.cumsum() + counts).repeat(counts)
        row = np.arange(len(wanted)).repeat(counts) // len(_AROUND)
        return row, np.linalg.norm(points[row] - self._position[other], axis=1)


def is_full(run: Run, start: Floats, position: Floats) -> bool:
    """Tell whether the space round a point (3,) is sealed by solids, and has no air left in it.

    It is searched on a lattice, highest places first. A free body may yet yield, as a piston does,
    so with one of those the liquid must also be compressed.
    """
    solids, half = run.solids.interiors, run.units.half_tank
    box = start + np.array([[-_NEAR], [_NEAR]])
    crowd = Crowd(position, box)
    strides = np.cumprod([1, *(4 * half[:2] // 1 + 4)])
    waiting = start[None]
    seen = np.zeros(1)  # The keys of the places that have been reached.
    sampled = []
    has_body = False
    while len(waiting):
        waiting = waiting[np.argsort(-waiting @ run.units.gravity.up, kind="stable")]
        places, waiting = np.split(waiting, [max(_FEWEST, len(seen) // 4)])
        if ((places < box[0]) | (places > box[1])).any():  # Most searches end before this.
            crowd = Crowd(position, box := np.stack([-half, half]))
        empty = places[~crowd.is_taken(places, AIR_RADIUS)]
        empty = empty[(np.abs(empty) < half - AIR_CLEARANCE).all(axis=1)]
        if (solids.distance_to(empty, AIR_CLEARANCE, run.frame) == math.inf).any():
            return False
        sampled.append(places[:_FEWEST])
        for step in _STEPS:
            keys = (places + step - start).round() @ strides
            is_new = (np.abs(places + step) < half).all(axis=1) & ~np.isin(keys, seen)
            is_stopped, by_body = solids.meet_solids(places[is_new], step, run.frame)
            waiting = np.concatenate([waiting, places[is_new][~is_stopped] + step])
            seen = np.append(seen, keys[is_new][~is_stopped])
            has_body |= by_body
    density = crowd.density_at(np.concatenate(sampled))
    return not has_body or bool(np.median([1, *density[density > BULK_DENSITY]]) > BLOCKED_DENSITY)
