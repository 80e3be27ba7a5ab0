"""The open sea's ghosts, which nothing moves, and its relaxation zone."""

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...devices.cpu.sorting import reorder
from ...devices.cpu.step import Step
from ...numerics.simd.access import load, load_lanes, store
from ...numerics.simd.compiler import helper, parallel, prange
from ...numerics.simd.vectors import WIDTH, Lanes, Vec, double, lane_of, minimum, vec, zero_lanes
from .conditions import OpenSea, WaveNodes
from .grid import cell_at, lower_half
from .parameters import SEA_INVERSIONS, SEA_LEVEL_LAYER


def hold_ghosts(step: Step) -> None:
    """Take back their fall."""
    if step.given(OpenSea):
        _hold(step.is_ghost, step.gravity.vector[None] * step.dt, step.particles.velocity)


def relax(step: Step) -> None:
    """Then remove the ghosts, and the liquid that has left the patch."""
    for sea in step.given(OpenSea):
        particles, gone = step.particles, step.is_ghost.copy()
        _relax(*sea, step.dt, particles.position, particles.velocity, gone)
        reorder(particles, np.flatnonzero(~gone).astype(np.uint32))


@parallel
def _hold(is_ghost: Flags, fall: Floats, velocity: Floats) -> None:
    for i in prange(len(velocity)):
        if is_ghost[i]:
            store(velocity, i, load(velocity, i) - load(fall, 0))


@helper
def _corner(nodes: WaveNodes, first: int, across: Vec, corner: int) -> tuple[int, float]:
    """One of a cell's eight nodes, and its trilinear weight."""
    i, j, k = corner >> 2, corner >> 1 & 1, corner & 1
    weight = abs(1 - i - across.x) * abs(1 - j - across.y) * abs(1 - k - across.z)
    return first + (i * nodes.ny + j) * nodes.nz + k, weight


@helper
def _motion_at(nodes: WaveNodes, rest: Vec) -> Lanes:
    (first, across), sums = cell_at(nodes, rest), zero_lanes()
    for corner in range(8):
        node, weight = _corner(nodes, first, across, corner)
        sums += load_lanes(nodes.motion, WIDTH * node) * weight
    return sums


@helper
def _force_at(nodes: WaveNodes, rest: Vec) -> Vec:
    (first, across), sums = cell_at(nodes, rest), rest * 0.0
    for corner in range(8):
        node, weight = _corner(nodes, first, across, corner)
        sums += load(nodes.force, node) * weight
    return sums


@parallel
def _relax(
    nodes: WaveNodes,
    patch: Floats,
    kept: Floats,
    zone: Floats,
    damping: float,
    dt: float,
    position: Floats,
    velocity: Floats,
    gone: Flags,
) -> None:
    """dv/dt = f − σ·s²·(v − u), implicitly (Jacobsen, Fuhrman & Fredsøe 2012, for the zone).

    The waves' velocity u and force f are taken at the rest position, and s rises from 0 to 1
    across the zone. `damping` is σ·dt.
    """
    for i in prange(len(position)):
        if gone[i]:
            continue
        rest = x_i = double(load(position, i))
        motion = zero_lanes()
        for _ in range(SEA_INVERSIONS):
            motion = _motion_at(nodes, rest)
            rest = x_i - lower_half(motion)
        low, high = rest - load(kept, 0), load(kept, 1) - rest
        gone[i] = min(low.x, low.y, low.z, high.x, high.y) < 0
        if rest.z < patch[1, 2] + SEA_LEVEL_LAYER:
            inset = minimum(rest - load(patch, 0), load(patch, 1) - rest)
            share = max(1 - inset.x / zone[0], 1 - inset.y / zone[1], 0.0)
            flow = vec(lane_of(motion, 4), lane_of(motion, 5), lane_of(motion, 6))
            own = load(velocity, i) + _force_at(nodes, rest) * dt
            store(velocity, i, flow + (own - flow) / (1 + damping * share * share))
