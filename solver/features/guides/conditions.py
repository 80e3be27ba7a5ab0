"""What a step is told of the guides."""

from typing import NamedTuple

from ...definitions.arrays import Floats


class GuideNodes(NamedTuple):
    """A grid in a guide's own frame. Its outer nodes have no weight."""

    values: Floats  # (8·nodes,) w·flow, the weight w, w·pull and padding; z runs fastest
    corner: Floats  # (1, 3)
    pitch: float
    nx: int
    ny: int
    nz: int


class GuideField(NamedTuple):
    """At the step's start."""

    nodes: GuideNodes
    frames: Floats  # (4, 3)
    velocity: Floats  # (1, 6) its own
    lift: Floats  # (1, 3) an acceleration, against gravity
    flow: float  # the speeds that the nodes' directions stand for
    pull: float
    rate: float  # 1/s
