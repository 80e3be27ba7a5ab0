"""Doing slow work once for all the copies of a mesh, however they are moved and turned."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from ..definitions.arrays import Floats
from .mesh import Mesh, transform
from .rotations import fitted_move

Result = TypeVar("Result")

_ALIKE = 1e-4  # Copies' vertices are within this share of a mesh's size.


class ForCopies(Generic[Result]):
    def __init__(self) -> None:
        self._known: dict[tuple[int, bytes], list[tuple[Mesh, Result]]] = {}

    def find(self, mesh: Mesh, work: Callable[[], Result]) -> tuple[Result, Floats | None]:
        """Do the `work`, or return an earlier copy's result and the move (4, 4) from that copy."""
        alike = self._known.setdefault((len(mesh.vertices), mesh.triangles.tobytes()), [])
        for earlier, result in alike[-8:]:  # A heap of unlike shapes must not cost their square.
            move = fitted_move(earlier.vertices, mesh.vertices)
            size = np.ptp(mesh.bounds, axis=0).max()
            if np.abs(transform(move, earlier.vertices) - mesh.vertices).max() < _ALIKE * size:
                return result, move
        alike.append((mesh, work()))
        return alike[-1][1], None
