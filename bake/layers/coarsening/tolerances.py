"""How much a collapse may change, before the eye would see it. Lengths are in spacings."""

import math
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.numerics.simd.compiler import serial
from ....solver.numerics.simd.vectors import WIDTH

# A new face may tilt from the normals that its corners had by so many radians. An error in a normal
# shifts a reflection by less where the surface is curved, so rough water is allowed more.
CALM_TILT = math.radians(0.5)
ROUGH_TILT = 2.5  # This multiplies the tilt of the fine faces, and is added.
MOST_TILT = math.radians(9)
WALL_TILT = math.radians(0.4)

FREE_SHIFT = 0.05  # The free surface may move so far, which is less than the thinnest film.
WALL_SHIFT = 0.002  # This is less than the mesh enters a wall by, so no gap opens.
VOLUME_SHARE = 0.0009
# Calm water is always within the tilts, and ends up as a grid that is so many lattice steps wide.
# If the tilts set that width, the grid would change from frame to frame, and reflections shimmer.
FREE_STEPS = 2.01
SEA_STEPS = 1.0  # At sea, nodes add the ocean's short waves at the vertices, so all are needed.
# A new face's height is at least this share of its longest side.
FREE_SHAPE, WALL_SHAPE = 0.15, 0.02

# Each spacing of blur adds so much to the shifts.
FREE_BLUR_SHIFT, WALL_BLUR_SHIFT = 0.08, 0.06
# An air gap shows in glass however thin it is, so walls count only the blur past this.
GAP_BLUR = 3.0
# A collapse over half the blur adds this to a tilt's 1 − cos, and so many tolerances to a column's.
BLUR_TILT, BLUR_COLUMNS = 0.3, 30.0

ALL_LANES = 2**WIDTH - 1
_GRAVITY = 9.81  # m/s², which only sets the scale of speeds and times


class Limits(NamedTuple):
    """The limits that depend on the mesh."""

    rounding: float  # how far float32 may have put a position off
    free_steps: float  # FREE_STEPS or SEA_STEPS
    volume: float  # how much the volume may change, in cubic spacings


class Tolerance(NamedTuple):
    """A column may be off by `amount` · spacing^metres · √(spacing / g)^seconds, and a share."""

    amount: float = 0.0
    metres: int = 0
    seconds: int = 0
    share: float = 0.0  # of the range of its values on this frame
    on_walls: float = 1.0  # It may be off by so many times as much there.


_DEFAULT = Tolerance(share=0.01)
_TOLERANCES = {
    "velocity": Tolerance(0.3, metres=1, seconds=-1, share=0.015, on_walls=math.inf),
    "vorticity": Tolerance(0.3, seconds=-1, share=0.1, on_walls=math.inf),
    "foam": Tolerance(0.04),
    "aeration": Tolerance(0.04),
    "rest": Tolerance(0.25, metres=1, on_walls=math.inf),  # Only foam shows it there.
    "color": Tolerance(0.01),
    "depth_color": Tolerance(0.01),
    "age": Tolerance(0.3, seconds=1, share=0.01),
    "rest_position": Tolerance(0.15, metres=1),
    "sea_level": Tolerance(0.03, metres=1),
    "sea_share": Tolerance(0.02),
}


class Values(NamedTuple):
    """The columns that could be seen to change, side by side in whole vectors."""

    table: Floats  # (v · width,) float32
    weights: Floats  # (2, width) float32, 1 over each tolerance: in the air, and on a wall
    widths: Ints  # (2,) how much of a row has weights: in the air, and on a wall

    def taken(self, rows: Ints) -> "Values":
        if not (width := self.weights.shape[1]):
            return self
        return self._replace(table=self.table.reshape(-1, width).take(rows, axis=0).ravel())


def values_of(columns: dict[str, Floats], count: int, spacing: float) -> Values:
    """Gather the columns (count, ...) of floats that vary by more than their tolerances."""
    packed = []
    weights: list[tuple[float, float]] = []
    for name, column in columns.items():
        tolerance = _TOLERANCES.get(name, _DEFAULT)
        column = np.require(column, np.float32, ["C", "W"]).reshape(count, -1)
        low, high = float(np.fmin.reduce(column, None)), float(np.fmax.reduce(column, None))
        unit = spacing**tolerance.metres * math.sqrt(spacing / _GRAVITY) ** tolerance.seconds
        rounding = 2.0**-22 * max(-low, high)
        allowed = tolerance.amount * unit + tolerance.share * (high - low) + rounding
        if high - low > allowed:
            packed.append(column)
            weights += [(1 / allowed, 1 / (allowed * tolerance.on_walls))] * column.shape[1]
    width = len(weights) + -len(weights) % WIDTH
    padded = np.zeros((2, width), np.float32)
    padded[:, : len(weights)] = np.reshape(weights, (-1, 2)).T
    table = np.zeros((count, width), np.float32)
    first = 0
    for column in packed:
        _copy_columns(column, table, first)
        first += column.shape[1]
    return Values(table.ravel(), padded, width * padded.any(axis=1))


@serial
def _copy_columns(column: Floats, table: Floats, first: int) -> None:
    for row in range(len(column)):
        for k in range(column.shape[1]):
            table[row, np.uint32(first + k)] = column[row, k]
