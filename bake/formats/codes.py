"""How a real number is stored as a narrow integer, in the files that Blender plays.

Import PLY has no half floats, and a scale that changed from frame to frame would shimmer. So each
code is fixed. One with a knee is linear below that and logarithmic above it, as a float is, and
serves a glass and a harbour alike.
"""

from typing import Any, NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats, Ints

SUFFIX = "_code"  # It ends the name of a property that is coded.


class Code(NamedTuple):
    """The integer n stands for n·step, or with a knee for knee·sinh(n·step)."""

    dtype: str
    step: float
    knee: float = 0.0

    def encode(self, values: Floats) -> Ints:
        values = np.asarray(values, np.float32)
        steps = (np.arcsinh(values / self.knee) if self.knee else values) / self.step
        limits: Any = np.iinfo(self.dtype)
        return np.rint(steps).clip(limits.min, limits.max).astype(self.dtype)

    def decode(self, codes: Ints) -> Floats:
        steps = codes.astype(np.float32) * np.float32(self.step)
        return np.sinh(steps) * np.float32(self.knee) if self.knee else steps


# Those with a knee are right to 0.02 %.
SIGNED = Code("<i2", 4e-4, knee=0.01)  # It reaches ±2,400.
POSITIVE = Code("<u2", 4e-4, knee=1e-5)  # It reaches 1.2 million.
SHARE = Code("u1", 1 / 255)
FINE_SHARE = Code("<u2", 1 / 65535)
DIRECTION = Code("i1", 1 / 127)
