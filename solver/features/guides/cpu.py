"""Guides, which draw the liquid's velocity to their own."""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import formula, parallel, prange
from ...numerics.simd.vectors import Vec, double, lane_of, vec
from ...numerics.trilinear import Grid, grid_cell, interpolated_lanes, is_in_grid
from ...solids.placement import Pose, pose_at, to_local, to_tank_axes, velocity_at
from .driver import ActiveGuide, GuideSpeeds


def apply(step: Step) -> None:
    particles = step.particles
    ghost = step.materials.ghost or np.iinfo(np.uint32).max
    for guide in step.given(ActiveGuide):
        _apply(guide, step.dt, ghost, particles.source, particles.position, particles.velocity)


class GuideNode(NamedTuple):
    """The directions of the flow and the pull have been multiplied by the weight."""

    flow: Vec
    weight: float
    pull: Vec


@formula
def guide_aim(node: GuideNode, speeds: GuideSpeeds, pose: Pose, own_velocity: Vec) -> Vec:
    """Return w·u, where u is the guide's own velocity, and the flow and pull at their speeds."""
    local = double(node.flow) * speeds.flow + double(node.pull) * speeds.pull
    return to_tank_axes(pose, local) + own_velocity * node.weight


@formula
def guided_velocity(v: Vec, aim: Vec, weight: float, rate: float, lift: Vec, dt: float) -> Vec:
    """Integrate dv/dt = w·(σ·(u − v) + lift) implicitly, for the weight w and the rate σ.

    This follows the velocity force of Thürey et al. 2006, Detail-preserving fluid control.
    """
    return ((aim * rate + lift * weight) * dt + v) / (1 + rate * weight * dt)


@parallel
def _apply(
    guide: ActiveGuide, dt: float, ghost: int, source: Ints, position: Floats, velocity: Floats
) -> None:
    # A parallel loop needs a nested tuple made anew.
    grid = Grid(*guide.nodes.grid)
    speeds = GuideSpeeds(*guide.speeds)
    (_, values), _, pose, motion, lift = guide
    for i in prange(len(position)):
        x_i = double(load(position, i))
        local = to_local(pose_at(pose, 0), x_i)
        if not is_in_grid(grid, local):
            continue
        found = interpolated_lanes(grid, values, grid_cell(grid, local, 0))
        flow = vec(lane_of(found, 0), lane_of(found, 1), lane_of(found, 2))
        pull = vec(lane_of(found, 4), lane_of(found, 5), lane_of(found, 6))
        node = GuideNode(flow, lane_of(found, 3), pull)
        if node.weight > 0 and source[i] != ghost:
            aim = guide_aim(node, speeds, pose_at(pose, 0), velocity_at(pose, motion, 0, x_i))
            v = guided_velocity(load(velocity, i), aim, node.weight, speeds.rate, load(lift, 0), dt)
            store(velocity, i, v)
