"""A frame's liquid in solver units, and small functions that the layers share."""

from functools import cached_property
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats, Ints, rows_of
from ...solver.features.tracers.pigments import pigments_of
from ...solver.frame import Traced
from ...solver.geometry.mesh import transform
from ...solver.model.units import Units
from ...solver.numerics.neighbours.cells import Cells
from ...solver.numerics.neighbours.points import PointGrid
from ...solver.numerics.neighbours.search import NeighbourSearch, Pairs, row_of
from ...solver.numerics.simd.access import gather, load, load_lanes
from ...solver.numerics.simd.compiler import helper, parallel, prange
from ...solver.numerics.simd.vectors import cross, length, total, zero_vecs


class FrameLiquid:
    """A frame's particles in the grid's order, into which `order` sorts the frame's own arrays."""

    def __init__(
        self, ids: Ints, position: Floats, velocity: Floats, units: Units, traced: Traced
    ) -> None:
        self.units = units
        half = units.half_tank
        inside = rows_of(transform(units.from_world, position).clip(-half, half))
        self.order, self.grid = PointGrid.of(inside, half)
        self.id = ids[self.order]
        self.position = self.grid.position
        self.velocity = rows_of(units.vectors(velocity)).take(self.order, axis=0)
        self.traced = {name: each[self.order] for name, each in traced.items()}
        # The pairs are not kept, since the surface needs their room.
        pairs, self.density = NeighbourSearch().find(self.position, Cells(*self.grid[1:5]))
        self.vorticity = np.empty_like(self.density)
        _find_vorticity(self.position, self.velocity, pairs, self.vorticity)

    @cached_property
    def pigments(self) -> Floats:
        return pigments_of(self.traced["color"])

    def unsorted(self, values: Floats) -> Floats:
        result = np.empty_like(values)
        result[self.order] = values
        return result

    def in_world(self, position: Floats, velocity: Floats) -> tuple[Floats, Floats]:
        to_world = self.units.to_world
        position = transform(to_world, position[:, :3]).astype(np.float32)
        return position, (velocity[:, :3] @ to_world[:3, :3].T).astype(np.float32)


@parallel
def _find_vorticity(position: Floats, velocity: Floats, pairs: Pairs, vorticity: Floats) -> None:
    """Write |ω_i| = |Σ_j v_ij × ∇W_ij|, in 1/s, to `vorticity` (n,)."""
    row, other, slope = pairs
    for i in prange(len(position)):
        x_i, v_i = load(position, i), load(velocity, i)
        curl = zero_vecs()
        for k in row_of(row, i):
            x_ij, v_ij = x_i - gather(position, other, k)[0], v_i - gather(velocity, other, k)[0]
            curl += cross(v_ij, x_ij) * load_lanes(slope, k)
        vorticity[i] = length(total(curl))


@helper
def ramp(value: float, zero: float, one: float) -> float:
    """Return (value − zero) / (one − zero), held from 0 to 1. `ramps` does this for arrays."""
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def ramps(values: Floats, zero: float, one: float) -> Floats:
    return ((values - zero) / (one - zero)).clip(0, 1)


def draws(ids: Ints, count: int) -> Floats:
    """Return normal deviates (n, count) that depend on the id alone (SplitMix64, Box & Muller)."""
    bits: Any = ids.astype(np.uint64)[:, None] * np.uint64(256) + np.arange(count, dtype=np.uint64)
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    first, second = ((bits >> np.uint64(k) & np.uint64(2**32 - 1)) / 2**32 for k in (0, 32))
    return np.sqrt(-2 * np.log1p(-first)) * np.cos(2 * np.pi * second)
