"""Where the mesh meets the walls.

Marching cubes ends at a wall with faces that lie on it and look into it, but with a chamfer round
them. Vertices slide along the wall to take that out. `walls` (v, 3) is the normal, towards the
liquid, of the wall that a vertex lies on, or zero. `edges` (e, 2) go round the faces at the walls.
"""

import math

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.bvh import first_hit, nearest
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, parallel, prange, routine, serial
from ....solver.numerics.simd.vectors import Vec, cross, dot, length, vec
from ....solver.solids.placement import pose_at, to_local, to_tank_axes
from ..colliders import CLEARANCE, OVERLAP, Collider, clip_segments, keep_clear, nearest_walls
from .fairing import middles

_CREASE = 0.9  # The cosine between two faces' normals, under which they meet at a corner.
_LONGEST_SLIDE = 1.5  # Spacings.
_DEEPEST = 0.45  # The surface may enter a wall by this share of the wall's thickness.
_TRIES, _MOST_TRIES = 10, 60  # To right the faces on a wall, and then to lift them off it.


class Contact:
    """A mesh as marching cubes left it. `anchors` (v, 3) are points in the liquid beside it."""

    def __init__(
        self, mesh: Mesh, anchors: Floats, walls: Floats, solids: list[Collider], half_tank: Floats
    ) -> None:
        self._marched = mesh.vertices
        self._triangles = mesh.triangles
        self._anchors = anchors
        self.walls = walls
        self._solids = solids
        self._half = half_tank
        on_wall = np.einsum("va,va->v", walls, walls) > 0
        a, b, c = mesh.triangles.T
        touching = mesh.triangles[on_wall[a] | on_wall[b] | on_wall[c]]
        self._edges = np.stack([touching, np.roll(touching, 1, axis=1)], axis=2).reshape(-1, 2)
        self._depths = _find_depths(mesh.vertices, self._edges, walls)

    def with_waterline(self) -> Floats:
        """Return the vertices, with the edge of each wet patch moved out to the free surface."""
        return _extend_to_waterline(self._marched, self._edges, self.walls)

    def pressed(self, vertices: Floats) -> tuple[Floats, Floats]:
        """Return the vertices pressed onto their walls and into the corners, and their `walls`.

        Those of a face that this turns over are drawn to their neighbours, and at last let go.
        """
        wanted = _extend_to_corners(vertices, self._edges, self.walls)
        wanted = _evened(wanted, self._edges, self.walls)
        vertices, walls = self._press(slice(None), wanted)
        rim = np.unique(self._edges)
        rim = rim[~walls[rim].any(axis=1)]
        facing = walls.copy()
        facing[rim] = self._in_crevice(vertices[rim])
        for tries in range(1, _MOST_TRIES):
            if not len(rows := _turned_over(vertices, self._triangles, facing)):
                break
            middle = middles(vertices, self._triangles, rows)
            if tries < _TRIES:
                vertices[rows], walls[rows] = self._press(rows, (vertices[rows] + middle) / 2)
            else:
                lifted = middle + facing[rows] * (self._depths[rows, None] + CLEARANCE)
                clip_segments(self._solids, self._half, self._anchors[rows], lifted, CLEARANCE)
                keep_clear(self._solids, self._half, lifted, CLEARANCE)
                vertices[rows] = lifted
                walls[rows] = 0
            is_free = ~walls[rows].any(axis=1, keepdims=True)
            facing[rows] = np.where(is_free, self._in_crevice(vertices[rows]), walls[rows])
        return vertices, walls

    def _in_crevice(self, free: Floats) -> Floats:
        """Return the normal of the wall that another has pushed each vertex onto, or zero."""
        gap, normal = nearest_walls(self._solids, self._half, free, CLEARANCE)
        return normal * (gap < 0.9 * CLEARANCE)[:, None]

    def _press(self, rows: Ints | slice, wanted: Floats) -> tuple[Floats, Floats]:
        vertices = wanted - 0.3 * self.walls[rows]
        walls = np.zeros_like(wanted)
        anchors = self._anchors[rows]
        depths = self._depths[rows]
        for solid in self._solids:
            _press_onto_solid(solid, anchors, depths, vertices, walls)
        _press_onto_tank(self._half, vertices, walls)
        return vertices, walls


@helper
def _is_on(walls: Floats, vertex: int) -> bool:
    return dot(load(walls, vertex), load(walls, vertex)) > 0


@serial
def _extend_to_waterline(vertices: Floats, edges: Ints, walls: Floats) -> Floats:
    """Slide a wall's vertices to their free neighbours' mean, but never back over their patch."""
    sums, counts = np.zeros((2 * len(vertices), 3)), np.zeros(len(vertices))
    for own, other in edges:
        is_free = not _is_on(walls, other)
        away = load(vertices, other) - load(vertices, own)
        store(sums, 2 * own + is_free, load(sums, 2 * own + is_free) + away)
        counts[own] += is_free
    moved = vertices.copy()
    for own in range(len(vertices)):
        if counts[own] and _is_on(walls, own):
            wall = load(walls, own)
            slide = load(sums, 2 * own + 1) / counts[own]
            slide -= wall * dot(slide, wall)
            if dot(slide, load(sums, 2 * own)) <= 0:
                store(moved, own, load(vertices, own) + slide)
    return moved


@serial
def _extend_to_corners(vertices: Floats, edges: Ints, walls: Floats) -> Floats:
    """Of two walls that meet in a hollow corner, one's vertices slide to just behind the other."""
    moved = vertices.copy()
    rank = vec(0.21, 0.47, 0.86)  # Any direction tells two normals apart.
    for own, other in edges:
        wall, beyond = load(walls, own), load(walls, other)
        if _is_on(walls, own) and _is_on(walls, other) and abs(dot(wall, beyond)) < _CREASE:
            away = load(moved, own) - load(vertices, other)
            if dot(wall - beyond, rank) < 0 and dot(away, wall) < 0 < dot(away, beyond):
                along = beyond - wall * dot(beyond, wall)
                slide = along * ((dot(away, beyond) + 0.05) / dot(along, along))
                if length(slide) < _LONGEST_SLIDE:
                    store(moved, own, load(moved, own) - slide)
    return moved


@serial
def _evened(vertices: Floats, edges: Ints, walls: Floats) -> Floats:
    """A slanted wall cuts the grid in slivers, so draw its vertices towards their neighbours.

    One whose neighbours all lie on its own wall goes to x + 0.7 (x̄ − x), for their mean x̄.
    """
    pulls, counts = np.zeros_like(vertices), np.zeros(len(vertices))
    for own, other in edges:
        store(pulls, own, load(pulls, own) + load(vertices, other) - load(vertices, own))
        counts[own] += 1 if dot(load(walls, own), load(walls, other)) >= _CREASE else np.inf
    for own in range(len(vertices)):
        store(pulls, own, load(vertices, own) + load(pulls, own) * (0.7 / max(counts[own], 1)))
    return pulls


@serial
def _find_depths(vertices: Floats, edges: Ints, walls: Floats) -> Floats:
    """Return how far each vertex must enter a hollow wall, for its faces to leave no gap.

    Steps in it would show in glass, so the greatest spreads over two rings, and is then blurred.
    """
    depths = np.zeros(len(vertices))
    for own, other in edges:
        if dot(load(walls, own), load(walls, other)) >= _CREASE:
            rise = dot(load(vertices, other) - load(vertices, own), load(walls, own))
            depths[own] = max(depths[own], 0.6 * rise)
    for turn in range(5 if depths.sum() > 1e-3 else 0):
        spread, counts = depths.copy(), np.ones(len(vertices))
        for own, other in edges:
            if _is_on(walls, other) and turn < 2:
                spread[own] = max(spread[own], depths[other])
            elif _is_on(walls, other):
                counts[own] += 1
                spread[own] += (depths[other] - spread[own]) / counts[own]
        depths = spread
    return depths


@parallel
def _press_onto_solid(
    solid: Collider, anchors: Floats, depths: Floats, vertices: Floats, walls: Floats
) -> None:
    """Lay each vertex that the solid hides from its anchor on that face, and add the normal.

    It goes `depths` further in, where the wall is thick enough. Any other keeps its CLEARANCE.
    """
    poses = solid.poses
    for i in prange(len(vertices)):
        pose = pose_at(poses, 0)
        anchor, at = to_local(pose, load(anchors, i)), to_local(pose, load(vertices, i))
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


@serial
def _turned_over(vertices: Floats, triangles: Ints, walls: Floats) -> Ints:
    """Return the vertices of the faces on a wall that look away from it."""
    is_listed = np.zeros(len(vertices), np.bool_)
    for face in range(len(triangles)):
        a, b, c = triangles[face, 0], triangles[face, 1], triangles[face, 2]
        if _is_on(walls, a) and _is_on(walls, b) and _is_on(walls, c):
            corner = load(vertices, a)
            facing = load(walls, a) + load(walls, b) + load(walls, c)
            normal = cross(load(vertices, b) - corner, load(vertices, c) - corner)
            # A face of next to no area could turn over in being rounded.
            if length(facing) > 2 and dot(normal, facing) > -1e-3 - 0.3 * length(normal):
                is_listed[a] = is_listed[b] = is_listed[c] = True
    return np.flatnonzero(is_listed)
