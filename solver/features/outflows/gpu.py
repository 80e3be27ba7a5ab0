"""Outflows and the tank's open sides on the GPU."""

import numpy as np

from ...definitions.arrays import Floats, rows_of
from ...devices.gpu.step import Step
from ...geometry.bvh import Bvh
from ...solids.placement import pose_rows
from .driver import Outlet


def remove(step: Step) -> None:
    if step.units.has_open_sides:
        step.each("remove_outside", tuple(step.units.inside))
    for _, bvh, pose in step.given(Outlet):
        rows = pose_rows(pose)
        rows[3] += rows[:3] @ _middle(bvh)
        tree = 0, len(bvh.boxes), 0, len(bvh.boxes) // 4
        buffer = step.uploaded(f"outflow {id(bvh)}", bvh, _tree)
        step.each("remove_touching", tree, tuple(rows), step.dt, bvh=buffer)


def _middle(bvh: Bvh) -> Floats:
    """The tree's middle is its origin on the device, as float32 cannot hold a far one."""
    return bvh.boxes[2:4].mean(axis=0)


def _tree(bvh: Bvh) -> Floats:
    return rows_of(np.vstack([bvh.boxes, bvh.corners]) - _middle(bvh))
