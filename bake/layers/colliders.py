"""The solids on a frame, for the layers to meet."""

import math
from typing import NamedTuple

from ...solver.definitions.arrays import Floats
from ...solver.geometry.bvh import Bvh, build_bvh, first_hit, nearest
from ...solver.model.units import Units
from ...solver.scene import Scene
from ...solver.simd.access import load, store
from ...solver.simd.compiler import parallel, prange
from ...solver.simd.vectors import dot, double, length
from ...solver.solids.listing import list_solids
from ...solver.solids.placement import frame_of, origin, to_local, to_tank_axes

# Spacings by which the surface enters a solid. A film of air there would render as a mirror.
OVERLAP = 0.005
_GAP = 0.02  # Spacings that whitewater keeps from a solid.


class Collider(NamedTuple):
    corners: Floats
    boxes: Floats
    frames: Floats  # (4, 3) its axes and its origin
    overlap: float  # negative for a sheet, which has no inside


class Colliders:
    def __init__(self, scene: Scene) -> None:
        self.units = Units(scene)
        self._solids = [each for each in list_solids(scene, self.units) if each.mesh]
        self._bvhs = [build_bvh(each.mesh) for each in self._solids if each.mesh]
        self._closed = [each.mesh.is_closed for each in self._solids if each.mesh]

    def on_frame(self, index: int, moves: Floats) -> list[Collider]:
        """On a frame counted from 0, on which the bodies have made these `moves`."""
        bodies, placed = iter(self.units.from_world @ moves @ self.units.to_world), []
        for solid, bvh, is_closed in zip(self._solids, self._bvhs, self._closed, strict=True):
            pose = solid.track.pose(index, 0.0) if solid.track else solid.pose
            if solid.mass:
                pose = next(bodies) @ solid.pose
            shape: Bvh = build_bvh(solid.deformer.on_frame(index)) if solid.deformer else bvh
            frames = frame_of(pose)
            placed.append(Collider(*shape, frames, OVERLAP if is_closed else -OVERLAP))
        return placed


@parallel
def mirror(solid: Collider, position: Floats, reach: float, image: Floats) -> None:
    """Each point's image behind the solid's nearest face, with 1 in the fourth lane if in reach."""
    corners, boxes, frames, _ = solid
    for i in prange(len(position)):
        local = to_local(frames, 0, double(load(position, i)))
        distance, closest, _face = nearest(corners, boxes, local, reach)
        if distance < math.inf:
            store(image, i, to_tank_axes(frames, 0, closest * 2.0 - local) + origin(frames, 0))
        image[i, 3] = distance < math.inf


@parallel
def press_onto(solid: Collider, anchors: Floats, vertices: Floats, walls: Floats) -> None:
    """Lay each vertex that the solid hides from its anchor on that face, and note the normal."""
    corners, boxes, frames, overlap = solid
    for i in prange(len(vertices)):
        anchor, at = to_local(frames, 0, load(anchors, i)), to_local(frames, 0, load(vertices, i))
        facing, is_hidden = at * 0.0, False
        for attempt in range(4):  # In a corner, one face hands it on to the next.
            share, normal = first_hit(corners, boxes, anchor, at)
            if share == math.inf:
                break
            facing, is_hidden = normal / length(normal), True
            hit = anchor + (at - anchor) * share
            at = hit if attempt == 3 else at + facing * (dot(hit - at, facing) + OVERLAP)
        if is_hidden:
            distance, closest, _face = nearest(corners, boxes, at, 0.5)
            at = (closest if distance < math.inf else at) - facing * overlap
            store(vertices, i, to_tank_axes(frames, 0, at) + origin(frames, 0))
            store(walls, i, to_tank_axes(frames, 0, facing))


@parallel
def stop_at(solid: Collider, before: Floats, start: Floats, end: Floats, velocity: Floats) -> None:
    """End each flight where it meets the solid, which has come from the frames `before`."""
    corners, boxes, frames, _ = solid
    for i in prange(len(start)):
        first, last = to_local(before, 0, load(start, i)), to_local(frames, 0, load(end, i))
        share, normal = first_hit(corners, boxes, first, last)
        if share < math.inf:
            at = first + (last - first) * max(share - _GAP / length(last - first), 0.0)
            store(end, i, to_tank_axes(frames, 0, at) + origin(frames, 0))
            facing, v_i = to_tank_axes(frames, 0, normal / length(normal)), load(velocity, i)
            store(velocity, i, (v_i - facing * min(dot(v_i, facing), 0.0)) * 0.5)
