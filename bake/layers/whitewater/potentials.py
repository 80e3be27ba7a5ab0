"""The potentials for whitewater, which say where air is mixed in. Each is from 0 to 1."""

import math
from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.bvh import nearest
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import dot, length
from ....solver.settings import DomainSettings
from ....solver.solids.placement import origin, pose_at, to_local, to_tank_axes
from ...scales import Scales
from ..colliders import Collider, may_reach
from ..liquid import FrameLiquid, lengths, ramp, ramps
from ..surface.nearby import interpolated, table_of
from .free_surface import FreeSurface

# Each cause starts at the first speed, in `Scales.aeration_speed`, and is full at the second.
_CHURNING = (0.45, 1.5)  # The vorticity times a spacing.
_RUSHING = (1.5, 4.5)  # Past a solid, or of a crest.
_RAGGED = (0.7, 0.55)  # Densities.
_ALONE = (0.55, 0.4)  # Densities.
_SHALLOW, _BESIDE = 3.0, 1.6  # Spacings above a bed, and from a side, that rushing whitens.
_NEAR = 4.0  # Spacings within which a solid's own amount holds.


class Solids(NamedTuple):
    now: list[Collider]
    before: list[Collider]  # on the frame before
    amounts: list[float]


class Surroundings(NamedTuple):
    """What a frame's whitewater is born from."""

    liquid: FrameLiquid
    surface: FreeSurface
    amounts: Floats  # (n,) how much each particle makes
    settings: DomainSettings
    scales: Scales
    dt: float  # s since the frame before


def surface_potential(around: Surroundings, solids: Solids) -> Floats:
    """Return the air (f,) that is taken in by churning, on ragged crests, and past solids."""
    liquid, surface, amounts, _, scales, dt = around
    units = liquid.units
    unit = scales.aeration_speed
    fast = ramps(lengths(surface.velocity) / unit, *_RUSHING)
    # The density counts only where the liquid is fast.
    rows = np.flatnonzero((fast > 0) | (amounts != 1).any())
    density, amount = np.ones((2, len(fast)))
    if len(rows):
        table = table_of([liquid.density, amounts])
        values = interpolated(liquid.grid, table, surface.position.take(rows, axis=0))
        density[rows], amount[rows] = values.T[:2]
    axis = np.abs(units.gravity.up).argmax()
    height = units.half_tank[axis] + surface.position[:, axis] * np.sign(units.gravity.up[axis])
    rushing = fast * ramps(height, _SHALLOW, 1)
    motion = surface.position, surface.velocity, units.gravity.up[None], dt, unit
    for now, before, own in zip(*solids, strict=True):
        _rush_past(now, before.poses, own, motion, rushing, amount)
    churning = ramps(surface.vorticity / max(unit, scales.fall_speed), *_CHURNING)
    potential = (churning + rushing + fast * ramps(density, *_RAGGED)).clip(0, 1)
    return potential * amount * scales.runniness


def mist_potential(around: Surroundings) -> tuple[Ints, Floats]:
    """Return the particles that shed spray, which they do while they fly alone, and how much."""
    liquid, _, amounts, _, scales, _ = around
    rows = np.flatnonzero(liquid.density < _ALONE[0])
    fast = ramps(lengths(liquid.velocity[rows]) / scales.aeration_speed, *_RUSHING)
    mist = fast * ramps(liquid.density[rows], *_ALONE) * amounts[rows] * scales.breakup
    return rows[mist > 0], mist[mist > 0]


@parallel
def _rush_past(
    solid: Collider, before: Floats, own_amount: float, motion: Any, rushing: Floats, amount: Floats
) -> None:
    """Raise `rushing` (f,) by the vertices' speed past a solid, and scale `amount` by its own.

    The speed is |v − (x − x′) / dt| / `unit`, where the solid has carried x′ to the vertex x.
    """
    corners, boxes, poses, _ = solid
    position, velocity, up, dt, unit = motion
    farthest = _SHALLOW if own_amount == 1 else 2 * _NEAR
    for i in prange(len(position)):
        at = load(position, i)
        pose = pose_at(poses, 0)
        local = to_local(pose, at)
        if not may_reach(boxes, local, local, farthest):
            continue
        distance, closest, _face = nearest(corners, boxes, local, farthest)
        if distance < math.inf:
            earlier = to_tank_axes(pose_at(before, 0), local) + origin(before, 0)
            speed = length(load(velocity, i) - (at - earlier) / dt) / unit
            above = dot(to_tank_axes(pose, local - closest), load(up, 0)) / (distance + 1e-9)
            reach = _BESIDE + (_SHALLOW - _BESIDE) * max(above, 0.0)
            here = ramp(speed, _RUSHING[0], _RUSHING[1]) * ramp(distance, reach, 0.4 * reach)
            rushing[i] = max(rushing[i], here)
            amount[i] *= 1 + (own_amount - 1) * ramp(distance, 2 * _NEAR, _NEAR)
