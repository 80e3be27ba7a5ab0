"""Keeping drops out of the tank's walls and the solids."""

import math

import numpy as np

from .....solver.definitions.arrays import Floats
from .....solver.geometry.bvh import list_faces, nearest
from .....solver.numerics.simd.access import load, store
from .....solver.numerics.simd.compiler import helper, parallel, prange, routine, serial
from .....solver.numerics.simd.vectors import Vec, absolute, clamped, maximum, vec
from .....solver.solids.placement import pose_at, to_local, to_tank_axes
from ...colliders import CLEARANCE, Collider
from .ellipsoids import Drops, distance_to_face, extent, unflattened

# Spacings under a drop that rests on a wall. What is more than the clearance lets the wall curve.
RESTING = CLEARANCE + 0.02


def push_off_walls(drops: Drops, solids: list[Collider], half_tank: Floats) -> None:
    for solid in solids:
        _push_off_solid(drops, solid)
    _push_into_tank(drops, half_tank)


def shrink_off_walls(drops: Drops, solids: list[Collider], half_tank: Floats) -> None:
    """Shrink the drops until each keeps the clearance from every wall."""
    for solid in solids:
        _shrink_off_solid(drops, solid)
    _shrink_into_tank(drops, half_tank)


@helper
def _half_box(drops: Drops, i: int) -> Vec:
    """Return how far a drop reaches along each of the tank's axes."""
    x, y, z = vec(1.0, 0.0, 0.0), vec(0.0, 1.0, 0.0), vec(0.0, 0.0, 1.0)
    return vec(extent(drops, i, x), extent(drops, i, y), extent(drops, i, z))


@serial
def _push_into_tank(drops: Drops, half: Floats) -> None:
    for i in range(len(drops.radius)):
        room = vec(half[0], half[1], half[2]) - _half_box(drops, i) - RESTING
        room = maximum(room, 0.0)
        store(drops.centre, i, clamped(load(drops.centre, i), -room, room))


@serial
def _shrink_into_tank(drops: Drops, half: Floats) -> None:
    for i in range(len(drops.radius)):
        room = vec(half[0], half[1], half[2]) - absolute(load(drops.centre, i)) - CLEARANCE
        fits = room / (_half_box(drops, i) + 1e-30)
        drops.radius[i] *= max(min(fits.x, fits.y, fits.z, 1.0), 0.0)


@parallel
def _push_off_solid(drops: Drops, solid: Collider) -> None:
    for i in prange(len(drops.radius)):
        _push_off(drops, i, solid)


@routine
def _push_off(drops: Drops, i: int, solid: Collider) -> None:
    """Move a drop away from the solid's nearest place, until it rests on the tangent plane."""
    pose = pose_at(solid.poses, 0)
    for _ in range(3):  # As many walls as meet in a corner.
        centre = load(drops.centre, i)
        local = to_local(pose, centre)
        reach = drops.radius[i] / math.sqrt(drops.height[i]) + RESTING
        distance, closest, _face = nearest(solid.corners, solid.boxes, local, reach)
        if not 0 < distance < math.inf:
            break
        away = to_tank_axes(pose, local - closest) / distance
        depth = extent(drops, i, away) + RESTING - distance
        if depth < 1e-9:
            break
        store(drops.centre, i, centre + away * depth)


@serial
def _shrink_off_solid(drops: Drops, solid: Collider) -> None:
    """Limit each radius to the distance of the faces, in the space where the drop is a ball.

    The clearance is taken off that distance, as the space stretches it: by up to 1/h.
    """
    corners, boxes, poses, _ = solid
    pose = pose_at(poses, 0)
    rows = np.empty(len(corners) // 3, np.int64)
    for i in range(len(drops.radius)):
        local = to_local(pose, load(drops.centre, i))
        normal = to_local(pose, pose.origin + load(drops.normal, i))
        height = drops.height[i]
        margin = CLEARANCE / height
        reach = (drops.radius[i] + margin) / math.sqrt(height)
        for k in range(list_faces(corners, boxes, local - reach, local + reach, rows)):
            a = unflattened(load(corners, rows[k]) - local, normal, height)
            b = unflattened(load(corners, rows[k] + 1) - local, normal, height)
            c = unflattened(load(corners, rows[k] + 2) - local, normal, height)
            drops.radius[i] = min(drops.radius[i], max(distance_to_face(a, b, c) - margin, 0.0))
