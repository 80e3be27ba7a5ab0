"""Where air is mixed in: in churning, on ragged crests, and where liquid rushes past a solid."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.geometry.bvh import nearest
from ....solver.numerics.simd.access import load
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import dot, length
from ....solver.solids.placement import origin, pose_at, to_local, to_tank_axes
from ..colliders import Collider
from ..liquid import FrameLiquid, interpolated, ramp, ramps
from ..scales import Scales
from .free_surface import FreeSurface

# Speeds, in `Scales.aeration_speed`, at which each source starts, and is at its fullest.
_CHURNING = (0.45, 1.5)  # The vorticity times a spacing.
_RUSHING = (1.5, 4.5)  # Past a solid, or of a crest.
_RAGGED = (0.7, 0.55)  # Densities.
_SHALLOW, _BESIDE = 3.0, 1.6  # Spacings above a bed, and from a side, that rushing whitens.
_NEAR = 4.0  # Spacings within which a solid's own amount holds.


class Solids(NamedTuple):
    now: list[Collider]
    before: list[Collider]  # on the frame before
    amounts: list[float]


def surface_sources(
    surface: FreeSurface,
    liquid: FrameLiquid,
    amounts: Floats,
    solids: Solids,
    scales: Scales,
    dt: float,
) -> Floats:
    """At each free vertex, from 0 to 1, times the `amounts` of the particles and solids near it."""
    units, unit = liquid.units, scales.aeration_speed
    density, amount = interpolated(liquid.grid, [liquid.density, amounts], surface.position)
    fast = ramps(np.linalg.norm(surface.velocity, axis=1) / unit, *_RUSHING)
    axis = np.abs(units.gravity.up).argmax()
    height = units.half_tank[axis] + surface.position[:, axis] * np.sign(units.gravity.up[axis])
    rushing, amount = fast * ramps(height, _SHALLOW, 1), amount.astype(float)
    motion = surface.position, surface.velocity, units.gravity.up[None], dt, unit
    for now, before, own in zip(*solids, strict=True):
        _rush_past(now, before.frames, own, *motion, rushing, amount)
    churning = ramps(surface.vorticity / max(unit, scales.fall_speed), *_CHURNING)
    source = (churning + rushing + fast * ramps(density, *_RAGGED)).clip(0, 1)
    return np.asarray(source * amount * scales.runniness)


def mist_sources(liquid: FrameLiquid, amounts: Floats, scales: Scales) -> Floats:
    """At each particle, from 0 to 1: those that fly alone shed spray."""
    fast = ramps(np.linalg.norm(liquid.velocity, axis=1) / scales.aeration_speed, *_RUSHING)
    return np.asarray(fast * ramps(liquid.density, 0.55, 0.4) * amounts * scales.breakup)


@parallel
def _rush_past(
    solid: Collider,
    before: Floats,
    own_amount: float,
    position: Floats,
    velocity: Floats,
    up: Floats,
    dt: float,
    unit: float,
    rushing: Floats,
    amount: Floats,
) -> None:
    corners, boxes, frames, _ = solid
    for i in prange(len(position)):
        at = load(position, i)
        local = to_local(pose_at(frames, 0), at)
        distance, closest, _face = nearest(
            corners, boxes, local, _SHALLOW if own_amount == 1 else 2 * _NEAR
        )
        if distance < math.inf:
            earlier = to_tank_axes(pose_at(before, 0), local) + origin(before, 0)
            speed = length(load(velocity, i) - (at - earlier) / dt) / unit
            above = dot(to_tank_axes(pose_at(frames, 0), local - closest), load(up, 0)) / (
                distance + 1e-9
            )
            reach = _BESIDE + (_SHALLOW - _BESIDE) * max(above, 0.0)
            here = ramp(speed, _RUSHING[0], _RUSHING[1]) * ramp(distance, reach, 0.4 * reach)
            rushing[i] = max(rushing[i], here)
            amount[i] *= 1 + (own_amount - 1) * ramp(distance, 2 * _NEAR, _NEAR)
