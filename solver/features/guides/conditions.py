"""What a step is told of the guides."""

from typing import NamedTuple

from ...definitions.arrays import Floats
from ...numerics.trilinear import Grid


class GuideNodes(NamedTuple):
    grid: Grid  # along the guide's own axes. Its outer nodes have no weight.
    values: Floats  # (8·nodes,) a padded `GuideNode` for each


class GuideSpeeds(NamedTuple):
    flow: float  # the speeds that the nodes' directions stand for
    pull: float
    rate: float  # σ, at which the liquid takes them on, in 1/s


class ActiveGuide(NamedTuple):
    """A guide that acts, as it stands at the step's start."""

    nodes: GuideNodes
    speeds: GuideSpeeds
    pose: Floats  # (4, 3)
    velocity: Floats  # (1, 6) its own
    lift: Floats  # (1, 3) an acceleration, against gravity
