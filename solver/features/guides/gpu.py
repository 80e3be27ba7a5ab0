"""Guides on the GPU."""

from ...devices.gpu.step import Step
from .conditions import GuideField


def apply(step: Step) -> None:
    for slot, (nodes, frames, velocity, lift, *speeds) in enumerate(step.given(GuideField)):
        buffer = step.uploaded(f"guide {slot}", nodes, lambda nodes: nodes.values)
        grid, motion = (nodes.corner[0], nodes.pitch, nodes[3:]), tuple(velocity.reshape(2, 3))
        given = grid, tuple(frames), motion, lift[0], speeds, step.dt
        step.each("apply_guide", *given, guide_nodes=buffer)
