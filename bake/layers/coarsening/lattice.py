"""Finding the lattice that a mesh was marched on.

Vertices are removed in an order that follows it, so calm water keeps the same ones on every frame.
If it is turned from the world's axes, a lattice that is not stands in for it.
"""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.definitions.parameters import SUPPORT
from ....solver.numerics.simd.access import load, store
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import double

_PERIOD = 192  # The tiles and the order of the sweeps both repeat after so many steps.
_SAMPLES = 1000
_WRAP = 0.2137  # The nodes' offset wraps round at this share of a step, which is no round number.


class Vertices(NamedTuple):
    """The vertices of all but the drops. Lengths are in spacings."""

    points: Floats  # (v, 4) float32: the position, and one label for all the integer columns
    is_on_wall: Flags  # (v,)
    blur: Floats  # (v,) float32
    step: float  # The lattice's nodes lie in the middles of the cubes of this size.

    def taken(self, rows: Ints) -> "Vertices":
        points = self.points.take(rows, axis=0)
        return Vertices(points, self.is_on_wall.take(rows), self.blur.take(rows), self.step)


def on_lattice(
    positions: Floats, labels: Ints, triangles: Ints, spacing: float
) -> tuple[Floats, float]:
    """Return the `points` and the `step` of `Vertices`, for positions (v, 3) in metres."""
    some = triangles[:: len(triangles) // _SAMPLES + 1]
    some = some[(some < len(positions)).all(axis=1)]
    corners = positions[some].astype(float) / spacing
    spans = np.ptp(corners, axis=1)
    # Most faces span one step along some axis, and the step divides SUPPORT.
    usual = float(np.median(spans.max(axis=1))) if len(some) else 1.0
    step = SUPPORT / max(round(SUPPORT / max(usual, 0.1)), 1)
    lows = corners.min(axis=1) / step
    is_whole = np.abs(spans / step - 1) < 0.03
    offsets = [_offset(lows[is_whole[:, axis], axis]) for axis in range(3)]
    near = np.floor(positions[0].astype(float) / (spacing * step * _PERIOD)) * _PERIOD
    origin = (near + offsets - 0.5) * step
    return _points(positions, labels, 1 / spacing, origin[None]), step


def _offset(nodes: Floats) -> float:
    """Return the share of a step by which these places lie past whole numbers, if they agree."""
    mean = np.exp(2j * np.pi * (nodes - _WRAP)).sum() / max(len(nodes), 1)
    return _WRAP + (np.angle(mean) / math.tau % 1 if abs(mean) > 0.8 else 0.5)


@serial
def _points(positions: Floats, labels: Ints, scale: float, origin: Floats) -> Floats:
    points = np.empty((len(positions), 4), np.float32)
    for vertex in range(len(positions)):
        store(points, vertex, double(load(positions, vertex)) * scale - load(origin, 0))
        points[vertex, 3] = labels[vertex]
    return points
