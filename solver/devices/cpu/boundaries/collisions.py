"""Continuous collision detection (CCD): no particle crosses a surface, however thin or fast.

Pressure keeps the bulk half a spacing from walls, but it is too weak in a film or a lone drop, and
too late for a jet. So each particle's path is also tested against the triangles, in each solid's
own frame. A particle pinched between two solids is moved out sideways.
"""

import math
from typing import NamedTuple

import numpy as np

from ....definitions.arrays import Flags, Floats, Ints
from ....definitions.parameters import (
    CLEAR_PATH,
    COLLISION_ITERATIONS,
    ESCAPE_SPIRAL,
    ESCAPE_TRIES,
    MAX_PATH,
    SKIN,
    SKIN_THRESHOLD,
)
from ....geometry.bvh import first_hit, nearest, overlaps
from ....geometry.sampling import GOLDEN_ANGLE
from ....model.materials import INVERSE_MASS
from ....numerics.simd.access import load, store
from ....numerics.simd.compiler import (
    chunk,
    chunks,
    helper,
    parallel,
    prange,
    routine,
    serial,
    signed,
)
from ....numerics.simd.vectors import WIDTH, Vec, cross, dot, double, length, maximum, minimum, vec
from ....solids.boundaries import Boundaries
from ....solids.bvhs import bvh_of, nearest_surface
from ....solids.placement import (
    BLOCK,
    TANK,
    Motion,
    bounds_of,
    list_nearby,
    origin,
    pose_at,
    to_local,
    to_tank_axes,
    velocity_at,
)
from ....solids.samples import candidate_key
from .coupling import exchange_impulse, of_fluid
from .separating_planes import PLANES_SIZE, find_planes, is_separated

_CLEAR, _PINCHED = -1, -2


class SweptSolids(NamedTuple):
    """The solids over one step."""

    corners: Floats  # `SolidBvhs`, spread out because parallel loops take no nested tuples
    boxes: Floats
    first_leaf: Ints
    deforms: Flags
    corner_velocity: Floats
    corner: Floats  # of `Samples`, to tell where no surface is near
    grid: Ints
    hashed: Flags
    dt: float
    before: Floats  # poses, as in `Placement`
    after: Floats
    bounds: Floats  # (2s, 3) boxes round both placements
    room: Floats  # (1, 3) half the tank, less the skin


def swept_between(
    before: Motion, after: Motion, boundaries: Boundaries, half_tank: Floats, dt: float
) -> SweptSolids:
    bounds = _swept_boxes(before.boxes, after.boxes)
    samples = boundaries.samples
    cells = samples.corner, samples.grid, samples.hashed
    return SweptSolids(
        *boundaries.bvhs, *cells, dt, before.poses, after.poses, bounds, half_tank[None] - SKIN
    )


@serial
def _swept_boxes(before: Floats, after: Floats) -> Floats:
    """The boxes (2s, 3) round two placements' own, and the skin."""
    bounds = np.empty(before.shape)
    for low in range(0, len(bounds), 2):
        store(bounds, low, minimum(load(before, low), load(after, low)) - SKIN)
        store(bounds, low + 1, maximum(load(before, low + 1), load(after, low + 1)) + SKIN)
    return bounds


def resolve_collisions(
    swept: SweptSolids,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    fluid: Floats,
) -> None:
    """Change the `target` positions (n, 4) to ones that can be reached, and stop what hits."""
    hit, normals = np.empty(len(position), np.int32), np.empty_like(position)
    if _resolve(swept, position, target, velocity, motion, hit, normals):
        _resolve_rest(swept, position, target, velocity, motion, hit, normals, fluid)


@routine
def _deforming_velocity(swept: SweptSolids, solid: int, point: Vec) -> Vec:
    """The velocity that a solid's deforming gives its surface near a point."""
    if not swept.deforms[solid]:
        return point * 0.0
    return nearest_surface(swept, solid, point, MAX_PATH)[2]


@routine
def _local_start(swept: SweptSolids, solid: int, point: Vec) -> Vec:
    """A path's start in a solid's own frame, carried along as the solid deforms over the step."""
    local = to_local(pose_at(swept.before, solid), point)
    return local + _deforming_velocity(swept, solid, point) * swept.dt


@routine
def _push_out(corners: Floats, boxes: Floats, start: Vec, end: Vec) -> Vec:
    """The move that takes a path's end out of one solid's skin, on its start's side."""
    reach = max(length(end - start), SKIN_THRESHOLD * SKIN)
    distance, closest, _ = nearest(corners, boxes, end, reach)
    if distance <= length(end - start):
        share, normal = first_hit(corners, boxes, start, end)
        if share <= 1:
            return normal * (SKIN + (1 - share) * dot(start - end, normal))
    if 0 < distance < SKIN_THRESHOLD * SKIN:
        return (end - closest) * (SKIN / distance - 1)
    return end * 0.0


@routine
def _slide(swept: SweptSolids, nearby: Ints, start: Vec, end: Vec) -> tuple[Vec, int, Vec]:
    """Where a path ends, the solid that last pushed it (or _CLEAR or _PINCHED), and the normal."""
    room, hit, normal = load(swept.room, 0), _CLEAR, vec(0.0, 0.0, 1.0)
    for _ in range(COLLISION_ITERATIONS):
        end, pushed = minimum(maximum(end, room * -1.0), room), False
        for solid in nearby:
            if overlaps(swept.bounds, solid, minimum(start, end), maximum(start, end)):
                corners, boxes = bvh_of(swept, solid)
                path = _local_start(swept, solid, start), to_local(pose_at(swept.after, solid), end)
                push = to_tank_axes(
                    pose_at(swept.after, solid), _push_out(corners, boxes, path[0], path[1])
                )
                if dot(push, push) > 0:
                    end, hit, normal, pushed = end + push, solid, push / length(push), True
        if not pushed:
            return end, hit, normal
    return end, _PINCHED, normal


@helper
def _may_meet(swept: SweptSolids, nearby: Ints, solids: int, start: Vec, end: Vec) -> bool:
    """A short path cannot, if no sample reaches either of its ends."""
    for each in range(solids):
        solid = nearby[each]
        if overlaps(swept.bounds, solid, minimum(start, end), maximum(start, end)):
            a, b = (
                to_local(pose_at(swept.before, solid), start),
                to_local(pose_at(swept.after, solid), end),
            )
            if swept.deforms[solid] or dot(a - b, a - b) > CLEAR_PATH**2:
                return True
            if max(candidate_key(swept, solid, a), candidate_key(swept, solid, b)) >= 0:
                return True
    return False


@helper
def _path_bounds(starts: Floats, targets: Floats, room: Vec) -> tuple[Vec, Vec]:
    """A path ends at its target, or at the tank's wall."""
    (low, high), (least, most) = bounds_of(starts), bounds_of(targets)
    return minimum(low, minimum(least, room)), maximum(high, maximum(most, room * -1.0))


@helper
def _inelastic_hit(
    motion: Motion, solid: int, point: Vec, normal: Vec, velocity: Vec, inverse_mass: float
) -> Vec:
    """A particle's velocity after it hits a solid without bouncing."""
    closing = dot(velocity_at(motion.poses, motion.velocity, solid, point) - velocity, normal)
    return velocity + exchange_impulse(
        motion, solid, point, normal * -1.0, max(closing, 0.0), inverse_mass
    )


@helper
def _stopped_by_wall(x: float, v: float, room: float) -> float:
    return 0.0 if abs(x) >= room and x * v > 0 else v


@parallel
def _resolve(
    swept: SweptSolids,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    hit: Ints,
    normals: Floats,
) -> int:
    unfinished = 0
    for turn in prange(chunks(len(position))):
        nearby = np.empty(len(swept.bounds) // 2, np.int64)
        scratch = nearby, np.empty(WIDTH, np.int64), np.empty(PLANES_SIZE, np.float32)
        unfinished += _resolve_chunk(
            signed(turn), swept, position, target, velocity, motion, hit, normals, *scratch
        )
    return unfinished


@routine
def _resolve_chunk(
    turn: int,
    swept: SweptSolids,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    hit: Ints,
    normals: Floats,
    nearby: Ints,
    faces: Ints,
    planes: Floats,
) -> int:
    """Returns how many particles were pinched or hit a body; `_resolve_rest` sees to those."""
    (first, last), room = chunk(turn, len(position)), load(swept.room, 0)
    solids = unfinished = 0
    low, has_planes = room, False
    for i in range(first, last):
        if i % BLOCK == 0:
            solids = list_nearby(swept.bounds, position[i : i + BLOCK], MAX_PATH, nearby)
            if solids:
                low, high = _path_bounds(position[i : i + BLOCK], target[i : i + BLOCK], room)
                has_planes = find_planes(swept, nearby[:solids], low, high, faces, planes)
        end = minimum(maximum(double(load(target, i)), room * -1.0), room)
        v, solid = double(load(velocity, i)), _CLEAR
        start = double(load(position, i))
        is_clear = not solids or (has_planes and is_separated(planes, start - low, end - low))
        if not is_clear and _may_meet(swept, nearby, solids, start, end):
            end, solid, normal = _slide(swept, nearby[:solids], start, end)
            if solid > TANK and not motion.inverse_mass[solid]:
                deforming = _deforming_velocity(swept, solid, end)
                v = _inelastic_hit(motion, solid, end, normal, v - deforming, 1.0) + deforming
                solid = _CLEAR
            store(normals, i, normal)
        store(target, i, end)
        velocity[i, 0] = _stopped_by_wall(end.x, v.x, room.x)
        velocity[i, 1] = _stopped_by_wall(end.y, v.y, room.y)
        velocity[i, 2] = _stopped_by_wall(end.z, v.z, room.z)
        hit[i] = solid
        unfinished += solid != _CLEAR
    return unfinished


@serial
def _resolve_rest(
    swept: SweptSolids,
    position: Floats,
    target: Floats,
    velocity: Floats,
    motion: Motion,
    hit: Ints,
    normals: Floats,
    fluid: Floats,
) -> None:
    everything = np.arange(1, len(swept.bounds) // 2)
    for i in range(len(position)):
        if hit[i] == _CLEAR or not of_fluid(fluid, i, INVERSE_MASS):
            continue
        start, normal = double(load(position, i)), double(load(normals, i))
        if hit[i] == _PINCHED:
            store(target, i, _escape(swept, everything, start, normal))
            store(velocity, i, load(velocity, i) - normal * dot(load(velocity, i), normal))
        else:
            v_i, inverse_mass = double(load(velocity, i)), of_fluid(fluid, i, INVERSE_MASS)
            store(velocity, i, _inelastic_hit(motion, hit[i], start, normal, v_i, inverse_mass))


@routine
def _escape(swept: SweptSolids, solids: Ints, start: Vec, normal: Vec) -> Vec:
    """The nearest free place that a pinched particle has a clear path to, along the gap."""
    east = cross(normal, vec(1.0, 0, 0) if abs(normal.x) < 0.7 else vec(0.0, 1, 0))
    east /= length(east)
    north, room = cross(normal, east), load(swept.room, 0)
    for attempt in range(ESCAPE_TRIES):
        angle = GOLDEN_ANGLE * attempt
        radius = ESCAPE_SPIRAL[0] * attempt * (1 + attempt * attempt / ESCAPE_SPIRAL[1])
        # The rise lets a particle leave a groove or a pocket, which have no gap to follow.
        direction = east * math.cos(angle) + north * math.sin(angle) + normal * (attempt % 3 - 1.0)
        spot = minimum(maximum(start + direction * radius, room * -1.0), room)
        if _is_path_clear(swept, solids, start, spot):
            end, hit, _ = _slide(swept, solids, spot, spot)
            if hit != _PINCHED:
                return end
    return _carried(swept, solids, start)


@routine
def _is_path_clear(swept: SweptSolids, solids: Ints, start: Vec, end: Vec) -> bool:
    """Whether it was, before the solids moved."""
    for solid in solids:
        if overlaps(swept.bounds, solid, minimum(start, end), maximum(start, end)):
            corners, boxes = bvh_of(swept, solid)
            path = _local_start(swept, solid, start), _local_start(swept, solid, end)
            if first_hit(corners, boxes, path[0], path[1])[0] <= 1:
                return False
    return True


@routine
def _carried(swept: SweptSolids, solids: Ints, start: Vec) -> Vec:
    """A particle with no way out rides with the nearest solid."""
    end, least, room = start, 1.0, load(swept.room, 0)
    for solid in solids:
        corners, boxes = bvh_of(swept, solid)
        local = _local_start(swept, solid, start)
        distance = nearest(corners, boxes, local, least)[0]
        if distance < least:
            end = origin(swept.after, solid) + to_tank_axes(pose_at(swept.after, solid), local)
            least = distance
    return minimum(maximum(end, room * -1.0), room)
