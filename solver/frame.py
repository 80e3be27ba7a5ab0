"""What the solver hands out."""

from dataclasses import dataclass, fields
from typing import Any, Protocol

from .definitions.arrays import Floats, Ints

Traced = dict[str, Any]  # The members that only some scenes' frames have, by name.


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
    """Return those of a `Frame`'s optional members that a frame, or a cache's particles, has."""
    names = (each.name for each in fields(Frame) if each.default is None)
    return {name: each for name in names if (each := getattr(owner, name)) is not None}


class FrameSink(Protocol):
    """Where `Simulation.run` sends its frames. The disk cache is one."""

    def write(self, frame: Frame, /) -> object: ...
