"""A frame's liquid in solver units, and small functions that the layers share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats, Ints
from ...solver.features.tracers.pigments import pigments_of
from ...solver.frame import Traced
from ...solver.model.units import Units
from ...solver.numerics.simd.compiler import helper
from .colliders import Collider
from .surface.shell import find_shell
from .surface.transforms import transformed, turned
from .surface.whole import WholeLiquid, sorted_particles
from .vorticity import density_and_vorticity


class FrameLiquid:
    """The particles of a frame that are near air, a wall or one of the `solids`.

    They are in the grid's order, and `order` picks them from the frame's own arrays. The deep ones
    are only in `whole`. `numbers` (n,) says which liquid each is, if they get separate surfaces.
    """

    def __init__(
        self,
        ids: Ints,
        position: Floats,
        velocity: Floats,
        units: Units,
        traced: Traced,
        solids: Sequence[Collider] = (),
        numbers: Ints | None = None,
    ) -> None:
        self.units = units
        self.solids = list(solids)
        order, grid, flow = sorted_particles(position, velocity, units)
        in_order = None if numbers is None else numbers.take(order)
        self.whole = WholeLiquid(order, grid, flow, in_order, traced)
        self.shell = find_shell(grid, in_order, solids, units.half_tank)
        rows = self.shell.rows
        self.order = order.take(rows)
        self.grid = grid.subset(rows)
        self.id = ids.take(self.order)
        self.position = self.grid.position
        self.velocity = flow.take(rows, axis=0)
        self.numbers = None if in_order is None else in_order.take(rows)
        self.traced = {name: each.take(self.order, axis=0) for name, each in traced.items()}
        self.density, self.vorticity = density_and_vorticity(
            grid, flow, self.position, self.velocity
        )

    @cached_property
    def pigments(self) -> Floats:
        return self.all_pigments.take(self.order, axis=0)

    @cached_property
    def all_pigments(self) -> Floats:
        """These are the whole liquid's, in the frame's own order."""
        return pigments_of(self.whole.traced["color"])

    def in_world(self, position: Floats, velocity: Floats) -> tuple[Floats, Floats]:
        to_world = self.units.to_world
        return transformed(to_world, position, np.float32), turned(to_world, velocity, np.float32)


@helper
def ramp(value: float, zero: float, one: float) -> float:
    """Return (value − zero) / (one − zero), held from 0 to 1. `ramps` does this for arrays."""
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def ramps(values: Floats, zero: float, one: float) -> Floats:
    return ((values - zero) / (one - zero)).clip(0, 1)


def lengths(vectors: Floats) -> Floats:
    """Return the length of the first three numbers of each row, sooner than NumPy's norm does."""
    x, y, z = vectors.T[:3]
    return np.sqrt(x * x + y * y + z * z)


def draws(ids: Ints, count: int) -> Floats:
    """Return normal deviates (n, count) that depend on the id alone (SplitMix64, Box & Muller)."""
    bits: Any = ids.astype(np.uint64)[:, None] * np.uint64(256) + np.arange(count, dtype=np.uint64)
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    first, second = ((bits >> np.uint64(k) & np.uint64(2**32 - 1)) / 2**32 for k in (0, 32))
    return np.sqrt(-2 * np.log1p(-first)) * np.cos(2 * np.pi * second)
