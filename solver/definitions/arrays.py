"""The array types in signatures, and rows of four numbers. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def rows_of(vectors: Floats) -> Floats:
    """Pad vectors (n, 3) to the rows (n, 4) of float32 that kernels and shaders take."""
    rows = np.zeros((len(vectors), 4), np.float32)
    rows[:, :3] = vectors
    return rows
