"""Moving many points by a matrix in one pass, with none of the copies that NumPy would make."""

import numpy as np

from ....solver.definitions.arrays import Floats
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import helper, parallel, prange
from ....solver.numerics.simd.vectors import Vec, dot, vec


def transformed(matrix: Floats, points: Floats, kind: type) -> Floats:
    """Move points (n, 3 or more) by a 4 × 4 matrix, and return them (n, 3) as floats of a kind."""
    moved: Floats = np.empty((len(points), 3), kind)
    _transform(plain(points), matrix, moved)
    return moved


def turned(matrix: Floats, vectors: Floats, kind: type) -> Floats:
    """Do what `transformed` does, without the matrix's shift."""
    return transformed(matrix * (1, 1, 1, 0), vectors, kind)


def plain(rows: Floats) -> Floats:
    """Return rows as they lie in an ordinary array, since any other would be compiled for anew."""
    return np.require(rows, requirements=("C", "A", "W"))


@helper
def times(matrix: Floats, vector: Vec) -> Vec:
    x, y, z = load(matrix, 0), load(matrix, 1), load(matrix, 2)
    return vec(dot(x, vector), dot(y, vector), dot(z, vector))


@helper
def moved_by(matrix: Floats, point: Vec) -> Vec:
    return times(matrix, point) + vec(matrix[0, 3], matrix[1, 3], matrix[2, 3])


@parallel
def _transform(points: Floats, matrix: Floats, moved: Floats) -> None:
    for i in prange(len(points)):
        store(moved, i, moved_by(matrix, load(points, i)))
