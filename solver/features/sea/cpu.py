"""The open sea's ghosts, which nothing moves, and its relaxation zone."""

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...devices.cpu.sorting import reorder
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, store
from ...numerics.simd.compiler import formula, parallel, prange
from ...numerics.simd.vectors import Vec, double, lane_of, minimum, vec, zero_lanes
from ...numerics.trilinear import Grid, cell_corner, grid_cell, interpolated_lanes
from .driver import OpenSea
from .grid import displacement_of
from .parameters import SEA_INVERSIONS, SEA_LEVEL_LAYER


def hold_ghosts(step: Step) -> None:
    """Take back what gravity has just added to the ghosts' velocities."""
    if step.given(OpenSea):
        _hold(step.is_ghost, step.gravity.vector[None] * step.dt, step.particles.velocity)


def relax(step: Step) -> None:
    """Draw the zone to the waves' motion. Remove the ghosts, and liquid that has left the patch."""
    for sea in step.given(OpenSea):
        gone = step.is_ghost.copy()
        _relax(sea, step.dt, step.particles.position, step.particles.velocity, gone)
        reorder(step.particles, np.flatnonzero(~gone).astype(np.uint32))


@formula
def has_strayed(rest: Vec, low: Vec, high: Vec) -> bool:
    """Tell whether a rest position lies beside a box, or under it."""
    inset = minimum(rest - low, high - rest)
    return min(inset.x, inset.y, rest.z - low.z) < 0


@formula
def zone_share(rest: Vec, low: Vec, high: Vec, widths: tuple[float, float]) -> float:
    """Return s, which rises from 0 to 1 across the relaxation zone along a box's sides."""
    inset = minimum(rest - low, high - rest)
    return max(1 - inset.x / widths[0], 1 - inset.y / widths[1], 0.0)


@formula
def relaxed_velocity(v: Vec, flow: Vec, kick: Vec, damping: float, share: float) -> Vec:
    """Integrate dv/dt = f − σ·s²·(v − u) implicitly (Jacobsen, Fuhrman & Fredsøe 2012).

    The waves' `flow` u and `kick` f·dt are those at the rest position, and `damping` is σ·dt.
    """
    return flow + (v + kick - flow) / (1 + damping * share * share)


@parallel
def _hold(is_ghost: Flags, fall: Floats, velocity: Floats) -> None:
    for i in prange(len(velocity)):
        if is_ghost[i]:
            store(velocity, i, load(velocity, i) - load(fall, 0))


@parallel
def _relax(sea: OpenSea, dt: float, position: Floats, velocity: Floats, gone: Flags) -> None:
    grid = Grid(*sea.nodes.grid)  # A parallel loop needs a nested tuple made anew.
    (_, motions, forces), patch, kept, zone, damping = sea
    for i in prange(len(position)):
        if gone[i]:
            continue
        rest = x_i = double(load(position, i))
        motion = zero_lanes()
        for _ in range(SEA_INVERSIONS):
            motion = interpolated_lanes(grid, motions, grid_cell(grid, rest, 1))
            rest = x_i - displacement_of(motion)
        gone[i] = has_strayed(rest, load(kept, 0), load(kept, 1))
        if rest.z < patch[1, 2] + SEA_LEVEL_LAYER:
            cell = grid_cell(grid, rest, 1)
            force = rest * 0.0
            for corner in range(8):
                node, weight = cell_corner(grid, cell, corner)
                force += load(forces, node) * weight
            flow = vec(lane_of(motion, 4), lane_of(motion, 5), lane_of(motion, 6))
            share = zone_share(rest, load(patch, 0), load(patch, 1), zone)
            v_i = load(velocity, i)
            store(velocity, i, relaxed_velocity(v_i, flow, force * dt, damping, share))
