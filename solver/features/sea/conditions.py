"""What a step is told of the open sea."""

from typing import NamedTuple

from ...definitions.arrays import Floats


class WaveNodes(NamedTuple):
    """The open sea's waves, on a grid of rest positions. Its last layer but one is the level."""

    motion: Floats  # (8·nodes,) displacement and velocity, each padded; z runs fastest
    force: Floats  # (nodes, 4) for each unit of mass
    corner: Floats  # (1, 3)
    pitch: float
    nx: int
    ny: int
    nz: int


class OpenSea(NamedTuple):
    """At the step's end. Boxes (2, 3) are of rest positions."""

    nodes: WaveNodes
    patch: Floats
    kept: Floats  # liquid beside it or under it is removed
    zone: Floats  # (2,) the relaxation zone's widths
    damping: float  # σ·dt
