"""The table of marching cubes (Lorensen & Cline 1987), worked out from the cube's faces.

Bit a of a corner's number is its place along axis a. Edge 3c + a leaves corner c along axis a.
"""

import numpy as np

from ....solver.definitions.arrays import Ints


def _faces() -> list[list[int]]:
    """Return each face's corners, anticlockwise as seen from outside."""
    faces = []
    for axis in range(3):
        u, v = 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
        faces += [[0, v, u + v, u], [(1 << axis) + each for each in (0, u, u + v, v)]]
    return faces


def _edges(face: list[int]) -> list[int]:
    pairs = zip(face, face[1:] + face[:1], strict=True)
    return [3 * min(a, b) + (a ^ b).bit_length() - 1 for a, b in pairs]


def _triangles(case: int) -> list[list[int]]:
    """Return the edges that each triangle joins, for the inner corners in the bits of `case`.

    Two cubes must agree on the face that they share, so one rule cuts off every face's corners.
    """
    following = {}
    for face in _faces():
        inside = [case >> corner & 1 for corner in face]
        edges = _edges(face)
        for k in range(4):
            if not inside[k] and inside[(k + 1) % 4]:
                leaving = next(j for j in range(k + 1, k + 4) if not inside[(j + 1) % 4])
                following[edges[k]] = edges[leaving % 4]
    triangles = []
    while following:
        loop = [min(following)]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        fan = min((loop[k:] + loop[:k] for k in range(len(loop))), key=_diagonals_in_faces)
        triangles += [[fan[0], fan[k], fan[k + 1]] for k in range(1, len(fan) - 1)]
    return triangles


def _diagonals_in_faces(fan: list[int]) -> int:
    """Count a fan's diagonals that lie in a cube's face, where the next cube could draw them."""
    return sum({fan[0], edge} <= set(_edges(face)) for edge in fan[2:-1] for face in _faces())


def case_table() -> tuple[Ints, Ints]:
    """Return, for each set of inner corners, its triangles' count (256,) and edges (256, 5, 3)."""
    cases = [_triangles(case) for case in range(256)]
    padded = [each + [[0, 0, 0]] * (5 - len(each)) for each in cases]
    return np.array([len(each) for each in cases]), np.array(padded)
