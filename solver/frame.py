"""What the solver hands out."""

from dataclasses import dataclass
from typing import Any, Protocol

from .definitions.arrays import Floats, Ints

TRACED = ("source", "color", "age", "rest_position")  # What only some scenes' frames have.
Traced = dict[str, Any]  # Those that one has, by name.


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
    # With several liquids and inflows, with a liquid of its own, or with `use_attributes`:
    source: Ints | None = None  # (n,) its place among the scene's liquids, and then its inflows
    color: Floats | None = None  # (n, 3) linear RGB; only with a liquid of its own
    # With `use_attributes`:
    age: Floats | None = None  # (n,) s
    rest_position: Floats | None = None  # (n, 3) where it began


def traced_of(owner: object) -> Traced:
    """Of a frame, or of what is read or made from one."""
    return {name: each for name in TRACED if (each := getattr(owner, name)) is not None}


class FrameSink(Protocol):
    """Where `Simulation.run` sends its frames. The disk cache is one."""

    def write(self, frame: Frame, /) -> object: ...
