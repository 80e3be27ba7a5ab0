"""The solids on a frame, for the layers to meet."""

import math
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats
from ...solver.geometry.bvh import Bvh, build_bvh, first_hit, nearest, overlaps
from ...solver.model.units import Units
from ...solver.numerics.simd.access import load, store
from ...solver.numerics.simd.compiler import helper, parallel, prange
from ...solver.numerics.simd.vectors import Vec, double, length, maximum, minimum
from ...solver.parts import jumps_on
from ...solver.scene import Scene
from ...solver.solids.listing import Solid, list_solids
from ...solver.solids.placement import pose_at, pose_rows, to_local, to_tank_axes

# Spacings by which the surface enters a flat wall. A film of air there would render as a mirror.
OVERLAP = 0.005
CLEARANCE = 0.06  # Spacings that a free vertex keeps from a wall, so that a film has two sides.
_AWAY = 1e7  # Spacings by which an absent solid is moved off.


class Collider(NamedTuple):
    corners: Floats
    boxes: Floats
    poses: Floats  # (4, 3) its axes and its origin, as the only solid of a `Motion`
    overlap: float  # negative for a sheet, which has no inside


class Colliders:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.units = Units(scene)

    @cached_property
    def _solids(self) -> list[Solid]:
        """List the solids on first use, since a bake without layers never needs them."""
        return [each for each in list_solids(self._scene, self.units) if each.mesh]

    @cached_property
    def _shapes(self) -> list[tuple[Bvh, bool]]:
        """Each solid's BVH comes with whether it is closed."""
        return [
            (build_bvh(each.modelled or each.mesh), each.mesh.is_closed and not each.is_hollow)
            for each in self._solids
            if each.mesh
        ]

    @property
    def whitewater_amounts(self) -> list[float]:
        return [each.settings.whitewater_amount for each in self._solids]

    def units_on(self, index: int) -> Units:
        """Return the units with the gravity and the materials of a frame counted from 0."""
        units = copy(self.units)
        units.reach_frame(index)
        return units

    def before(self, index: int, moves: Floats, now: list[Collider]) -> list[Collider]:
        """Place the solids on the frame before. One that jumps, comes or goes sweeps nothing."""
        earlier = self.on_frame(index - 1, moves)
        for row, solid in enumerate(self._solids):
            comes_or_goes = solid.is_present(index - 1) != solid.is_present(index)
            if comes_or_goes or jumps_on(solid.subframes, index):
                earlier[row] = now[row]
        return earlier

    def on_frame(self, index: int, moves: Floats) -> list[Collider]:
        """Place the solids on a frame counted from 0, where the bodies have made these `moves`."""
        bodies = iter(self.units.from_world @ moves @ self.units.to_world)
        placed = []
        for solid, (bvh, is_closed) in zip(self._solids, self._shapes, strict=True):
            pose = solid.track.pose(index, 0.0) if solid.track else solid.pose
            if solid.mass:
                pose = next(bodies) @ solid.pose
            shape: Bvh = build_bvh(solid.deformer.on_frame(index)) if solid.deformer else bvh
            rows = pose_rows(pose)
            rows[3] += _AWAY * (not solid.is_present(index))
            placed.append(Collider(*shape, rows, OVERLAP if is_closed else -OVERLAP))
        return placed


@helper
def may_reach(boxes: Floats, start: Vec, end: Vec, reach: float) -> bool:
    """Tell by a solid's box whether it may be within `reach` of a segment, in its own axes.

    Most points are far from any one solid, and this costs much less than a call into its BVH.
    """
    return overlaps(boxes, 1, minimum(start, end) - reach, maximum(start, end) + reach)


@parallel
def mirror(solid: Collider, position: Floats, reach: float, image: Floats) -> Flags:
    """Write each point's image 2c − x in the solid's nearest place c. Return which are in reach."""
    corners, boxes, poses, _ = solid
    is_near = np.zeros(len(position), np.bool_)
    for i in prange(len(position)):
        pose = pose_at(poses, 0)
        local = to_local(pose, double(load(position, i)))
        if not may_reach(boxes, local, local, reach):
            continue
        distance, closest, _face = nearest(corners, boxes, local, reach)
        if distance < math.inf:
            is_near[i] = True
            store(image, i, to_tank_axes(pose, closest * 2.0 - local) + pose.origin)
    return is_near


def clip_segments(
    solids: list[Collider], half_tank: Floats, start: Floats, end: Floats, margin: float = 0.0
) -> Floats:
    """End each segment `margin` short of the first wall. Returns that wall's normal, or zero."""
    walls = np.zeros_like(end)
    _clip_at_tank(half_tank, start, margin, end, walls)
    for solid in solids:
        stop_at(solid, solid.poses, start, end, margin, walls)
    return walls


def nearest_walls(
    solids: list[Collider], half_tank: Floats, points: Floats, reach: float
) -> tuple[Floats, Floats]:
    """Return how far each point is from a wall, up to `reach`, and the direction away from it."""
    depths = half_tank - np.abs(points)
    rows = np.arange(len(points))
    axis = depths.argmin(axis=1)
    gap = depths[rows, axis].clip(0, reach)
    normal = np.zeros_like(points)
    normal[rows, axis] = -np.sign(points[rows, axis])
    for solid in solids:
        _find_nearer(solid, points, gap, normal)
    return gap, normal


def keep_clear(solids: list[Collider], half_tank: Floats, points: Floats, clearance: float) -> None:
    """Push points (n, 3) off the walls, until they are `clearance` spacings from them."""
    rows = np.arange(len(points))
    for _ in range(3):  # As many walls as meet in a corner.
        gap, normal = nearest_walls(solids, half_tank, points[rows], clearance)
        points[rows] += normal * (clearance - gap[:, None])
        rows = rows[gap < clearance]


@parallel
def _clip_at_tank(half: Floats, start: Floats, margin: float, end: Floats, walls: Floats) -> None:
    for i in prange(len(start)):
        for axis in range(3):
            if abs(end[i, axis]) > half[axis]:
                side = np.sign(end[i, axis])
                ray = load(end, i) - load(start, i)
                share = 0.0  # A particle on the wall may be rounded to beyond it.
                if side * start[i, axis] < half[axis]:
                    share = (side * half[axis] - start[i, axis]) / (end[i, axis] - start[i, axis])
                    share = max(share - margin / length(ray), 0.0)
                store(end, i, load(start, i) + ray * share)
                store(walls, i, ray * 0.0)
                walls[i, axis] = -side


@parallel
def _find_nearer(solid: Collider, points: Floats, gap: Floats, normal: Floats) -> None:
    corners, boxes, poses, _ = solid
    for i in prange(len(points)):
        pose = pose_at(poses, 0)
        local = to_local(pose, load(points, i))
        if not may_reach(boxes, local, local, gap[i]):
            continue
        distance, closest, _face = nearest(corners, boxes, local, gap[i])
        if 0 < distance < math.inf:
            gap[i] = distance
            store(normal, i, to_tank_axes(pose, local - closest) / distance)


@parallel
def stop_at(
    solid: Collider, before: Floats, start: Floats, end: Floats, gap: float, walls: Floats
) -> None:
    """End paths `gap` short of a solid that comes from the pose `before`, and note its normals."""
    corners, boxes, poses, _ = solid
    for i in prange(len(start)):
        earlier, pose = pose_at(before, 0), pose_at(poses, 0)
        first, last = to_local(earlier, load(start, i)), to_local(pose, load(end, i))
        if not may_reach(boxes, first, last, 0.0):
            continue
        share, normal = first_hit(corners, boxes, first, last)
        if share < math.inf:
            at = first + (last - first) * max(share - gap / length(last - first), 0.0)
            store(end, i, to_tank_axes(pose, at) + pose.origin)
            store(walls, i, to_tank_axes(pose, normal))
