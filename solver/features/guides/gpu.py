"""Guides on the GPU."""

from ...devices.gpu.step import Step
from .driver import ActiveGuide


def apply(step: Step) -> None:
    for slot, guide in enumerate(step.given(ActiveGuide)):
        buffer = step.uploaded(f"guide {slot}", guide.nodes, lambda nodes: nodes.values)
        motion = tuple(guide.pose), tuple(guide.velocity.reshape(2, 3))
        record = guide.nodes.grid, *motion, guide.speeds, guide.lift[0]
        step.each("apply_guide", record, step.dt, guide_nodes=buffer)
