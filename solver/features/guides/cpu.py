"""Guides, which draw the liquid's velocity to their own."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, load_lanes, store
from ...numerics.simd.compiler import helper, parallel, prange
from ...numerics.simd.vectors import WIDTH, Lanes, Vec, double, lane_of, vec, zero_lanes
from ...solids.placement import pose_at, to_local, to_tank_axes, velocity_at
from .conditions import GuideField, GuideNodes


def apply(step: Step) -> None:
    particles, ghost = step.particles, step.materials.ghost or np.iinfo(np.uint32).max
    for guide in step.given(GuideField):
        _apply(*guide, step.dt, ghost, particles.source, particles.position, particles.velocity)


@helper
def _interpolated(nodes: GuideNodes, local: Vec) -> Lanes:
    at, sums = (local - load(nodes.corner, 0)) / nodes.pitch, zero_lanes()
    if 0 <= at.x < nodes.nx - 1 and 0 <= at.y < nodes.ny - 1 and 0 <= at.z < nodes.nz - 1:
        for corner in range(8):
            i, j, k = (
                int(at.x) + (corner >> 2),
                int(at.y) + (corner >> 1 & 1),
                int(at.z) + (corner & 1),
            )
            share = (1 - abs(at.x - i)) * (1 - abs(at.y - j)) * (1 - abs(at.z - k))
            sums += load_lanes(nodes.values, WIDTH * ((i * nodes.ny + j) * nodes.nz + k)) * share
    return sums


@parallel
def _apply(
    nodes: GuideNodes,
    frames: Floats,
    motion: Floats,
    lift: Floats,
    flow: float,
    pull: float,
    rate: float,
    dt: float,
    ghost: int,
    source: Ints,
    position: Floats,
    velocity: Floats,
) -> None:
    """dv/dt = w·(σ·(u − v) + lift), implicitly, for the rate σ and the nodes' weight w.

    u is the guide's own velocity, and the nodes' flow and pull at their speeds (after the velocity
    force of Thürey et al. 2006, Detail-preserving fluid control). In spacings and seconds.
    """
    for i in prange(len(position)):
        x_i = double(load(position, i))
        found = _interpolated(nodes, to_local(pose_at(frames, 0), x_i))
        weight = lane_of(found, 3)
        if weight > 0 and source[i] != ghost:
            along = vec(lane_of(found, 0), lane_of(found, 1), lane_of(found, 2))
            towards = vec(lane_of(found, 4), lane_of(found, 5), lane_of(found, 6))
            aim = to_tank_axes(pose_at(frames, 0), double(along) * flow + double(towards) * pull)
            aim += velocity_at(frames, motion, 0, x_i) * weight
            kick = (aim * rate + load(lift, 0) * weight) * dt
            store(velocity, i, (kick + load(velocity, i)) / (1 + rate * weight * dt))
