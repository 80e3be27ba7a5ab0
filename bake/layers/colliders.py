"""The solids on a frame, for the layers to meet."""

import math
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats
from ...solver.geometry.bvh import Bvh, build_bvh, first_hit, nearest
from ...solver.model.units import Units
from ...solver.numerics.simd.access import load, store
from ...solver.numerics.simd.compiler import parallel, prange, routine
from ...solver.numerics.simd.vectors import Vec, dot, double, length
from ...solver.parts import jumps_on
from ...solver.scene import Scene
from ...solver.solids.listing import Solid, list_solids
from ...solver.solids.placement import origin, pose_at, pose_rows, to_local, to_tank_axes

# Spacings by which the surface enters a flat wall. A film of air there would render as a mirror.
OVERLAP = 0.005
_DEEPEST = 0.45  # The share of a wall's thickness that it may enter.
_AWAY = 1e7  # Spacings by which an absent solid is moved off.


class Collider(NamedTuple):
    corners: Floats
    boxes: Floats
    frames: Floats  # (4, 3) its axes and its origin
    overlap: float  # negative for a sheet, which has no inside


class Colliders:
    def __init__(self, scene: Scene) -> None:
        self._scene, self.units = scene, Units(scene)

    @cached_property
    def _solids(self) -> list[Solid]:
        """Listed late, as a bake without layers never needs them."""
        return [each for each in list_solids(self._scene, self.units) if each.mesh]

    @cached_property
    def _shapes(self) -> list[tuple[Bvh, bool]]:
        """With whether each is closed."""
        return [
            (build_bvh(each.modelled or each.mesh), each.mesh.is_closed and not each.is_hollow)
            for each in self._solids
            if each.mesh
        ]

    @property
    def whitewater_amounts(self) -> list[float]:
        return [each.settings.whitewater_amount for each in self._solids]

    def units_on(self, index: int) -> Units:
        """With the gravity of a frame counted from 0."""
        units = copy(self.units)
        units.reach_frame(index)
        return units

    def before(self, index: int, moves: Floats, now: list[Collider]) -> list[Collider]:
        """On the frame before one. A solid that then jumps, comes or goes sweeps nothing."""
        earlier = self.on_frame(index - 1, moves)
        for row, solid in enumerate(self._solids):
            if jumps_on(solid.subframes, index) or solid.is_present(index - 1) != solid.is_present(
                index
            ):
                earlier[row] = now[row]
        return earlier

    def on_frame(self, index: int, moves: Floats) -> list[Collider]:
        """On a frame counted from 0, on which the bodies have made these `moves`."""
        bodies, placed = iter(self.units.from_world @ moves @ self.units.to_world), []
        for solid, (bvh, is_closed) in zip(self._solids, self._shapes, strict=True):
            pose = solid.track.pose(index, 0.0) if solid.track else solid.pose
            if solid.mass:
                pose = next(bodies) @ solid.pose
            shape: Bvh = build_bvh(solid.deformer.on_frame(index)) if solid.deformer else bvh
            frames = pose_rows(pose)
            frames[3] += _AWAY * (not solid.is_present(index))
            placed.append(Collider(*shape, frames, OVERLAP if is_closed else -OVERLAP))
        return placed


@parallel
def mirror(solid: Collider, position: Floats, reach: float, image: Floats) -> None:
    """Each point's image behind the solid's nearest face, with 1 in the fourth lane if in reach."""
    corners, boxes, frames, _ = solid
    for i in prange(len(position)):
        local = to_local(pose_at(frames, 0), double(load(position, i)))
        distance, closest, _face = nearest(corners, boxes, local, reach)
        if distance < math.inf:
            store(
                image,
                i,
                to_tank_axes(pose_at(frames, 0), closest * 2.0 - local) + origin(frames, 0),
            )
        image[i, 3] = distance < math.inf


def clip_segments(
    solids: list[Collider], half_tank: Floats, start: Floats, end: Floats, margin: float = 0.0
) -> Floats:
    """End each segment `margin` short of the first wall. Returns that wall's normal, or zero."""
    walls = np.zeros_like(end)
    _clip_at_tank(half_tank, start, margin, end, walls)
    for solid in solids:
        _clip_at_solid(solid, start, margin, end, walls)
    return walls


def nearest_walls(
    solids: list[Collider], half_tank: Floats, points: Floats, reach: float
) -> tuple[Floats, Floats]:
    """How far each point is from a wall, up to `reach`; and the direction away from that wall."""
    depths, rows = half_tank - np.abs(points), np.arange(len(points))
    axis, normal = depths.argmin(axis=1), np.zeros_like(points)
    gap, normal[rows, axis] = depths[rows, axis].clip(0, reach), -np.sign(points[rows, axis])
    for solid in solids:
        _find_nearer(solid, points, gap, normal)
    return gap, normal


def keep_clear(solids: list[Collider], half_tank: Floats, points: Floats, clearance: float) -> None:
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
                side, ray = np.sign(end[i, axis]), load(end, i) - load(start, i)
                share = (side * half[axis] - start[i, axis]) / (end[i, axis] - start[i, axis])
                store(end, i, load(start, i) + ray * max(share - margin / length(ray), 0.0))
                store(walls, i, ray * 0.0)
                walls[i, axis] = -side


@parallel
def _clip_at_solid(
    solid: Collider, start: Floats, margin: float, end: Floats, walls: Floats
) -> None:
    corners, boxes, frames, _ = solid
    for i in prange(len(start)):
        first, last = (
            to_local(pose_at(frames, 0), load(start, i)),
            to_local(pose_at(frames, 0), load(end, i)),
        )
        share, normal = first_hit(corners, boxes, first, last)
        if share < math.inf:
            ray = load(end, i) - load(start, i)
            store(end, i, load(start, i) + ray * max(share - margin / length(ray), 0.0))
            store(walls, i, to_tank_axes(pose_at(frames, 0), normal))


@parallel
def _find_nearer(solid: Collider, points: Floats, gap: Floats, normal: Floats) -> None:
    corners, boxes, frames, _ = solid
    for i in prange(len(points)):
        local = to_local(pose_at(frames, 0), load(points, i))
        distance, closest, _face = nearest(corners, boxes, local, gap[i])
        if 0 < distance < math.inf:
            gap[i] = distance
            store(normal, i, to_tank_axes(pose_at(frames, 0), local - closest) / distance)


@parallel
def press_onto(
    solid: Collider,
    anchors: Floats,
    depths: Floats,
    clearance: float,
    vertices: Floats,
    walls: Floats,
) -> None:
    """Lay each vertex that the solid hides from its anchor on that face, and add the normal.

    It goes `depths` further in, where the wall is thick enough. Any other keeps its `clearance`.
    """
    frames = solid.frames
    for i in prange(len(vertices)):
        anchor, at = (
            to_local(pose_at(frames, 0), load(anchors, i)),
            to_local(pose_at(frames, 0), load(vertices, i)),
        )
        moved, facing = _pressed(solid, anchor, at, depths[i], clearance)
        if dot(moved - at, moved - at) > 0:
            store(vertices, i, to_tank_axes(pose_at(frames, 0), moved) + origin(frames, 0))
            store(walls, i, load(walls, i) + to_tank_axes(pose_at(frames, 0), facing))


@routine
def _pressed(
    solid: Collider, anchor: Vec, at: Vec, depth: float, clearance: float
) -> tuple[Vec, Vec]:
    corners, boxes, _, overlap = solid
    facing = at * 0.0
    for attempt in range(5):  # In a corner, one face hands it on to the next.
        share, normal = first_hit(corners, boxes, anchor, at)
        if share == math.inf:
            break
        hit, facing = anchor + (at - anchor) * share, facing + normal
        at = hit if attempt == 4 else at + normal * (dot(hit - at, normal) + 1e-4)
    is_hidden = dot(facing, facing) > 0
    distance, closest, _face = nearest(corners, boxes, at, 0.5 if is_hidden else clearance)
    if not is_hidden:
        return at + (at - closest) * (clearance / distance - 1) if 0 < distance < 1 else at, facing
    at, facing = closest if distance < math.inf else at, facing / length(facing)
    if overlap > 0 and depth > 0:
        reach = (overlap + depth) / _DEEPEST
        share, _ = first_hit(corners, boxes, at - facing * 1e-3, at - facing * reach)
        overlap = (overlap + depth) * min(share, 1.0)
    return at - facing * overlap, facing


@parallel
def stop_at(
    solid: Collider, before: Floats, start: Floats, end: Floats, gap: float, is_stopped: Flags
) -> None:
    """End each flight `gap` short of the solid, which has come from the frames `before`."""
    corners, boxes, frames, _ = solid
    for i in prange(len(start)):
        first, last = (
            to_local(pose_at(before, 0), load(start, i)),
            to_local(pose_at(frames, 0), load(end, i)),
        )
        share, _normal = first_hit(corners, boxes, first, last)
        if share < math.inf:
            at = first + (last - first) * max(share - gap / length(last - first), 0.0)
            store(end, i, to_tank_axes(pose_at(frames, 0), at) + origin(frames, 0))
            is_stopped[i] = True
