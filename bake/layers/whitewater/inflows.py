"""Guessing each particle's inflow, and so its amount of whitewater, in caches that store none."""

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import transform
from ....solver.parts import Inflow, on_frame
from ....solver.scene import Scene
from ...cache import Cache


class InflowAmounts:
    """Follows the particles from frame to frame, and so is quickest with frames in rising order."""

    def __init__(self, scene: Scene, cache: Cache) -> None:
        self._scene = scene
        self._cache = cache
        self._index = -1
        self._ids: Ints = np.empty(0, np.uint32)
        self._amounts = np.empty(0)
        self._columns = {each: each.aperture.columns(scene.spacing) for each in scene.inflows}

    def of(self, ids: Ints, index: int) -> Floats:
        """Return the amounts on a frame counted from 0, whose particles are in the cache."""
        if all(each.whitewater_amount == 1 for each in self._scene.inflows):
            return np.ones(len(ids))
        if self._index > index:
            self._index = -1
        while self._index < index:
            self._advance()
        return self._amounts[np.searchsorted(self._ids, ids)]

    def _advance(self) -> None:
        index = self._index + 1
        inflows = self._scene.inflows
        points = self._cache.particles(self._scene.settings.frame_start + index)
        amounts = np.ones(len(points.id))
        if index:
            is_old = np.isin(points.id, self._ids, assume_unique=True)
            amounts[is_old] = self._amounts[np.searchsorted(self._ids, points.id[is_old])]
            gaps = [self._gaps(each, points.position[~is_old], index) for each in inflows]
            nearest = np.take([each.whitewater_amount for each in inflows], np.argmin(gaps, 0))
            # New particles may come from elsewhere too. The inflows' own are those nearest to them.
            poured = np.argsort(np.min(gaps, 0), kind="stable")[: self._emitted(index)]
            amounts[np.flatnonzero(~is_old)[poured]] = nearest[poured]
        self._index = index
        self._ids, self._amounts = points.id, amounts

    def _emitted(self, index: int) -> int | None:
        """Count the particles that were poured since the frame before, if that is recorded."""
        number = self._scene.settings.frame_start + index
        if not (self._cache.has_record(number - 1) and self._cache.has_record(number)):
            return None
        before, now = (self._cache.stats(each)["emitted"] for each in (number - 1, number))
        return int(now - before)

    def _gaps(self, inflow: Inflow, position: Floats, index: int) -> Floats:
        """Return the distances from the box that the inflow has filled since the frame before."""
        speed = max(on_frame(inflow.speeds, index - 1), on_frame(inflow.speeds, index))
        poses = np.eye(4)[None] if inflow.poses is None else inflow.poses
        pose = on_frame(poses, index) @ np.linalg.inv(poses[0]) @ inflow.aperture.pose
        mouth = self._columns[inflow]
        reach = speed * on_frame(self._scene.intervals, index - 1)
        ends = np.vstack([mouth.points, mouth.points + reach * mouth.directions])
        low, high = ends.min(axis=0), ends.max(axis=0)
        local = transform(np.linalg.inv(pose), position)
        return np.linalg.norm(local - local.clip(low, high), axis=1) + (0 if speed else np.inf)
