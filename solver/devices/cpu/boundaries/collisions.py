"""Continuous collision detection (CCD): no particle crosses a surface, however thin or fast.

Pressure keeps the bulk half a spacing from walls, but it is too weak in a film or a lone drop, and
too late for a jet. So each particle's path is also tested against the triangles, in each solid's
own coordinates. A particle pinched between two solids is moved out sideways.
"""

from typing import Any, NamedTuple

import numpy as np

from ....definitions.arrays import Flags, Floats, Ints
from ....definitions.parameters import (
    CLEAR_PATH,
    COLLISION_ITERATIONS,
    ESCAPE_TRIES,
    MAX_PATH,
    SKIN,
    SKIN_THRESHOLD,
)
from ....geometry.bvh import first_hit, nearest, overlaps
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
from ....numerics.simd.vectors import (
    WIDTH,
    Vec,
    clamped,
    dot,
    double,
    length,
    maximum,
    minimum,
    vec,
)
from ....solids.boundaries import Boundaries
from ....solids.bvhs import bvh_of, nearest_surface
from ....solids.placement import (
    BLOCK,
    TANK,
    Motion,
    bounds_of,
    list_nearby,
    pose_at,
    to_local,
    to_tank_axes,
    velocity_at,
)
from ....solids.samples import candidate_key
from ...formulas import escape_spot, push_from_hit, push_from_skin, stopped_by_tank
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
    before: Floats  # the poses, as in `Motion`
    after: Floats
    bounds: Floats  # (2s, 3) boxes round both placements
    room: Floats  # (1, 3) half the tank, less the skin


class _Paths(NamedTuple):
    start: Floats  # (n, 4)
    end: Floats  # (n, 4)
    velocity: Floats  # (n, 4)
    hit: Ints  # (n,) the body that each has hit, or _CLEAR or _PINCHED
    normal: Floats  # (n, 4) of that hit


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
    """Return the boxes (2s, 3) round two placements' own, and the skin."""
    bounds = np.empty(before.shape)
    for low in range(0, len(bounds), 2):
        store(bounds, low, minimum(load(before, low), load(after, low)) - SKIN)
        store(bounds, low + 1, maximum(load(before, low + 1), load(after, low + 1)) + SKIN)
    return bounds


def resolve_collisions(
    swept: SweptSolids, start: Floats, end: Floats, velocity: Floats, motion: Motion, fluid: Floats
) -> None:
    """Change the paths' ends (n, 4) to ones that can be reached, and stop what hits a solid."""
    paths = _Paths(start, end, velocity, np.empty(len(start), np.int32), np.empty_like(start))
    if _resolve(swept, paths, motion):
        _resolve_in_turn(swept, paths, motion, fluid)


@routine
def _deforming_velocity(swept: SweptSolids, solid: int, point: Vec) -> Vec:
    """Return the velocity that a solid's deforming gives its surface near a point."""
    if not swept.deforms[solid]:
        return point * 0.0
    return nearest_surface(swept, solid, point, MAX_PATH)[2]


@routine
def _local_start(swept: SweptSolids, solid: int, point: Vec) -> Vec:
    """Return a path's start in a solid's coordinates, carried along as the solid deforms."""
    local = to_local(pose_at(swept.before, solid), point)
    return local + _deforming_velocity(swept, solid, point) * swept.dt


@routine
def _push_out(corners: Floats, boxes: Floats, start: Vec, end: Vec) -> Vec:
    """Return the move that takes a path's end out of one solid's skin, on its start's side."""
    reach = max(length(end - start), SKIN_THRESHOLD * SKIN)
    distance, closest, _ = nearest(corners, boxes, end, reach)
    if distance <= length(end - start):
        share, normal = first_hit(corners, boxes, start, end)
        if share <= 1:
            return push_from_hit(start, end, share, normal)
    return push_from_skin(end, closest, distance)


@helper
def _is_near_path(swept: SweptSolids, solid: int, start: Vec, end: Vec) -> bool:
    return overlaps(swept.bounds, solid, minimum(start, end), maximum(start, end))


@routine
def _slide(swept: SweptSolids, nearby: Ints, start: Vec, end: Vec) -> tuple[Vec, int, Vec]:
    """Return where a path ends, the solid that last pushed it (or _CLEAR or _PINCHED), and how."""
    room = load(swept.room, 0)
    hit, normal = _CLEAR, vec(0.0, 0.0, 1.0)
    for _ in range(COLLISION_ITERATIONS):
        end = clamped(end, -room, room)
        is_pushed = False
        for solid in nearby:
            if _is_near_path(swept, solid, start, end):
                corners, boxes = bvh_of(swept, solid)
                pose = pose_at(swept.after, solid)
                local_start = _local_start(swept, solid, start)
                local_push = _push_out(corners, boxes, local_start, to_local(pose, end))
                push = to_tank_axes(pose, local_push)
                if dot(push, push) > 0:
                    end += push
                    hit, normal = solid, push / length(push)
                    is_pushed = True
        if not is_pushed:
            return end, hit, normal
    return end, _PINCHED, normal


@helper
def _may_meet(swept: SweptSolids, nearby: Ints, solids: int, start: Vec, end: Vec) -> bool:
    """Tell whether a path may meet one of the first `solids` that are `nearby`.

    A short path cannot meet a rigid solid if no sample reaches either of its ends.
    """
    for each in range(solids):
        solid = nearby[each]
        if _is_near_path(swept, solid, start, end):
            a = to_local(pose_at(swept.before, solid), start)
            b = to_local(pose_at(swept.after, solid), end)
            if swept.deforms[solid] or dot(a - b, a - b) > CLEAR_PATH**2:
                return True
            if max(candidate_key(swept, solid, a), candidate_key(swept, solid, b)) >= 0:
                return True
    return False


@helper
def _path_bounds(starts: Floats, targets: Floats, room: Vec) -> tuple[Vec, Vec]:
    """Bound some paths, each of which ends at its target or at the tank's wall."""
    (low, high), (least, most) = bounds_of(starts), bounds_of(targets)
    return minimum(low, minimum(least, room)), maximum(high, maximum(most, -room))


@helper
def _inelastic_hit(
    motion: Motion, solid: int, point: Vec, normal: Vec, velocity: Vec, inverse_mass: float
) -> Vec:
    """Return a particle's velocity after it hits a solid without bouncing."""
    closing = dot(velocity_at(motion.poses, motion.velocity, solid, point) - velocity, normal)
    closing = max(closing, 0.0)
    return velocity + exchange_impulse(motion, solid, point, -normal, closing, inverse_mass)


@parallel
def _resolve(swept: SweptSolids, paths: _Paths, motion: Motion) -> int:
    """Resolve what can be done in parallel, and count the particles left to `_resolve_in_turn`."""
    unfinished = 0
    for turn in prange(chunks(len(paths.start))):
        nearby = np.empty(len(swept.bounds) // 2, np.int64)
        lists = nearby, np.empty(WIDTH, np.int64), np.empty(PLANES_SIZE, np.float32)
        unfinished += _resolve_chunk(signed(turn), swept, paths, motion, lists)
    return unfinished


@routine
def _resolve_chunk(turn: int, swept: SweptSolids, paths: _Paths, motion: Motion, lists: Any) -> int:
    position, target, velocity, hit, normals = paths
    nearby, faces, planes = lists
    first, last = chunk(turn, len(position))
    low = room = load(swept.room, 0)
    solids = unfinished = 0
    has_planes = False
    for i in range(first, last):
        if i % BLOCK == 0:
            solids = list_nearby(swept.bounds, position[i : i + BLOCK], MAX_PATH, nearby)
            if solids:
                low, high = _path_bounds(position[i : i + BLOCK], target[i : i + BLOCK], room)
                has_planes = find_planes(swept, nearby[:solids], low, high, faces, planes)
        start, end = double(load(position, i)), clamped(double(load(target, i)), -room, room)
        v = double(load(velocity, i))
        solid = _CLEAR
        is_clear = not solids or (has_planes and is_separated(planes, start - low, end - low))
        if not is_clear and _may_meet(swept, nearby, solids, start, end):
            end, solid, normal = _slide(swept, nearby[:solids], start, end)
            if solid > TANK and not motion.inverse_mass[solid]:
                deforming = _deforming_velocity(swept, solid, end)
                v = _inelastic_hit(motion, solid, end, normal, v - deforming, 1.0) + deforming
                solid = _CLEAR
            store(normals, i, normal)
        store(target, i, end)
        store(velocity, i, stopped_by_tank(end, v, room))
        hit[i] = solid
        unfinished += solid != _CLEAR
    return unfinished


@serial
def _resolve_in_turn(swept: SweptSolids, paths: _Paths, motion: Motion, fluid: Floats) -> None:
    """Free the pinched particles, and let those that hit a body push it, one after another."""
    position, target, velocity, hit, normals = paths
    everything = np.arange(1, len(swept.bounds) // 2)
    for i in range(len(position)):
        if hit[i] == _CLEAR or not of_fluid(fluid, i, INVERSE_MASS):
            continue
        start = double(load(position, i))
        normal = double(load(normals, i))
        if hit[i] == _PINCHED:
            store(target, i, _escape(swept, everything, start, normal))
            store(velocity, i, load(velocity, i) - normal * dot(load(velocity, i), normal))
        else:
            v_i = double(load(velocity, i))
            inverse_mass = of_fluid(fluid, i, INVERSE_MASS)
            store(velocity, i, _inelastic_hit(motion, hit[i], start, normal, v_i, inverse_mass))


@routine
def _escape(swept: SweptSolids, solids: Ints, start: Vec, normal: Vec) -> Vec:
    """Find the nearest free place that a pinched particle has a clear path to, along the gap."""
    room = load(swept.room, 0)
    for attempt in range(ESCAPE_TRIES):
        spot = clamped(escape_spot(start, normal, attempt), -room, room)
        if _is_path_clear(swept, solids, start, spot):
            end, hit, _ = _slide(swept, solids, spot, spot)
            if hit != _PINCHED:
                return end
    return clamped(_carried(swept, solids, start), -room, room)


@routine
def _is_path_clear(swept: SweptSolids, solids: Ints, start: Vec, end: Vec) -> bool:
    """Tell whether a path met no solid, before the solids moved."""
    for solid in solids:
        if _is_near_path(swept, solid, start, end):
            corners, boxes = bvh_of(swept, solid)
            a, b = _local_start(swept, solid, start), _local_start(swept, solid, end)
            if first_hit(corners, boxes, a, b)[0] <= 1:
                return False
    return True


@routine
def _carried(swept: SweptSolids, solids: Ints, start: Vec) -> Vec:
    """Return where the nearest solid takes a particle that has no way out."""
    end, least = start, 1.0
    for solid in solids:
        corners, boxes = bvh_of(swept, solid)
        local = _local_start(swept, solid, start)
        distance = nearest(corners, boxes, local, least)[0]
        if distance < least:
            pose = pose_at(swept.after, solid)
            end, least = pose.origin + to_tank_axes(pose, local), distance
    return end
