"""Where the mesh meets the walls.

Marching cubes ends at a wall with faces that lie on it and look into it, but with a chamfer round
them. Vertices slide along the wall to take that out. `walls` (v, 3) is the normal, towards the
liquid, of the wall that a vertex lies on, or zero. `is_on` (v,) says whether it lies on one.
"""

import math

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.geometry.bvh import first_hit, nearest
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine
from ....solver.numerics.simd.vectors import Vec, cross, dot, length, vec
from ....solver.solids.placement import pose_at, to_local, to_tank_axes
from ..colliders import (
    CLEARANCE,
    OVERLAP,
    Collider,
    clip_segments,
    keep_clear,
    may_reach,
    nearest_walls,
)
from .fans import Fans, corners_of, middles

_CREASE = 0.9  # The cosine between two faces' normals, under which they meet at a corner.
_LONGEST_SLIDE = 1.5  # Spacings.
_PUSH = 0.3  # Spacings by which a vertex is put behind its wall, for the wall to find it.
_DEEPEST = 0.45  # The surface may enter a wall by this share of the wall's thickness.
_TRIES, _MOST_TRIES = 10, 60  # To right the faces on a wall, and then to lift them off it.


class Contact:
    """Where a mesh from marching cubes meets the walls. Its `anchors` (v, 3) lie in the liquid.

    This clips the vertices at the walls, and moves the edge of each wet patch out to the free
    surface. A vertex is *at the waterline* if just one of it and a neighbour is on a wall.
    """

    def __init__(
        self,
        marched: Floats,
        fans: Fans,
        anchors: Floats,
        solids: list[Collider],
        half_tank: Floats,
    ) -> None:
        self.fans = fans
        self._anchors = anchors
        self._solids = solids
        self._half = half_tank
        self.walls = clip_segments(solids, half_tank, anchors, marched)
        self.is_on_wall = _are_on(self.walls)
        self.is_at_waterline = np.zeros(len(marched), bool)
        depths = np.empty(len(marched), np.float32)
        self.vertices = _extend_to_waterline(
            marched, fans, self.walls, self.is_on_wall, self.is_at_waterline, depths
        )
        self._depths = _spread(depths, fans, self.is_on_wall, 5 if depths.sum() > 1e-3 else 0)
        self._spare = marched  # New memory is slow to get.

    def press(self) -> Flags:
        """Press the vertices onto their walls and into the corners, and tell which lie on one.

        Those of a face that this turns over are drawn to their neighbours, and at last let go.
        """
        vertices, spare = self.vertices, self._spare
        _extend_to_corners(vertices, self.fans, self.walls, self.is_on_wall, spare)
        _even_out(spare, self.fans, self.walls, self.is_on_wall, vertices)
        facing = spare
        self._press(slice(None), vertices, facing)
        is_on = _are_on(facing)
        rim = np.flatnonzero((self.is_on_wall | self.is_at_waterline) & ~is_on)
        facing[rim] = self._in_crevice(vertices[rim])
        is_suspect = is_on | self.is_on_wall | self.is_at_waterline
        for tries in range(1, _MOST_TRIES):
            is_suspect = _turned_over(vertices, self.fans, facing, is_suspect)
            if not len(rows := np.flatnonzero(is_suspect)):
                break
            moved = middles(vertices, self.fans, rows)
            walls = np.zeros_like(moved)
            if tries < _TRIES:
                moved = (vertices[rows] + moved) / 2 - _PUSH * self.walls[rows]
                self._press(rows, moved, walls)
            else:
                moved += facing[rows] * (self._depths[rows, None] + CLEARANCE)
                clip_segments(self._solids, self._half, self._anchors[rows], moved, CLEARANCE)
                keep_clear(self._solids, self._half, moved, CLEARANCE)
            vertices[rows] = moved
            is_on[rows] = walls.any(axis=1)
            facing[rows] = np.where(is_on[rows, None], walls, self._in_crevice(moved))
        return is_on

    def _in_crevice(self, free: Floats) -> Floats:
        """Return the normal of the wall that another has pushed each vertex onto, or zero."""
        gap, normal = nearest_walls(self._solids, self._half, free, CLEARANCE)
        return normal * (gap < 0.9 * CLEARANCE)[:, None]

    def _press(self, rows: Ints | slice, vertices: Floats, walls: Floats) -> None:
        """Lay the `vertices` of these `rows` on the walls that they are behind, and note which."""
        walls.fill(0)
        anchors = self._anchors[rows]
        depths = self._depths[rows]
        for solid in self._solids:
            _press_onto_solid(solid, anchors, depths, vertices, walls)
        _press_onto_tank(self._half, vertices, walls)


@helper
def _is_on(walls: Floats, vertex: int) -> bool:
    return dot(load(walls, vertex), load(walls, vertex)) > 0


@parallel
def _are_on(walls: Floats) -> Flags:
    is_on = np.empty(len(walls), np.bool_)
    for i in prange(len(walls)):
        is_on[i] = _is_on(walls, i)
    return is_on


@parallel
def _extend_to_waterline(
    vertices: Floats, fans: Fans, walls: Floats, is_on: Flags, is_at_line: Flags, depths: Floats
) -> Floats:
    """Slide a wall's vertices to their free neighbours' mean, but never back over their patch.

    `depths` (v,) gets how far each must enter a hollow wall, for its own faces to leave no gap.
    """
    moved = np.empty_like(vertices)
    for i in prange(len(vertices)):
        at = load(vertices, i)
        depth = 0.0
        if is_on[i]:
            wall = load(walls, i)
            to_free = to_patch = at * 0.0
            count = 0
            for k in corners_of(fans, i):
                other = fans.before[k]
                away = load(vertices, other) - at
                if is_on[other]:
                    to_patch += away
                    if dot(wall, load(walls, other)) >= _CREASE:
                        depth = max(depth, 0.6 * dot(away, wall))
                else:
                    to_free += away
                    count += 1
                    is_at_line[i] = is_at_line[other] = True
            slide = to_free - wall * dot(to_free, wall)
            if count and dot(slide, to_patch) <= 0:
                at += slide / float(count)
        store(moved, i, at)
        depths[i] = depth
    return moved


@parallel
def _spread(depths: Floats, fans: Fans, is_on: Flags, turns: int) -> Floats:
    """Steps in the depths (v,) would show in glass, so they are evened out along the walls.

    In two turns the greatest spreads by a ring, and in any further ones they are blurred.
    """
    spread = np.empty_like(depths)
    for turn in range(turns):
        for i in prange(len(depths)):
            most = summed = depths[i]
            count = 1
            for k in corners_of(fans, i):
                if is_on[fans.before[k]]:
                    most = max(most, depths[fans.before[k]])
                    summed += depths[fans.before[k]]
                    count += 1
            spread[i] = most if turn < 2 else summed / count
        for i in prange(len(depths)):
            depths[i] = spread[i]
    return depths


@parallel
def _extend_to_corners(
    vertices: Floats, fans: Fans, walls: Floats, is_on: Flags, moved: Floats
) -> None:
    """Of two walls that meet in a hollow corner, one's vertices slide to just behind the other."""
    for i in prange(len(vertices)):
        rank = vec(0.21, 0.47, 0.86)  # Any direction tells two normals apart.
        at = load(vertices, i)
        if is_on[i]:
            wall = load(walls, i)
            for k in corners_of(fans, i):
                other = fans.before[k]
                beyond = load(walls, other)
                if abs(dot(wall, beyond)) < _CREASE and is_on[other]:
                    away = at - load(vertices, other)
                    if dot(wall - beyond, rank) < 0 and dot(away, wall) < 0 < dot(away, beyond):
                        along = beyond - wall * dot(beyond, wall)
                        slide = along * ((dot(away, beyond) + 0.05) / dot(along, along))
                        if length(slide) < _LONGEST_SLIDE:
                            at -= slide
        store(moved, i, at)


@parallel
def _even_out(vertices: Floats, fans: Fans, walls: Floats, is_on: Flags, moved: Floats) -> None:
    """A slanted wall cuts the grid in slivers, so draw its vertices towards their neighbours.

    One whose neighbours all lie on its own wall goes to x + 0.7 (x̄ − x), for their mean x̄.
    All are then pushed into their walls, ready to be pressed.
    """
    for i in prange(len(vertices)):
        at = load(vertices, i)
        if is_on[i]:
            wall = load(walls, i)
            pull = at * 0.0
            is_flat = True
            for k in corners_of(fans, i):
                pull += load(vertices, fans.before[k]) - at
                is_flat &= dot(wall, load(walls, fans.before[k])) >= _CREASE
            at += pull * (0.7 * is_flat / len(corners_of(fans, i))) - wall * _PUSH
        store(moved, i, at)


@parallel
def _press_onto_solid(
    solid: Collider, anchors: Floats, depths: Floats, vertices: Floats, walls: Floats
) -> None:
    """Lay each vertex that the solid hides from its anchor on that face, and add the normal.

    It goes `depths` further in, where the wall is thick enough. Any other keeps its CLEARANCE.
    """
    _, boxes, poses, _ = solid
    for i in prange(len(vertices)):
        pose = pose_at(poses, 0)
        anchor, at = to_local(pose, load(anchors, i)), to_local(pose, load(vertices, i))
        if not may_reach(boxes, anchor, at, CLEARANCE):
            continue
        moved, facing = _pressed(solid, anchor, at, depths[i])
        if dot(moved - at, moved - at) > 0:
            store(vertices, i, to_tank_axes(pose, moved) + pose.origin)
            store(walls, i, load(walls, i) + to_tank_axes(pose, facing))


@routine
def _pressed(solid: Collider, anchor: Vec, at: Vec, depth: float) -> tuple[Vec, Vec]:
    """Return where `_press_onto_solid` puts one vertex, and the wall's normal there or zero."""
    corners, boxes, _, overlap = solid
    facing = at * 0.0
    for attempt in range(5):  # In a corner, one face hands it on to the next.
        share, normal = first_hit(corners, boxes, anchor, at)
        if share == math.inf:
            break
        hit = anchor + (at - anchor) * share
        facing += normal
        at = hit if attempt == 4 else at + normal * (dot(hit - at, normal) + 1e-4)
    is_hidden = dot(facing, facing) > 0
    distance, closest, _face = nearest(corners, boxes, at, 0.5 if is_hidden else CLEARANCE)
    if not is_hidden:
        return at + (at - closest) * (CLEARANCE / distance - 1) if 0 < distance < 1 else at, facing
    at = closest if distance < math.inf else at
    facing /= length(facing)
    if overlap > 0 and depth > 0:
        reach = (overlap + depth) / _DEEPEST
        share, _ = first_hit(corners, boxes, at - facing * 1e-3, at - facing * reach)
        overlap = (overlap + depth) * min(share, 1.0)
    return at - facing * overlap, facing


@parallel
def _press_onto_tank(half: Floats, vertices: Floats, walls: Floats) -> None:
    """Lay vertices beyond the tank on its walls, keep free ones clear, and normalise `walls`."""
    for i in prange(len(vertices)):
        for axis in range(3):
            at = vertices[i, axis]
            if abs(at) > half[axis]:
                vertices[i, axis] = np.copysign(half[axis] + OVERLAP, at)
                walls[i, axis] -= np.sign(at)
        is_free = not _is_on(walls, i)
        for axis in range(3 * is_free):
            room = half[axis] - CLEARANCE
            vertices[i, axis] = min(max(vertices[i, axis], -room), room)
        if not is_free:
            store(walls, i, load(walls, i) / length(load(walls, i)))


@parallel
def _turned_over(vertices: Floats, fans: Fans, walls: Floats, is_suspect: Flags) -> Flags:
    """Mark the vertices of the faces on a wall that look away from it, of those round a suspect."""
    is_marked = np.zeros(len(vertices), np.bool_)
    for a in prange(len(vertices)):
        if is_suspect[a] and _is_on(walls, a):
            corner = load(vertices, a)
            for k in corners_of(fans, a):
                b, c = fans.after[k], fans.before[k]
                is_anothers = (b < a) & is_suspect[b] | (c < a) & is_suspect[c]
                if not is_anothers and _is_on(walls, b) and _is_on(walls, c):
                    facing = load(walls, a) + load(walls, b) + load(walls, c)
                    normal = cross(load(vertices, b) - corner, load(vertices, c) - corner)
                    # A face of next to no area could turn over in being rounded.
                    if dot(facing, facing) > 4 and dot(normal, facing) > -1e-3 - 0.3 * length(
                        normal
                    ):
                        is_marked[a] = is_marked[b] = is_marked[c] = True
    return is_marked
