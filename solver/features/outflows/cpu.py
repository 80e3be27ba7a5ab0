"""Removing the liquid that touches an outflow, or has left by an open side of the tank."""

import math

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...devices.cpu.sorting import reorder
from ...devices.cpu.step import Step
from ...geometry.bvh import Bvh, first_hit, nearest
from ...numerics.simd.access import load
from ...numerics.simd.compiler import parallel, prange
from ...numerics.simd.vectors import double
from ...solids.placement import pose_at, pose_rows, to_local
from .driver import Outlet
from .parameters import OUTFLOW_REACH


def remove(step: Step) -> None:
    if step.given(Outlet) or step.units.has_open_sides:
        particles = step.particles
        gone = np.zeros(len(particles), np.bool_)
        _mark_outside(particles.position, step.units.inside, gone)
        for outlet in step.given(Outlet):
            pose = pose_rows(outlet.pose)
            _mark_touching(outlet.bvh, pose, step.dt, particles.position, particles.velocity, gone)
        if gone.any():
            reorder(particles, np.flatnonzero(~gone).astype(np.uint32))


@parallel
def _mark_outside(position: Floats, inside: Floats, gone: Flags) -> None:
    for i in prange(len(position)):
        for axis in range(3):
            gone[i] |= not inside[0, axis] <= position[i, axis] <= inside[1, axis]


@parallel
def _mark_touching(
    bvh: Bvh, pose: Floats, dt: float, position: Floats, velocity: Floats, gone: Flags
) -> None:
    """Mark the particles within reach of a surface, and those that have just passed through it."""
    corners, boxes = bvh
    for i in prange(len(position)):
        local = to_local(pose_at(pose, 0), double(load(position, i)))
        start = to_local(pose_at(pose, 0), double(load(position, i) - load(velocity, i) * dt))
        gone[i] |= nearest(corners, boxes, local, OUTFLOW_REACH)[0] < math.inf
        gone[i] |= first_hit(corners, boxes, start, local)[0] <= 1
