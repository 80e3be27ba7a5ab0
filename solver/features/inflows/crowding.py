"""Whether there is room for more liquid, found on the host."""

import math

import numpy as np

from ...definitions.arrays import Flags, Floats, rows_of
from ...definitions.parameters import SUPPORT
from ...numerics.neighbours.points import PointGrid, nearest_points, sums_at
from ...stepping.driver import Run
from .parameters import AIR_CLEARANCE, AIR_RADIUS, BLOCKED_DENSITY, BULK_DENSITY

_STEPS = np.concatenate([np.eye(3), -np.eye(3)])
_FEWEST = 32  # Places that a search goes on from at once.
_NEAR = 12.0  # Spacings.


class Crowd:
    """The particles in and round a box (2, 3), sorted to answer queries about points in it."""

    def __init__(self, position: Floats, box: Floats, half_tank: Floats) -> None:
        for axis in range(3):
            along = position[:, axis]
            position = position[(along > box[0, axis] - SUPPORT) & (along < box[1, axis] + SUPPORT)]
        self._grid = PointGrid.of(position, half_tank)[1]

    def is_taken(self, points: Floats, room: float) -> Flags:
        """Tell whether a particle is within `room` of each point (p, 3)."""
        nearest = nearest_points(self._grid, points)
        is_near = nearest >= 0
        away = points[is_near] - self._grid.position[nearest[is_near], :3]
        is_near[is_near] = np.linalg.norm(away, axis=1) < room
        return is_near

    def density_at(self, points: Floats) -> Floats:
        return sums_at(self._grid, np.ones(len(self._grid.position)), rows_of(points))


def is_full(run: Run, start: Floats, position: Floats) -> bool:
    """Tell whether the space round a point (3,) is sealed by solids, and has no air left in it.

    It is searched on a lattice, highest places first. A free body may yet yield, as a piston does,
    so with one of those the liquid must also be compressed.
    """
    solids = run.solids.interiors
    half = run.units.half_tank
    box = start + np.array([[-_NEAR], [_NEAR]])
    crowd = Crowd(position, box, half)
    strides = np.cumprod([1, *(4 * half[:2] // 1 + 4)])
    waiting = start[None]
    seen = np.zeros(1)  # The keys of the places that have been reached.
    sampled = []
    has_body = False
    while len(waiting):
        waiting = waiting[np.argsort(-waiting @ run.units.gravity.up, kind="stable")]
        places, waiting = np.split(waiting, [max(_FEWEST, len(seen) // 4)])
        if ((places < box[0]) | (places > box[1])).any():  # Most searches end before this.
            box = np.stack([-half, half])
            crowd = Crowd(position, box, half)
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
