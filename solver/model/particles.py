"""What changes as the simulation runs."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..definitions.arrays import Floats, Ints
from ..simd.compiler import CHUNK, chunks, helper, parallel, prange, signed

State = dict[str, NDArray[Any]]  # All that a resume needs, by name.
Arrays = tuple[NDArray[Any], ...]


@dataclass
class Particles:
    """Every array that follows the particles. A field added here is sorted with the rest."""

    id: Ints  # (n,)
    position: Floats  # (n, 4); passes borrow the fourth lane, to read one row for each neighbour
    velocity: Floats  # (n, 4)
    pressure: Floats  # (n,) over the rest density
    correction: Floats  # (n,) the last density solve's answer, to start the next from
    rate: Floats  # (n,) the steps a second that it needs, with individual steps
    waited: Floats  # (n,) seconds since it was last active

    @classmethod
    def at(cls, position: Floats, velocity: Floats) -> "Particles":
        """New particles from arrays (n, 3)."""
        count = len(position)
        rows = [np.zeros((count, 4), np.float32) for _ in range(2)]
        rows[0][:, :3], rows[1][:, :3] = position, velocity
        scalars = (np.zeros(count, np.float32) for _ in fields(cls)[3:])
        return cls(np.arange(count, dtype=np.uint32), *rows, *scalars)

    @classmethod
    def joined(cls, parts: list["Particles"]) -> "Particles":
        """All the parts as one, numbered afresh."""
        parts = [cls.at(np.empty((0, 3)), np.empty((0, 3))), *parts]
        whole = cls(
            *(np.concatenate([getattr(p, each.name) for p in parts]) for each in fields(cls))
        )
        whole.id = np.arange(len(whole), dtype=np.uint32)
        return whole

    def __len__(self) -> int:
        return len(self.id)

    def extend(self, more: "Particles") -> None:
        for each in fields(self):
            setattr(self, each.name, np.concatenate([getattr(p, each.name) for p in (self, more)]))

    def reorder(self, order: Ints) -> None:
        """Those that `order` leaves out are removed."""
        items: list[NDArray[Any]] = []
        rows: list[NDArray[Any]] = []
        for name, old in vars(self).items():
            new = np.empty((len(order), *old.shape[1:]), old.dtype)
            setattr(self, name, new)
            # As bare bits, so that one pass serves every type.
            kind, bits = (items, np.uint32) if old.ndim == 1 else (rows, np.complex128)
            kind += old.view(bits).ravel(), new.view(bits).ravel()
        _reorder(order, tuple(items), tuple(rows))


@parallel
def _reorder(order: Ints, items: Arrays, rows: Arrays) -> None:
    for turn in prange(chunks(len(order))):
        first, last = signed(turn) * CHUNK, min((signed(turn) + 1) * CHUNK, len(order))
        _take(order, first, last, items)
        _take(order, first, last, rows)


@helper
def _take(order: Ints, first: int, last: int, arrays: Arrays) -> None:
    """Each source in `arrays` is followed by its target."""
    for each in range(0, len(arrays), 2):
        source, target = arrays[each], arrays[each + 1]
        for i in range(first, last):
            target[i] = source[order[i]]
