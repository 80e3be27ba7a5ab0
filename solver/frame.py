"""What the solver hands out."""

from dataclasses import dataclass
from typing import Protocol

from .definitions.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame's result, in world space and SI units, with the particles in order of id."""

    number: int
    id: Ints  # (n,)
    position: Floats  # (n, 3)
    velocity: Floats  # (n, 3)
    moves: Floats  # (b, 4, 4) takes each body from its first place to this frame's
    stats: dict[str, float]
    step: Floats | None = None  # (n,) s, if the particles take individual steps


class FrameSink(Protocol):
    """Where `Simulation.run` sends its frames. The disk cache is one."""

    def write(self, frame: Frame, /) -> object: ...
