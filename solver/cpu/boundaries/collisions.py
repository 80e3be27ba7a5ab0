"""The guarantee that no particle crosses a surface, however thin or fast.

Pressure keeps the bulk half a spacing from walls, but it is too weak in a film or a lone drop, and
too late for a jet. So each particle's path is also tested against the triangles, in each solid's
own frame. A particle pinched between two solids is moved out sideways.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...geometry.bvh import first_hit, nearest
from ...simd.access import load, store
from ...simd.compiler import chunk, chunks, helper, parallel, prange, routine, serial, signed
from ...simd.vectors import Vec, cross, dot, double, length, maximum, minimum, vec
from ...solids.bvhs import touch, tree_of
from ...solids.placement import (
    BLOCK,
    TANK,
    list_nearby,
    origin,
    overlaps,
    to_local,
    turned,
    velocity_at,
)
from .coupling import Motion, exchange

# Wide enough that a lone particle is pinched out before its pressure could carry a body.
SKIN = 0.38
_ROUNDS = 6
_LONGEST_PATH = 4.0  # Steps are cut so that none moves a particle nearly as far.
_CLEAR, _PINCHED = -1, -2


class Barrier(NamedTuple):
    """The solids over one step."""

    corners: Floats  # a `Forest`, spread out because parallel loops take no nested tuples
    boxes: Floats
    first_leaf: Ints
    deforms: Flags
    drift: Floats
    dt: float
    before: Floats  # frames, as in `Placement`
    after: Floats
    swept: Floats  # (2s, 3) boxes round both placements
    room: Floats  # (1, 3) half the tank, less the skin


@serial
def swept_boxes(before: Floats, after: Floats) -> Floats:
    """The boxes (2s, 3) round two placements' own, and the skin."""
    swept = np.empty(before.shape)
    for low in range(0, len(swept), 2):
        store(swept, low, minimum(load(before, low), load(after, low)) - SKIN)
        store(swept, low + 1, maximum(load(before, low + 1), load(after, low + 1)) + SKIN)
    return swept


def hold_back(
    barrier: Barrier, position: Floats, target: Floats, velocity: Floats, motion: Motion
) -> None:
    """Change the `target` positions (n, 4) to ones that can be reached, and stop what hits."""
    struck, normals = np.empty(len(position), np.int32), np.empty_like(position)
    if _hold_back(barrier, position, target, velocity, motion, struck, normals):
        _finish(barrier, position, target, velocity, motion, struck, normals)


@routine
def _drift(barrier: Barrier, solid: int, point: Vec) -> Vec:
    """The velocity that a solid's deforming gives its surface near a point."""
    return touch(barrier, solid, point, _LONGEST_PATH)[2] if barrier.deforms[solid] else point * 0.0


@routine
def _as_before(barrier: Barrier, solid: int, point: Vec) -> Vec:
    """Where a point lies in a solid's tree, if it keeps the place that it had before the step."""
    return to_local(barrier.before, solid, point) + _drift(barrier, solid, point) * barrier.dt


@routine
def _push_out(corners: Floats, boxes: Floats, start: Vec, end: Vec) -> Vec:
    """The move that takes a path's end out of one solid's skin, on its start's side."""
    distance, foot, _ = nearest(corners, boxes, end, max(length(end - start), 0.98 * SKIN))
    if distance <= length(end - start):
        share, normal = first_hit(corners, boxes, start, end)
        if share <= 1:
            return normal * (SKIN + (1 - share) * dot(start - end, normal))
    if 0 < distance < 0.98 * SKIN:
        return (end - foot) * (SKIN / distance - 1)
    return end * 0.0


@routine
def _slide(barrier: Barrier, nearby: Ints, start: Vec, end: Vec) -> tuple[Vec, int, Vec]:
    """Where a path ends, the solid that last pushed it (or _CLEAR or _PINCHED), and the normal."""
    room, struck, normal = load(barrier.room, 0), _CLEAR, vec(0.0, 0.0, 1.0)
    for _ in range(_ROUNDS):
        end, pushed = minimum(maximum(end, room * -1.0), room), False
        for solid in nearby:
            if overlaps(barrier.swept, solid, minimum(start, end), maximum(start, end)):
                corners, boxes = tree_of(barrier, solid)
                path = _as_before(barrier, solid, start), to_local(barrier.after, solid, end)
                push = turned(barrier.after, solid, _push_out(corners, boxes, path[0], path[1]))
                if dot(push, push) > 0:
                    end, struck, normal, pushed = end + push, solid, push / length(push), True
        if not pushed:
            return end, struck, normal
    return end, _PINCHED, normal


@helper
def _may_meet(swept: Floats, nearby: Ints, solids: int, start: Vec, end: Vec) -> bool:
    met = False
    for each in range(solids):
        met |= overlaps(swept, nearby[each], minimum(start, end), maximum(start, end))
    return met


@helper
def _stop(motion: Motion, solid: int, point: Vec, normal: Vec, velocity: Vec) -> Vec:
    """A particle's velocity after it hits a solid without bouncing."""
    closing = dot(velocity_at(motion.frames, motion.velocity, solid, point) - velocity, normal)
    return velocity + exchange(motion, solid, point, normal * -1.0, max(closing, 0.0))


@helper
def _stopped_by_wall(x: float, v: float, room: float) -> float:
    return 0.0 if abs(x) >= room and x * v > 0 else v


@parallel
def _hold_back(
    barrier: Barrier,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    struck: Ints,
    normals: Floats,
) -> int:
    unfinished = 0
    for turn in prange(chunks(len(position))):
        nearby = np.empty(len(barrier.swept) // 2, np.int64)
        unfinished += _hold_chunk(
            signed(turn), barrier, position, target, velocity, motion, struck, normals, nearby
        )
    return unfinished


@routine
def _hold_chunk(
    turn: int,
    barrier: Barrier,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    struck: Ints,
    normals: Floats,
    nearby: Ints,
) -> int:
    """Returns how many particles were pinched or hit a body; `_finish` sees to those."""
    (first, last), room = chunk(turn, len(position)), load(barrier.room, 0)
    solids = unfinished = 0
    for i in range(first, last):
        if i % BLOCK == 0:
            solids = list_nearby(barrier.swept, position[i : i + BLOCK], _LONGEST_PATH, nearby)
        end = minimum(maximum(double(load(target, i)), room * -1.0), room)
        v, solid = double(load(velocity, i)), _CLEAR
        if solids and _may_meet(barrier.swept, nearby, solids, load(position, i), end):
            start = double(load(position, i))
            end, solid, normal = _slide(barrier, nearby[:solids], start, end)
            if solid > TANK and not motion.lightness[solid]:
                drift = _drift(barrier, solid, end)
                v, solid = _stop(motion, solid, end, normal, v - drift) + drift, _CLEAR
            store(normals, i, normal)
        store(target, i, end)
        velocity[i, 0] = _stopped_by_wall(end.x, v.x, room.x)
        velocity[i, 1] = _stopped_by_wall(end.y, v.y, room.y)
        velocity[i, 2] = _stopped_by_wall(end.z, v.z, room.z)
        struck[i] = solid
        unfinished += solid != _CLEAR
    return unfinished


@serial
def _finish(
    barrier: Barrier,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    struck: Ints,
    normals: Floats,
) -> None:
    everything = np.arange(1, len(barrier.swept) // 2)
    for i in range(len(position)):
        if struck[i] == _CLEAR:
            continue
        start, normal = double(load(position, i)), double(load(normals, i))
        if struck[i] == _PINCHED:
            store(target, i, _escape(barrier, everything, start, normal))
            store(velocity, i, load(velocity, i) - normal * dot(load(velocity, i), normal))
        else:
            store(velocity, i, _stop(motion, struck[i], start, normal, double(load(velocity, i))))


@routine
def _escape(barrier: Barrier, solids: Ints, start: Vec, normal: Vec) -> Vec:
    """The nearest free place that a pinched particle has a clear way to, along the gap."""
    east = cross(normal, vec(1.0, 0, 0) if abs(normal.x) < 0.7 else vec(0.0, 1, 0))
    east /= length(east)
    north, room = cross(normal, east), load(barrier.room, 0)
    for attempt in range(400):
        angle, radius = 2.399963229728653 * attempt, 0.05 * attempt * (1 + attempt * attempt / 2e4)
        # The rise lets a particle leave a groove or a pocket, which have no gap to follow.
        way = east * math.cos(angle) + north * math.sin(angle) + normal * (attempt % 3 - 1.0)
        spot = minimum(maximum(start + way * radius, room * -1.0), room)
        if _is_open(barrier, solids, start, spot):
            end, struck, _ = _slide(barrier, solids, spot, spot)
            if struck != _PINCHED:
                return end
    return _carried(barrier, solids, start)


@routine
def _is_open(barrier: Barrier, solids: Ints, start: Vec, end: Vec) -> bool:
    """Whether the way was clear before the solids moved."""
    for solid in solids:
        if overlaps(barrier.swept, solid, minimum(start, end), maximum(start, end)):
            corners, boxes = tree_of(barrier, solid)
            path = _as_before(barrier, solid, start), _as_before(barrier, solid, end)
            if first_hit(corners, boxes, path[0], path[1])[0] <= 1:
                return False
    return True


@routine
def _carried(barrier: Barrier, solids: Ints, start: Vec) -> Vec:
    """A particle with no way out rides with the nearest solid."""
    end, least, room = start, 1.0, load(barrier.room, 0)
    for solid in solids:
        corners, boxes = tree_of(barrier, solid)
        local = _as_before(barrier, solid, start)
        distance = nearest(corners, boxes, local, least)[0]
        if distance < least:
            end, least = (
                origin(barrier.after, solid) + turned(barrier.after, solid, local),
                distance,
            )
    return minimum(maximum(end, room * -1.0), room)
