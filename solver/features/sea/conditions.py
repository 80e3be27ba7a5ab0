"""What a step is told of the open sea."""

from typing import NamedTuple

from ...definitions.arrays import Floats
from ...numerics.trilinear import Grid


class WaveNodes(NamedTuple):
    grid: Grid  # of rest positions. Its last layer but one is at the level.
    motion: Floats  # (8·nodes,) the waves' displacement and velocity, each padded
    force: Floats  # (nodes, 4) for each unit of mass


class OpenSea(NamedTuple):
    """The sea as it stands at the step's end. Its boxes (2, 3) are of rest positions."""

    nodes: WaveNodes
    patch: Floats
    kept: Floats  # liquid beside it or under it is removed
    zone: tuple[float, float]  # the relaxation zone's widths
    damping: float  # σ·dt
