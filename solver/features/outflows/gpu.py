"""Outflows and the tank's open sides on the GPU."""

import numpy as np

from ...definitions.arrays import Floats, rows_of
from ...devices.gpu.step import Step
from ...geometry.bvh import Bvh
from ...solids.placement import pose_rows
from .conditions import Outlet


def remove(step: Step) -> None:
    """Remove what touches an outflow, or has left by an open side."""
    if step.units.has_open_sides:
        step.each("remove_outside", tuple(step.units.inside))
    for _, bvh, pose in step.given(Outlet):
        frames, tree = pose_rows(pose), (0, len(bvh.boxes), 0, len(bvh.boxes) // 4)
        frames[3] += frames[:3] @ _middle(bvh)
        buffer = step.uploaded(f"outflow {id(bvh)}", bvh, _tree)
        step.each("remove_touching", tree, tuple(frames), step.dt, bvh=buffer)


def _middle(bvh: Bvh) -> Floats:
    """The tree's origin on the device, as float32 cannot hold a far one."""
    return bvh.boxes[2:4].mean(axis=0)


def _tree(bvh: Bvh) -> Floats:
    return rows_of(np.vstack([bvh.boxes, bvh.corners]) - _middle(bvh))
