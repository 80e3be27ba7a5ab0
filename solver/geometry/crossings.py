"""Where a grid of upright lines crosses a mesh. This needs no compiled code."""

import numpy as np

from ..definitions.arrays import Floats, Ints
from .mesh import Mesh

# Where a line stands in its cell. Off the middle, it never runs along a modelled edge.
LINE_PLACE = np.array([0.5003141, 0.4997282])
_AT_ONCE = 200_000  # Pairs of a triangle and a line that are tested together.


def crossings(mesh: Mesh, bounds: Floats, counts: tuple[int, int]) -> tuple[Ints, Floats, Floats]:
    """Divide the plan of a box (2, 3) into so many cells, and stand a line along Z in each.

    Returns each crossing's line, counted row by row, its Z, and +1 if its face looks up or else −1.
    """
    pitch = (bounds[1] - bounds[0])[:2] / counts
    places = (mesh.vertices[:, :2] - bounds[0, :2]) / pitch - LINE_PLACE
    a, b, c = np.ceil(places).clip(0, counts).astype(np.int16)[mesh.triangles.T]
    first = np.minimum(np.minimum(a, b), c)
    spans = (np.maximum(np.maximum(a, b), c) - first).astype(int)
    sizes = spans[:, 0] * spans[:, 1]
    found = []
    for some in np.array_split(np.flatnonzero(sizes), 1 + sizes.sum() // _AT_ONCE):
        face = some.repeat(sizes[some])
        starts = sizes[some].cumsum() - sizes[some]
        turn = np.arange(len(face)) - starts.repeat(sizes[some])
        line = first[face] + np.column_stack(np.divmod(turn, spans[face, 1]))
        corners = mesh.triangles[face]
        arms = places[corners] - line[:, None]
        after, before = np.roll(arms, -1, axis=1), np.roll(arms, 1, axis=1)
        # Barycentric weights, which all have one sign where the line passes through the face.
        weights = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
        is_met = np.abs(np.sign(weights).sum(axis=1)) == 3
        weights = weights[is_met]
        total = weights.sum(axis=1)
        height = (weights * mesh.vertices[corners[is_met], 2]).sum(axis=1) / total
        found.append((line[is_met] @ (counts[1], 1), height, np.sign(total)))
    lines, heights, signs = map(np.concatenate, zip(*found, strict=True))
    return lines, heights, signs
