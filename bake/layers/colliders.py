"""The solids on a frame, for the layers to meet."""

import math
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.geometry.bvh import Tree, build_tree, first_hit, nearest
from ...solver.model.units import Units
from ...solver.scene import Scene
from ...solver.simd.access import load, store
from ...solver.simd.compiler import parallel, prange
from ...solver.simd.vectors import dot, double, length
from ...solver.solids.listing import list_solids
from ...solver.solids.placement import origin, to_local, turned

# Spacings by which the surface enters a solid. A film of air there would render as a mirror.
BITE = 0.005
_GAP = 0.02  # Spacings that whitewater keeps from a solid.


class Placed(NamedTuple):
    corners: Floats
    boxes: Floats
    frames: Floats  # (4, 3) its axes and its origin
    bite: float  # negative for a sheet, which has no inside


class Scenery:
    def __init__(self, scene: Scene) -> None:
        self.units = Units(scene)
        self._solids = [each for each in list_solids(scene, self.units) if each.mesh]
        self._trees = [build_tree(each.mesh) for each in self._solids if each.mesh]
        self._closed = [each.mesh.is_closed for each in self._solids if each.mesh]

    def on_frame(self, index: int, moves: Floats) -> list[Placed]:
        """On a frame counted from 0, on which the bodies have made these `moves`."""
        bodies, placed = iter(self.units.from_world @ moves @ self.units.to_world), []
        for solid, tree, is_closed in zip(self._solids, self._trees, self._closed, strict=True):
            pose = solid.track.pose(index, 0.0) if solid.track else solid.pose
            if solid.bulk:
                pose = next(bodies) @ solid.pose
            shape: Tree = build_tree(solid.morph.on_frame(index)) if solid.morph else tree
            frames = np.vstack([pose[:3, :3], pose[:3, 3]])
            placed.append(Placed(*shape, frames, BITE if is_closed else -BITE))
        return placed


@parallel
def mirror(solid: Placed, position: Floats, reach: float, image: Floats) -> None:
    """Each point's image behind the solid's nearest face, with 1 in the fourth lane if in reach."""
    corners, boxes, frames, _ = solid
    for i in prange(len(position)):
        local = to_local(frames, 0, double(load(position, i)))
        distance, spot, _face = nearest(corners, boxes, local, reach)
        if distance < math.inf:
            store(image, i, turned(frames, 0, spot * 2.0 - local) + origin(frames, 0))
        image[i, 3] = distance < math.inf


@parallel
def press_onto(solid: Placed, anchors: Floats, vertices: Floats, walls: Floats) -> None:
    """Lay each vertex that the solid hides from its anchor on that face, and note the normal."""
    corners, boxes, frames, bite = solid
    for i in prange(len(vertices)):
        anchor, at = to_local(frames, 0, load(anchors, i)), to_local(frames, 0, load(vertices, i))
        facing, is_hidden = at * 0.0, False
        for attempt in range(4):  # In a corner, one face hands it on to the next.
            share, normal = first_hit(corners, boxes, anchor, at)
            if share == math.inf:
                break
            facing, is_hidden = normal / length(normal), True
            hit = anchor + (at - anchor) * share
            at = hit if attempt == 3 else at + facing * (dot(hit - at, facing) + BITE)
        if is_hidden:
            distance, spot, _face = nearest(corners, boxes, at, 0.5)
            at = (spot if distance < math.inf else at) - facing * bite
            store(vertices, i, turned(frames, 0, at) + origin(frames, 0))
            store(walls, i, turned(frames, 0, facing))


@parallel
def stop_at(solid: Placed, before: Floats, start: Floats, end: Floats, velocity: Floats) -> None:
    """End each flight where it meets the solid, which has come from the frames `before`."""
    corners, boxes, frames, _ = solid
    for i in prange(len(start)):
        first, last = to_local(before, 0, load(start, i)), to_local(frames, 0, load(end, i))
        share, normal = first_hit(corners, boxes, first, last)
        if share < math.inf:
            at = first + (last - first) * max(share - _GAP / length(last - first), 0.0)
            store(end, i, turned(frames, 0, at) + origin(frames, 0))
            facing, v_i = turned(frames, 0, normal / length(normal)), load(velocity, i)
            store(velocity, i, (v_i - facing * min(dot(v_i, facing), 0.0)) * 0.5)
